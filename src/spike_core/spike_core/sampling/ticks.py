"""Runs of ticks. Tick k is at k periods after time zero, wherever a recording starts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.recordings.recording import Interval


def nearest_tick(stamp_ns: int, period_ns: int) -> int:
    return (stamp_ns + period_ns // 2) // period_ns


class Ticks(NamedTuple):
    first: int
    period_ns: int
    samples: Array  # float64 [tick, channel]
    restart: bool = False  # time has jumped: what came before says nothing about these
    stale: bool = False  # a sensor has timed out, and its last value is held

    @property
    def stop(self) -> int:
        return self.first + len(self.samples)

    def between(self, first: int, stop: int) -> "Ticks":
        first = max(first, self.first)
        samples = self.samples[first - self.first : max(stop - self.first, 0)]
        return self._replace(
            first=first, samples=samples, restart=self.restart and first == self.first
        )

    def spans(self, intervals: Iterable[Interval]) -> list[tuple[int, int, str]]:
        """The rows that each interval covers, as (first, stop, label), where it covers any."""
        spans: list[tuple[int, int, str]] = []
        for start_ns, end_ns, label in intervals:
            first = nearest_tick(start_ns, self.period_ns)
            stop = max(nearest_tick(end_ns, self.period_ns), first + 1)
            first = max(first - self.first, spans[-1][1] if spans else 0)
            if first < (stop := min(stop, self.stop) - self.first):
                spans.append((first, stop, label))
        return spans


def joined(blocks: Iterable[Ticks]) -> Iterator[Ticks]:
    """The longest unbroken runs of fresh ticks."""
    run: list[Ticks] = []
    for block in (*blocks, None):
        if run and (block is None or block.restart or block.stale):
            yield run[0]._replace(samples=np.concatenate([part.samples for part in run]))
            run = []
        if block is not None and not block.stale:
            run.append(block)
