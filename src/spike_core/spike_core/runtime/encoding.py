"""The running encoder: ticks in, blocks of spikes out."""

import math
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Iterator

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Feedback
from spike_core.runtime.block import EPOCHS, Block
from spike_core.runtime.checks import Checks
from spike_core.sampling.ticks import Ticks, nearest_tick

_MARKS = 4096
_HISTORY_TICKS = 8192  # of samples, for marks and feedback that come late
_new = tuple.__new__  # in half the time of a named tuple's own constructor


class Encoding:
    def __init__(self, frontend: Frontend, epoch: int = 0) -> None:
        self.device, self._epoch = Device(frontend), epoch % EPOCHS
        self.checks = Checks(frontend)
        self._identity, self._period_ns = frontend.identity, frontend.period_ns
        self._starts: list[int] = []  # of segments, sorted
        self._stops: dict[int, float] = {}
        self._segment: int | None = None  # the start of the one that is open
        self._again: int | None = None
        self._history: deque[Ticks] = deque()
        self._kept = max(_HISTORY_TICKS, 4 * frontend.window)

    def load(self, frontend: Frontend) -> None:
        """Take another revision of the same encoder, and keep running."""
        self.device.load(frontend)
        self._identity = frontend.identity

    def feed(self, ticks: Ticks) -> Iterator[Block]:
        if self._again is not None:
            yield from self.catch_up()
        if ticks.restart:
            self._history.clear()
        self._history.append(ticks)
        while self._history[0].stop < ticks.first - self._kept:
            self._history.popleft()
        yield from self._encode(ticks)

    def go_on(self, first: int, samples: Array) -> Block:
        """`feed` for one more tick of a stream that no mark or feedback will come back to."""
        spikes = self.device.encode(samples)
        change = 0
        if check := self.checks.of_stream:
            change = check.change
            check.add_one(samples)
        head = self._identity, self._epoch, first, self._period_ns
        return _new(Block, (*head, spikes, False, False, False, False, change))

    def recent(self, count: int) -> Array:
        """The latest fresh samples, at least this many if there are."""
        parts: list[Array] = [np.empty((0, len(self.device.frontend.channels)))]
        for ticks in reversed(self._history):
            if count <= 0 or ticks.stale:
                break
            parts.append(ticks.samples)
            count -= len(ticks.samples)
        return np.concatenate(parts[::-1])

    def mark(self, start_ns: int, end_ns: int | None) -> None:
        """Note a segment. Topics race, so its first ticks may have passed: see `catch_up`."""
        start = nearest_tick(start_ns, self._period_ns)
        stop = math.inf if end_ns is None else max(nearest_tick(end_ns, self._period_ns), start + 1)
        known = self._stops.pop(start, None)
        self._stops[start] = stop
        if known is None:
            insort(self._starts, start)
        if len(self._stops) > _MARKS:
            self._starts.remove(oldest := next(iter(self._stops)))
            del self._stops[oldest]
        history = self._history
        if known == stop or not history or not history[0].first <= start < history[-1].stop:
            return
        if self._segment == start:
            if stop > history[-1].stop:
                return  # only its end is news, and that is still to come
            self._segment = None
        self._again = start if self._again is None else min(start, self._again)

    def catch_up(self) -> Iterator[Block]:
        """Encode again from the earliest mark that came late."""
        start, self._again = self._again, None
        if start is None:
            return
        for ticks in self._history:
            if ticks.stop > start:
                yield from self._encode(ticks.between(start, ticks.stop)._replace(restart=False))

    def forget_marks(self) -> None:
        """Another recording follows, whose times have nothing to do with the last one's."""
        self._starts, self._stops = [], {}
        self._history.clear()

    def close(self) -> Iterator[Block]:
        """End the open segment, if there is one."""
        if self._segment is not None:
            self._segment, nothing = None, np.empty((0, self.device.frontend.neurons), np.uint8)
            change = self.checks.segment_verdict()
            head = self._identity, self._epoch, self._next, self._period_ns
            yield Block(*head, nothing, True, True, change=change)

    def apply(self, feedback: Feedback) -> bool:
        """Learn from the classifier's signal. False if it is foreign, malformed or too late."""
        frontend, signal = self.device.frontend, feedback.signal
        first = nearest_tick(feedback.stamp_ns, self._period_ns)
        stop = first + len(signal)
        parts = [
            t.between(first, stop).samples
            for t in self._history
            if t.stop > first and t.first < stop
        ]
        usable = frontend.learns and feedback.encoder == frontend.origin and parts
        if not usable or signal.shape != (sum(map(len, parts)), frontend.neurons):
            return False
        if not (np.abs(signal) < 1e6).all() or not 0 <= feedback.learning_rate <= 1:
            return False
        self.load(frontend.adapted(np.concatenate(parts), signal, feedback.learning_rate))
        return True

    def _encode(self, ticks: Ticks) -> Iterator[Block]:
        first, period_ns, samples, restart, stale = ticks
        at, stop = first, first + len(samples)
        if restart:
            yield from self.close()
            self._reset(epochs=2)  # which tells the classifier that this is no mere segment
        if restart or stale:
            self.checks.restart(first)
        while at < stop:
            until, boundary = min(stop, at + limits.TICKS_PER_BLOCK), math.inf
            if self._starts:
                segment, boundary = self._segment_at(at)
                if segment != self._segment:
                    yield from self.close()
                    if segment == at:  # one that is joined halfway would get a wrong label
                        self._reset(epochs=1)
                        self._segment = segment
                        self.checks.begin_segment()
                until = int(min(until, boundary))
            inside = self._segment is not None
            until, change = self.checks.add(ticks, at, until, inside)
            ends = inside and until == boundary
            spikes = self.device.encode(samples[at - first : until - first])
            self._next = until
            if ends:
                self._segment, change = None, self.checks.segment_verdict()
            head = self._identity, self._epoch, at, period_ns
            yield Block(*head, spikes, inside, ends, stale, change=change)
            at = until

    def _segment_at(self, tick: int) -> tuple[int | None, float]:
        """The start of the segment that holds this tick, and the tick at which that changes."""
        index = bisect_right(self._starts, tick)
        following = self._starts[index] if index < len(self._starts) else math.inf
        if index and tick < (stop := self._stops[self._starts[index - 1]]):
            return self._starts[index - 1], min(stop, following)
        return None, following

    def _reset(self, epochs: int) -> None:
        self.device.reset()
        self._epoch = (self._epoch + epochs) % EPOCHS
