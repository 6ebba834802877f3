"""What a session says back. Each lesson and each command has a ticket, which its answer repeats."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from spike_core.learning.learner import Feedback
from spike_core.recordings.recording import Interval
from spike_core.session.states import State


class Verdict(IntEnum):
    LEARNED = 0
    REFUSED = 1
    UNDONE = 2  # a second answer, if `undo` takes the lesson back


class Effect(NamedTuple):
    """The share of a class's remembered examples that get their own label."""

    before: float
    after: float


class Answer(NamedTuple):
    """To a lesson."""

    ticket: int
    verdict: Verdict
    interval: Interval  # what was learned, or else what was asked
    message: str
    seconds: float = 0.0  # of data, which is less than the interval if that has gaps
    state: int = 0  # of the history
    saved: bool = False
    effects: Mapping[str, Effect] = {}  # on each other class


class Reply(NamedTuple):
    """To a command."""

    ticket: int
    success: bool
    message: str
    states: Sequence[tuple[State, str]] = ()  # of the history, each with its line of text


Output = Answer | Reply | Feedback


def refusal(ticket: int, interval: Interval, reason: str) -> Answer:
    return Answer(ticket, Verdict.REFUSED, interval, f"{interval.label!r} was not taught: {reason}")
