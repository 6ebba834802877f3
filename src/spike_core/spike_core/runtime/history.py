"""The classifier's recent spikes, from which late lessons are cut."""

from collections import deque
from dataclasses import dataclass
from itertools import groupby

from spike_core.learning.raster import Clip, Raster, store
from spike_core.runtime.block import Block

_MOST_BYTES = 64 * 2**20
_LEAST_TICKS = 4096  # so that a long segment fits, whatever its rate
_CONTEXT_WINDOWS = 6  # lead-in to a lesson; the slowest pool forgets in 3


@dataclass(slots=True)
class _Run:
    """Ticks that follow each other and are alike. Places count every tick ever kept."""

    place: int
    first: int
    stop: int
    kind: tuple[int, bool, bool]  # epoch, segment, stale
    ended: bool = False

    @property
    def end_place(self) -> int:
        return self.place + self.stop - self.first


class History:
    def __init__(self, block: Block, seconds: float) -> None:
        neurons = block.spikes.shape[1]
        self.source = block.encoder, block.period_ns, neurons
        ticks = max(_LEAST_TICKS, round(seconds * 1e9 / block.period_ns))
        self._capacity = min(ticks, 8 * _MOST_BYTES // max(neurons, 1))
        self._raster = Raster(self._capacity, neurons)
        self._runs: deque[_Run] = deque()
        self._floor = 0
        self.end = 0  # the place of the next tick
        self.next_tick = block.first
        self.add(block)

    @property
    def start(self) -> int:
        return max(self._floor, self.end - self._capacity)

    @property
    def first_tick(self) -> int:
        run = next((run for run in self._runs if run.end_place > self.start), None)
        return self.next_tick if run is None else run.first + max(self.start - run.place, 0)

    @property
    def open_segment(self) -> int | None:
        """The first tick of the segment that is under way."""
        last = self._runs[-1] if self._runs else None
        return last.first if last and last.kind[1] and not last.ended else None

    @property
    def segment_ended(self) -> bool:
        """Whether the last tick was a segment's last."""
        return bool(self._runs) and self._runs[-1].ended

    def add(self, block: Block) -> bool:
        """False if the block is from another encoder, and so was not kept."""
        encoder, epoch, first, period_ns, spikes, segment, ends, stale = block
        count, neurons = spikes.shape
        if (encoder, period_ns, neurons) != self.source:
            return False
        runs, kind = self._runs, (epoch, segment, stale)
        if first != self.next_tick or not runs or runs[-1].kind != kind:
            if first < self.next_tick:
                self._rewind(first)
            while runs and runs[0].end_place <= self.start:
                runs.popleft()
            runs.append(_Run(self.end, first, first, kind))
        store(spikes, self._raster.bits, self.end)
        last = runs[-1]
        self.end += count
        self.next_tick = last.stop = first + count
        last.ended = ends
        return True

    def place_of(self, tick: int) -> int:
        """Of this tick, or of the next one that was kept."""
        run = next((run for run in reversed(self._runs) if run.first <= tick), None)
        return self.start if run is None else min(run.place + tick - run.first, run.end_place)

    def clips(self, first: int, stop: int, window: int) -> list[Clip]:
        """Examples between two places: whole segments, and any fresh stretch of a stream."""
        clips, epoch_start, epoch = [], self.start, None
        for (own_epoch, segment), group in groupby(self._runs, lambda run: run.kind[:2]):
            runs = list(group)
            begin, end = runs[0].place, runs[-1].end_place
            if own_epoch != epoch:
                epoch, epoch_start = own_epoch, max(begin, self.start)
            covered = min(stop, end) - max(first, begin)
            if covered <= 0:
                continue
            if segment and runs[-1].ended and begin >= self.start and 2 * covered > end - begin:
                if not any(run.kind[2] for run in runs):
                    clips.append(self._clip(runs[0], begin, begin, end, True))
                continue
            for stale, alike in groupby(runs, lambda run: run.kind[2]):
                part = list(alike)
                a, b = max(first, part[0].place, self.start), min(stop, part[-1].end_place)
                if a < b and not stale:
                    lead_in = max(epoch_start, a - _CONTEXT_WINDOWS * window)
                    clips.append(self._clip(part[0], lead_in, a, b, False))
        return clips

    def _clip(self, run: _Run, start: int, first: int, stop: int, segment: bool) -> Clip:
        stamp_ns = (run.first + first - run.place) * self.source[1]
        return Clip(self._raster.excerpt(start, stop), start, first, stop, segment, stamp_ns)

    def _rewind(self, tick: int) -> None:
        """Time has gone back: what was kept from `tick` on is about to be told again."""
        self._floor = self.start
        self.end = max(self.place_of(tick), self._floor)
        while self._runs and self._runs[-1].place >= self.end:
            self._runs.pop()
        if self._runs:
            last = self._runs[-1]
            last.stop = last.first + self.end - last.place
        self.next_tick = self._runs[-1].stop if self._runs else tick
