"""What every reader makes of its file."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.timing.timeline import Timeline, recover
from spike_core.timing.units import NO_STAMP as NO_STAMP
from spike_core.timing.units import SECOND as SECOND

DEFAULT_RATE = 100.0  # for samples that come with neither times nor a rate
_LESSON_NS = 20 * SECOND


class Interval(NamedTuple):
    start_ns: int
    end_ns: int  # exclusive
    label: str = ""


@dataclass(frozen=True)
class Series:
    """The samples of one sensor, in the order of their arrival. NaN is a missing value."""

    channels: tuple[str, ...]
    samples: Array
    stamps_ns: Array
    arrivals_ns: Array
    mixed: Array | None = None  # true where several publishers took turns, if any did
    shifts_ns: Array | None = None  # onto the recording's clock, if some stamps are on another

    def __post_init__(self) -> None:
        limits.require("channels", len(self.channels), limits.CHANNELS)
        if not self.samples.size:
            raise SpikeError("there are no samples")

    @classmethod
    def regular(cls, channels: Sequence[str], samples: Array, rate: float) -> "Series":
        stamps = np.arange(len(samples)) * period_ns(rate)
        return cls(tuple(channels), samples, stamps, stamps)

    @cached_property
    def timeline(self) -> Timeline:
        return recover(self.stamps_ns, self.arrivals_ns, self.samples, self.mixed)

    @property
    def times_ns(self) -> Array:
        """When each sample was taken, as far as its stamps and arrival times tell."""
        times = self.timeline.times_ns
        return times if self.shifts_ns is None else times + self.shifts_ns

    def count_incomplete(self) -> int:
        """Samples that lack a value. Channels that never come with theirs are another sender's."""
        finite = np.isfinite(self.samples)
        if finite.all():
            return 0
        patterns, counts = np.unique(finite, axis=0, return_counts=True)
        expected = patterns @ (patterns.T @ patterns) | ~patterns.any(axis=0)
        lacking = (expected & ~patterns).any(axis=1) | ~patterns.any(axis=1)
        return int(counts[lacking].sum())


@dataclass(frozen=True)
class Recording:
    name: str
    series: tuple[Series, ...]
    intervals: tuple[Interval, ...] = ()  # labelled, in order, not overlapping
    segments: tuple[Interval, ...] = ()  # none in a stream
    timed: bool = True  # false if the times are made up from a default rate
    remarks: tuple[str, ...] = ()  # what the reader decided, left out or found wrong, for the user

    @classmethod
    def of_segment(cls, name: str, series: Series, label: str) -> "Recording":
        return cls(name, (series,)).labelled(label).as_segments()

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(channel for series in self.series for channel in series.channels)

    @property
    def extent(self) -> Interval:
        """From the first sample to where the one after the last would be."""
        times = max((series.times_ns[series.timeline.leads] for series in self.series), key=len)
        step = int(np.median(np.diff(times[:64]))) if len(times) > 1 else 1
        return Interval(int(times.min()), int(times.max()) + max(step, 1))

    def remarked(self, *remarks: str) -> "Recording":
        """With more for `inspect` and `train` to show. Each is a sentence with no full stop."""
        return replace(self, remarks=(*self.remarks, *remarks))

    def clock_remarks(self) -> list[str]:
        """What was wrong with the stamps, and what was done about it."""
        remarks: list[str] = []
        for series in self.series:
            topic = series.channels[0].rpartition(":")[0]
            remarks += (f"{topic}: {text}" if topic else text for text in series.timeline.remarks)
        return remarks

    def labelled(self, label: str) -> "Recording":
        return replace(self, intervals=(self.extent._replace(label=label),) if label else ())

    def as_segments(self) -> "Recording":
        """With each labelled interval, or else the whole, as a segment."""
        return replace(self, segments=self.segments or self.intervals or (self.extent,))

    def truth_at(self, stamp_ns: int, period_ns: int, of_segment: bool) -> str:
        """The label of the tick at this time, or of the segment that holds it."""
        stamp_ns += period_ns // 2 - 1  # as intervals are rounded to the nearest tick
        if of_segment and (segment := _holding(self.segments, stamp_ns)):
            stamp_ns = (segment.start_ns + segment.end_ns) // 2
        return self._label_at(stamp_ns)

    def labelled_segments(self) -> list[Interval]:
        named = (Interval(a, b, self._label_at((a + b) // 2)) for a, b, _ in self.segments)
        return [segment for segment in named if segment.label]

    def lessons(self) -> list[Interval]:
        """The labels as a teacher would send them: long ones in parts, while they are recent."""
        if self.segments:
            return self.labelled_segments()
        counts = [max(1, round((end - start) / _LESSON_NS)) for start, end, _ in self.intervals]
        return [
            Interval(a + (b - a) * part // count, a + (b - a) * (part + 1) // count, label)
            for (a, b, label), count in zip(self.intervals, counts, strict=True)
            for part in range(count)
        ]

    def _label_at(self, stamp_ns: int) -> str:
        interval = _holding(self.intervals, stamp_ns)
        return interval.label if interval else ""


def _holding(intervals: Sequence[Interval], stamp_ns: int) -> Interval | None:
    index = bisect_right(intervals, (stamp_ns + 1,))
    return intervals[index - 1] if index and stamp_ns < intervals[index - 1].end_ns else None


def period_ns(rate: float) -> int:
    return round(SECOND / rate)
