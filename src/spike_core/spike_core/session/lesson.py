"""A lesson whose spikes are at hand, on its way to be learned."""

from typing import NamedTuple

from spike_core.recordings.recording import Interval
from spike_core.session.tape import Excerpt

UNDESCRIBED = "the spikes are not from the model's encoder, and theirs has not described itself"


class Lesson(NamedTuple):
    """A held label comes as several of these, with one ticket. Only the last gets an answer."""

    ticket: int
    asked: Interval
    excerpts: list[Excerpt]
    encoders: tuple[int, ...]  # the identities that the encoder behind the spikes has had
    last: bool = True
    ending: str = ""  # why a held label ended by itself
