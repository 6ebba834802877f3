"""The classifier's recent spikes, from which lessons are cut."""

from collections import deque
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from spike_core.base import limits
from spike_core.runtime.block import Block
from spike_core.session.tape import Excerpt, Tape

_MOST_BYTES = 64 * 2**20
_LEAST_TICKS = 4096  # so that a long segment fits, whatever its rate
_LEAD_IN_WINDOWS = 6  # before a lesson; the slowest pool forgets in 3


class _Kind(NamedTuple):
    epoch: int
    segment: bool
    stale: bool
    change: int


@dataclass(slots=True)
class _Stretch:
    """Ticks that follow each other and are alike. Places count every tick that was ever kept."""

    place: int
    first: int
    stop: int
    kind: _Kind
    after_loss: bool
    ended: bool = False

    @property
    def end_place(self) -> int:
        return self.place + self.stop - self.first


class RecentSpikes:
    """Of one encoder. Its `window` and its other identities are set once it is known."""

    def __init__(self, block: Block, seconds: float) -> None:
        self.period_ns, self.neurons = block.period_ns, block.spikes.shape[1]
        self._most = 8 * _MOST_BYTES // self.neurons
        self.reach = min(max(_LEAST_TICKS, round(seconds * 1e9 / self.period_ns)), self._most)
        self.window = 0
        self.encoders: tuple[int, ...] = (block.encoder,)
        self.end = 0  # the place of the next tick
        self.next_tick = block.first
        self._tape = Tape(self.neurons)
        self._stretches: deque[_Stretch] = deque()

    @property
    def first_tick(self) -> int:
        """The oldest that a lesson may start at."""
        start = max(self._tape.start, self.end - self.reach)
        stretch = next((s for s in self._stretches if s.end_place > start), None)
        return self.next_tick if stretch is None else stretch.first + max(start - stretch.place, 0)

    @property
    def open_segment(self) -> int | None:
        """The first tick of the segment that is under way."""
        last = self._stretches[-1] if self._stretches else None
        return last.first if last and last.kind.segment and not last.ended else None

    def add(self, block: Block) -> None:
        _, epoch, first, _, spikes, segment, ends, stale, after_loss, change = block
        stretches, kind = self._stretches, (epoch, segment, stale, change)
        if first != self.next_tick or not stretches or stretches[-1].kind != kind or after_loss:
            if first < self.next_tick:
                self._rewind(first)
            stretches.append(_Stretch(self.end, first, first, _Kind(*kind), after_loss))
        if self._tape.write(self.end, spikes):
            self._drop_oldest()
        last = stretches[-1]
        self.end += len(spikes)
        self.next_tick = last.stop = first + len(spikes)
        last.ended = ends

    def place_of(self, tick: int) -> int:
        """Of this tick, or of the next one that was kept."""
        stretch = next((s for s in reversed(self._stretches) if s.first <= tick), None)
        if stretch is None:
            return self._tape.start
        return min(stretch.place + tick - stretch.first, stretch.end_place)

    def excerpts(self, first: int, stop: int) -> list[Excerpt]:
        """What can be taught between two places: whole segments, and fresh parts of a stream."""
        excerpts, epoch, epoch_start = [], None, 0
        for _, group in groupby(self._stretches, lambda s: (s.kind.epoch, s.kind.segment)):
            stretches = list(group)
            head, tail = stretches[0], stretches[-1]
            if head.kind.epoch != epoch:
                epoch, epoch_start = head.kind.epoch, max(head.place, self._tape.start)
            covered = min(stop, tail.end_place) - max(first, head.place)
            if covered <= 0 or (head.kind.segment and any(s.after_loss for s in stretches)):
                continue
            whole = head.kind.segment and tail.ended and head.place >= self._tape.start
            if not whole or 2 * covered <= tail.end_place - head.place:
                excerpts += self._of_stream(stretches, max(first, epoch_start), stop, epoch_start)
            elif not any(stretch.kind.stale for stretch in stretches):
                excerpt = self._excerpt(head, head.place, head.place, tail.end_place, True)
                excerpts.append(excerpt._replace(change=tail.kind.change))
        return excerpts

    def _of_stream(
        self, stretches: list[_Stretch], first: int, stop: int, floor: int
    ) -> list[Excerpt]:
        excerpts = []
        for stretch in stretches:
            own_first, own_stop = max(first, stretch.place), min(stop, stretch.end_place)
            if own_first < own_stop and not stretch.kind.stale:
                start = max(floor, own_first - _LEAD_IN_WINDOWS * self.window)
                excerpts.append(self._excerpt(stretch, start, own_first, own_stop, False))
        return excerpts

    def _excerpt(
        self, stretch: _Stretch, start: int, first: int, stop: int, segment: bool
    ) -> Excerpt:
        stamp_ns = (stretch.first + first - stretch.place) * self.period_ns
        end_ns = stamp_ns + (stop - first) * self.period_ns
        pages = self._tape.pages(start, stop)
        return Excerpt(pages, start, first, stop, segment, stamp_ns, end_ns, stretch.kind.change)

    def _drop_oldest(self) -> None:
        # A lesson gets its whole lead-in, however late it comes.
        wanted = self.reach + _LEAD_IN_WINDOWS * self.window + limits.TICKS_PER_BLOCK
        self._tape.drop_before(self.end - min(wanted, self._most))
        while len(self._stretches) > 1 and self._stretches[0].end_place <= self._tape.start:
            self._stretches.popleft()

    def _rewind(self, tick: int) -> None:
        """Time has gone back: what was kept from `tick` on is about to be told again."""
        self.end = max(self.place_of(tick), self._tape.start)
        self._tape.rewind(self.end)
        while self._stretches and self._stretches[-1].place >= self.end:
            self._stretches.pop()
        if self._stretches:
            last = self._stretches[-1]
            last.stop = last.first + self.end - last.place
