"""One sensor on the tick grid.

What a tick gets depends on this sensor's samples alone, never on when they arrive or on other
sensors. That is why a recording gives the same spikes offline and at any playback rate.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from spike_core.base.arrays import Array
from spike_core.sampling.lowpass import lowpass, settled_on
from spike_core.sampling.ticks import nearest_tick
from spike_core.timing.units import LONGEST_GAP_NS, REORDER_NS

_UNLIKE = 1.5  # a rate this many times above or below the tick rate is not the same rate
_HUGE = 1e100


class Resampler:
    def __init__(self, width: int, period_ns: int, timeout_ns: int) -> None:
        self.period_ns, self._timeout_ns = period_ns, timeout_ns
        self.interval_ns = float(period_ns)  # running mean between samples
        self.faults: Counter[str] = Counter()
        self.values: Sequence[float] = [math.nan] * width  # the last finite ones
        self.output: Sequence[float] = self.values  # the same, filtered if the sensor is fast
        self.complete = False  # every channel has had a value
        self.mixed = False  # several publishers take turns, so no value can be trusted
        self._intervals = 0
        self.restart()

    def restart(self) -> None:
        """Forget where in time the sensor was, and keep its values."""
        self.rows: list[tuple[Sequence[float], bool]] = []  # (values, stale), ending at `next`
        self.next: int | None = None
        self.stamp_ns: int | None = None
        self._finite_ns: list[int] | None = None  # per channel, while some are missing
        self._fresh_ns = -math.inf  # when every channel last had a value
        self._filter: Array | None = None

    @property
    def timeout_ns(self) -> float:
        return max(self._timeout_ns, 3 * self.interval_ns)

    def expired(self, time_ns: int) -> bool:
        """Whether some channel's value would be too old, or too doubtful, to hold at this time."""
        return self.mixed or time_ns - self._fresh_ns > self.timeout_ns

    def jumps(self, stamp_ns: int) -> bool:
        if self.stamp_ns is not None and stamp_ns < self.stamp_ns:
            return self.stamp_ns - stamp_ns > max(REORDER_NS, 5 * self.interval_ns)
        # Before the first tick too, or the gap would be taken for the sensor's own period.
        due_ns = self.stamp_ns if self.next is None else self.next * self.period_ns
        if due_ns is None:
            return False
        gap_ns = abs(stamp_ns - due_ns)
        return gap_ns > LONGEST_GAP_NS and gap_ns > 4 * self.interval_ns

    def push(self, stamp_ns: int, values: Sequence[float]) -> None:
        last_ns, period = self.stamp_ns, self.period_ns
        whole = -_HUGE < sum(values) < _HUGE
        if last_ns is not None and stamp_ns <= last_ns:
            self.faults["duplicate stamps" if stamp_ns == last_ns else "reordered stamps"] += 1
            if not whole:  # such as the other half of a robot's joints
                self._merge(last_ns, values)
            return
        if self.next is not None and self.next * period < stamp_ns - 3 * period // 4:
            self.hold_until(-((3 * period // 4 - stamp_ns) // period))
        if last_ns is not None:
            self._measure(stamp_ns - last_ns)
        self.stamp_ns = stamp_ns
        if whole:
            self.values, self.complete = values, True
            self._fresh_ns, self._finite_ns = stamp_ns, None
        else:
            self.faults["missing values"] += 1
            self._merge(stamp_ns, values)
        if self.complete:
            self._fill(stamp_ns)

    def follow(self, values: Sequence[float], step_ns: int) -> None:
        """Take the channels of a publisher that does not set the time. It sends every step."""
        if self.stamp_ns is not None:
            self._merge(self.stamp_ns + max(3 * step_ns - round(self.timeout_ns), 0), values)

    def change_lead(self, stamp_ns: int) -> None:
        """Another publisher sets the time from now on, at its own rate and with its own delay."""
        if self.next is None and self._finite_ns:
            self._finite_ns = [stamp_ns] * len(self._finite_ns)
        self.stamp_ns = None
        self.interval_ns = float(self.period_ns)
        self._intervals = 0

    def hold_until(self, stop: int) -> None:
        """Give the ticks before `stop` the last value."""
        first = stop if self.next is None else self.next
        self.rows += [(self.output, self.expired(k * self.period_ns)) for k in range(first, stop)]
        self.next = max(first, stop)

    def _fill(self, stamp_ns: int) -> None:
        period, interval = self.period_ns, self.interval_ns
        if self.next is None:
            self.next = nearest_tick(stamp_ns, period)
        ahead_ns = self.next * period - stamp_ns
        if interval * _UNLIKE < period:
            self.output = self._filtered(period / interval)
            count = int(ahead_ns < interval / 2)
        else:
            self.output, self._filter = self.values, None
            # At the tick rate, a sample takes the next tick even if jitter puts it nearer to
            # another. A slow one is held until the next is due, so nothing waits for it.
            slow = interval > _UNLIKE * period
            count = (
                math.ceil((interval - ahead_ns) / period - 0.5)
                if slow
                else ahead_ns < 0.75 * period
            )
        if count > 0:
            stale = self.mixed or (self._finite_ns is not None and self.expired(stamp_ns))
            self.rows += [(self.output, stale)] * count
            self.next += count

    def _measure(self, interval_ns: int) -> None:
        # A gap says little about the rate.
        if self._intervals >= 8 and interval_ns > 8 * self.interval_ns:
            interval_ns = int(8 * self.interval_ns) + 1
        if self._intervals < 64:
            self._intervals += 1
        self.interval_ns += (interval_ns - self.interval_ns) / self._intervals

    def _merge(self, stamp_ns: int, values: Sequence[float]) -> None:
        finite = [abs(value) < _HUGE for value in values]
        before = self._finite_ns or [int(max(self._fresh_ns, -(2**62)))] * len(finite)
        self._finite_ns = [stamp_ns if ok else t for ok, t in zip(finite, before, strict=True)]
        self._fresh_ns = min(self._finite_ns)
        self.values = [
            v if ok else old for v, ok, old in zip(values, finite, self.values, strict=True)
        ]
        self.complete = not math.isnan(sum(self.values))

    def _filtered(self, samples_per_tick: float) -> Sequence[float]:
        values = np.array(self.values, np.float64)
        if self._filter is None:
            self._filter = settled_on(values)
        lowpass(values, self._filter, samples_per_tick)
        return values.tolist()
