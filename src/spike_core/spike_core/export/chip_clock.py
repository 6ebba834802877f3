"""Laying a chip's ticks on ROS time, although its clock runs a little fast or slow.

A frame can only arrive late, so the earliest of the recent arrivals tells the chip's time best.
Ticks must stay at whole periods of ROS time. So when the clocks have drifted a tick apart, one
tick is told twice or left out.
"""

import math
import statistics
from collections import deque
from itertools import pairwise

from spike_core.timing.units import SECOND

MOST_DRIFT = 0.04
_MOST_SLIP = 0.06  # of the ticks
_LEAST_ARRIVALS, _RATE_WINDOWS = 5, 5
_JUMP_NS = SECOND // 2


class ChipClock:
    def __init__(self, period_ns: int, frame_ticks: int) -> None:
        self._period_ns = period_ns
        window = max(_LEAST_ARRIVALS, SECOND // (period_ns * frame_ticks))
        # For each arrival: how far ROS time was ahead of the chip's, in ticks, and the chip's tick.
        self._leads: deque[tuple[float, int]] = deque(maxlen=window)
        self._earliest: deque[tuple[float, int]] = deque(maxlen=_RATE_WINDOWS + 1)  # per window
        self._arrivals = 0
        self._origin = self._shift = 0  # the first lead, and what has been added to it
        self._may_slip = 0.0

    @property
    def drift(self) -> float | None:
        """How much faster than ROS time the chip has run of late, once that is known."""
        if len(self._earliest) <= _RATE_WINDOWS:
            return None
        slopes = ((b[0] - a[0]) / (b[1] - a[1]) for a, b in pairwise(self._earliest))
        return 1 / max(1 + statistics.median(slopes), 1e-3) - 1

    def heard(self, tick: int, now_ns: int) -> bool:
        """The chip's newest tick has arrived. True if the time of its ticks has had to jump."""
        if not self._leads:
            self._origin = now_ns // self._period_ns - tick
        lead = (now_ns - (self._origin + tick) * self._period_ns) / self._period_ns
        self._leads.append((lead, tick))
        self._arrivals += 1
        if self._arrivals % (self._leads.maxlen or 1) == 0:
            self._earliest.append(min(self._leads))
        if abs(self._error()) * self._period_ns < _JUMP_NS + 2 * self._period_ns:
            return False
        self._shift += math.floor(self._error())
        return True

    def place(self, first: int, ticks: int) -> range:
        """The ticks of ROS time for these of the chip's: as many, or a few more or fewer."""
        start, error = self._origin + self._shift + first, self._error()
        self._may_slip = min(self._may_slip, 1) + _MOST_SLIP * ticks
        wanted = math.floor(error) if not -0.25 < error < 1.25 else 0
        slip = max(-int(self._may_slip), min(wanted, int(self._may_slip)))
        self._shift += slip
        self._may_slip -= abs(slip)
        return range(start, start + ticks + slip)

    def _error(self) -> float:
        return min(self._leads)[0] - self._shift
