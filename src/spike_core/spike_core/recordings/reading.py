"""The user's say in how data is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.recordings.corrections import Correction
from spike_core.recordings.recording import DEFAULT_RATE
from spike_core.recordings.times import unit_ns


@dataclass(frozen=True)
class Reading:
    """How to read data. Nothing needs to be set."""

    topics: Sequence[str] = ()  # `topic` or `topic:field`
    labels: str = ""  # a table of start, end and label, or a topic in the bags
    rate: float = 0.0  # of the samples in tables and arrays; overrides any time column
    segments: bool = False  # each labelled interval is a segment, not part of a stream
    channels: Sequence[str] = ()  # a model's, which are looked for first
    fallback_rate: float = DEFAULT_RATE
    # A table's column goes by its name, or by its number from 1.
    time: str = ""  # the column of the time
    time_unit: str = ""  # s, ms, us, ns, or a number of seconds
    label_column: str = ""  # or "none"
    keep: Sequence[str] = ()  # columns that are channels, whatever they look like
    drop: Sequence[str] = ()  # columns that are not
    encoding: str = ""  # of text files, if not UTF-8
    label_times: str = ""  # a label table's times are on the "clock", or from the "start"
    label_unit: str = ""  # of those times
    msg: Sequence[str | Path] = ()  # .msg files, or folders of them, for types that a bag lacks
    correct: Sequence[str] = ()  # such as "angular_velocity scale 0.01745" or "rotate 0 0 90"
    keep_units: bool = False  # leave a table's g and deg/s as they are

    def __post_init__(self) -> None:
        if self.rate and not 1e-3 <= self.rate <= limits.TICK_RATE:
            raise SpikeError(
                f"the rate must be from 0.001 to {limits.TICK_RATE:g}, not {self.rate}"
            )
        for text in self.correct:
            Correction.parse(text)
        unit_ns(self.time_unit)
        unit_ns(self.label_unit)
        if self.label_times not in ("", "clock", "start"):
            raise SpikeError(f"label times count from clock or start, not {self.label_times!r}")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise SpikeError(f"there is no text encoding {self.encoding!r}") from error
