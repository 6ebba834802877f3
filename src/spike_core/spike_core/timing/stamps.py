"""Whether a sensor's stamps tell the time, or arrival times must stand in for them.

Arrival times change with the playback rate. So they are looked at only while the stamps stand
still or move by whole seconds, and ordinary stamps are trusted at any rate.
"""

from spike_core.timing.units import MILLISECOND, SECOND

SHORTEST_STEP_NS = 10_000  # no sensor within the limits is this fast
LONGEST_STEP_NS = 900 * MILLISECOND

MISSING = "there are no stamps"
STILL = "the stamps stand still, or count whole seconds only"
RACING = "the stamps run far too fast, as when `sec` holds milliseconds"

_STILL_NS = 300 * MILLISECOND  # of arrivals, while the stamps did not move
_OPENING_NS = 750 * MILLISECOND  # of arrivals: the longest that the first samples wait
_OPENING_STEPS = 4096
_STUCK_STEPS = 20
_MENDED_STEPS = 8  # ordinary ones in a row, after which the stamps are trusted again
_WRONG_UNITS = (1e3, 1e6)


class StampCheck:
    """`fault` is empty while the stamps are usable. `undecided` holds only at the start.

    `period_ns` is a step that is expected of this sensor, however fast its messages come.
    """

    def __init__(self, period_ns: int) -> None:
        self._period_ns = period_ns
        self.fault = ""
        self.undecided = True
        self._last: tuple[int, int] | None = None
        self._ordinary = 0
        self._forget()

    @property
    def calm(self) -> bool:
        """Whether ordinary steps would change nothing here."""
        return not (self.undecided or self.fault or self._steps)

    def resume(self, stamp_ns: int, arrival_ns: int) -> None:
        """Go on from a sample that was not shown, since all was calm."""
        self._last = stamp_ns, arrival_ns

    def see(self, stamp_ns: int, arrival_ns: int) -> None:
        last, self._last = self._last, (stamp_ns, arrival_ns)
        if last is None:
            return
        step_ns, waited_ns = stamp_ns - last[0], max(arrival_ns - last[1], 0)
        expected = self._period_ns < 2 * step_ns < 4 * self._period_ns
        if expected or SHORTEST_STEP_NS <= abs(step_ns) < LONGEST_STEP_NS:
            self._see_ordinary()
        else:
            self._see_odd(step_ns, waited_ns)

    def decide(self) -> None:
        """No more samples are coming for now."""
        if self.undecided and self._steps >= _STUCK_STEPS and not self._moved_ns:
            self.fault = STILL
        self.undecided = False

    def _see_ordinary(self) -> None:
        self.undecided = False
        self._forget()
        self._ordinary += 1
        if self._ordinary >= _MENDED_STEPS:
            self.fault = ""

    def _see_odd(self, step_ns: int, waited_ns: int) -> None:
        self._ordinary = 0
        self._steps += 1
        self._waited_ns += waited_ns
        if abs(step_ns) < SHORTEST_STEP_NS:
            self._still_ns += min(waited_ns, _STILL_NS // 3)  # one stall proves nothing
        else:
            self._leaps += 1
            self._moved_ns += step_ns
        self.fault = self.fault or self._fault()
        in_step = self._moved_ns and 2 * self._waited_ns < 3 * self._moved_ns < 4 * self._waited_ns
        if self.fault or (in_step and not self._still_ns):
            self.undecided = False
        elif self._waited_ns > _OPENING_NS or self._steps > _OPENING_STEPS:
            self.decide()

    def _fault(self) -> str:
        if self._still_ns >= _STILL_NS and 10 * self._still_ns >= self._waited_ns:
            return STILL
        if self._leaps >= 3 and self._waited_ns >= _STILL_NS:
            speed = self._moved_ns / self._waited_ns
            if any(unit / 2 < speed < 2 * unit for unit in _WRONG_UNITS):
                return RACING
        if self._waited_ns > 60 * SECOND:  # the past must not outweigh the present
            self._forget()
        return ""

    def _forget(self) -> None:
        """All of these count over the odd steps in a row."""
        self._steps = 0
        self._leaps = 0
        self._moved_ns = 0
        self._waited_ns = 0
        self._still_ns = 0
