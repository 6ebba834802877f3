"""The user's say in how data is read."""

from collections.abc import Sequence
from dataclasses import dataclass

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.recordings.recording import DEFAULT_RATE


@dataclass(frozen=True)
class Reading:
    """How to read data. Nothing needs to be set."""

    topics: Sequence[str] = ()  # `topic` or `topic:field`
    labels: str = ""  # a table of start, end and label, or a topic in the bags
    rate: float = 0.0  # of the samples in tables and arrays; overrides any time column
    segments: bool = False  # each labelled interval is a segment, not part of a stream
    channels: Sequence[str] = ()  # a model's, which are looked for first
    fallback_rate: float = DEFAULT_RATE

    def __post_init__(self) -> None:
        if self.rate and not 1e-3 <= self.rate <= limits.TICK_RATE:
            raise SpikeError(
                f"the rate must be from 0.001 to {limits.TICK_RATE:g}, not {self.rate}"
            )
