"""Any number of sensors, fused on one tick grid."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from spike_core.base.node_settings import InputSettings
from spike_core.recordings.recording import SECOND, period_ns
from spike_core.sampling.source import Source
from spike_core.sampling.ticks import Ticks
from spike_core.timing.bursts import LONGEST_PAUSE_NS
from spike_core.timing.clock import Message
from spike_core.timing.units import LONGEST_GAP_NS

_BACKLOG_NS = 20 * SECOND  # the furthest that one sensor may run ahead of another
_IS_STALE = itemgetter(1)  # of a row


class Sampler:
    """A tick is ready once every sensor has covered it or timed out.

    `columns` picks and orders the channels from the sensors' values, laid end to end.
    """

    def __init__(
        self,
        widths: Sequence[int],
        columns: Sequence[int],
        tick_rate: float,
        timeout_s: float = InputSettings.timeout_s,
    ) -> None:
        self.period_ns = period_ns(tick_rate)
        self.sources = [Source(w, self.period_ns, round(timeout_s * SECOND)) for w in widths]
        self.jumps = 0
        self._columns = None if list(columns) == list(range(sum(widths))) else np.array(columns)
        self._skew_ns = 0  # stamp minus arrival, from the last sample that had both
        self._next: int | None = None  # None until the first tick after a restart
        self._apart_since_ns: int | None = None
        self._ready: list[Ticks] = []

    def push(self, index: int, stamp_ns: int, arrival_ns: int, values: Sequence[float]) -> None:
        source = self.sources[index]
        source.arrival_ns = arrival_ns
        source.samples += 1
        if source.clock.takes_as_is(stamp_ns, arrival_ns, values):
            stamp_ns += source.offset_ns
            self._skew_ns = stamp_ns - arrival_ns
            self._place(source, stamp_ns, values)
        else:
            message = Message(stamp_ns, arrival_ns, values, source.mixed)
            self._take_timed(source, source.clock.push(message, self._skew_ns))

    def flush(self, now_ns: int | None = None) -> None:
        """Use the samples that wait for later ones, if those have not come by now or never will."""
        for source in self.sources:
            ended = now_ns is None or abs(now_ns - source.arrival_ns) > LONGEST_PAUSE_NS
            if ended and source.clock.holding:
                self._take_timed(source, source.clock.flush(self._skew_ns))

    def set_mixed(self, index: int, mixed: bool) -> None:
        """While a sensor's topic is a mix of several, the ticks are stale."""
        if self.sources[index].mixed and not mixed:
            # The mix must not linger in the state of the neurons.
            self._collect()
            self._restart()
        self.sources[index].mixed = mixed

    def take(self) -> list[Ticks]:
        """The ticks that have become ready."""
        self._collect()
        ready, self._ready = self._ready, []
        return ready

    def _take_timed(self, source: Source, messages: list[Message]) -> None:
        for message in messages:
            if message.follows:
                source.follow(message.values, message.step_ns)
                continue
            source.unstamped = message.fault
            time_ns = message.time_ns
            if not message.fault:
                time_ns += source.offset_ns
                self._skew_ns = message.stamp_ns + source.offset_ns - message.arrival_ns
            if message.new_lead:
                source.change_lead(time_ns)
            self._place(source, time_ns, message.values)

    def _place(self, source: Source, time_ns: int, values: Sequence[float]) -> None:
        if source.jumps(time_ns):
            self._collect()
            self._restart()
        source.push(time_ns, values)
        if len(self.sources) > 1 and source.next is not None:
            self._keep_together(source, source.next)

    def _restart(self) -> None:
        self.jumps += 1
        self._next = self._apart_since_ns = None
        for source in self.sources:
            source.restart()

    def _keep_together(self, source: Source, stop: int) -> None:
        """Do not let the others hold `source` up for ever."""
        backlog = _BACKLOG_NS // self.period_ns + 1
        for other in self.sources:
            if other is source:
                continue
            behind_ns = None if other.next is None else (stop - other.next) * self.period_ns
            if behind_ns is not None and abs(behind_ns) > LONGEST_GAP_NS and self._next is None:
                self._share_a_clock(source, other)
                if source.next is None:
                    return
                continue
            late = other.complete and (behind_ns is None or behind_ns > other.timeout_ns)
            # Behind in stamps alone, it may only be later in the queue.
            if late and (other.silent(source.arrival_ns) or len(source.rows) > backlog):
                other.hold_until(stop)
        if self._next is None and len(source.rows) > 2 * backlog:
            del source.rows[:backlog]

    def _share_a_clock(self, source: Source, other: Source) -> None:
        """Sensors whose stamps stay far apart keep different clocks: shift one onto the other."""
        if other.silent(source.arrival_ns):
            other.restart()
        elif self._apart_since_ns is None:
            self._apart_since_ns = source.arrival_ns
        elif source.arrival_ns - self._apart_since_ns > SECOND:
            kept, moved = sorted((source, other), key=self.sources.index)
            assert kept.stamp_ns is not None and moved.stamp_ns is not None
            moved.offset_ns += kept.stamp_ns - kept.arrival_ns - moved.stamp_ns + moved.arrival_ns
            moved.faults["stamps from another clock"] += 1
            self._restart()

    def _collect(self) -> None:
        first, stop = self._next, None
        for source in self.sources:
            if source.next is None:
                return
            stop = source.next if stop is None else min(stop, source.next)
        if first is None:
            first = max(source.next - len(source.rows) for source in self.sources)  # type: ignore[operator]
        if stop is None or stop <= first:
            return
        rows = self._fused(first, stop)
        restart, self._next = self._next is None, stop
        for stale, run in groupby(rows, key=_IS_STALE):
            samples = np.array([row[0] for row in run], np.float64)
            if self._columns is not None:
                samples = samples.take(self._columns, axis=1)
            self._ready.append(Ticks(first, self.period_ns, samples, restart, stale))
            first, restart = first + len(samples), False

    def _fused(self, first: int, stop: int) -> list[tuple[Sequence[float], bool]]:
        parts = []
        for source in self.sources:
            end = len(source.rows) - (source.next - stop)  # type: ignore[operator]
            parts.append(source.rows[end - (stop - first) : end])
            del source.rows[:end]
        if len(parts) == 1:
            return parts[0]
        return [
            ([value for values, _ in row for value in values], any(stale for _, stale in row))
            for row in zip(*parts, strict=True)
        ]
