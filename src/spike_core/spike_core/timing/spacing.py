"""Stamps that come in bursts, spaced evenly again. Any others pass unchanged."""

from spike_core.timing.bursts import INSIDE_NS, LONGEST_PAUSE_NS, QUICK_NS, judge
from spike_core.timing.tracker import Tracker
from spike_core.timing.units import REORDER_NS

_YOUNG = 4  # bursts that begin within this many samples are waited for
_FIRST_LOOK = 8  # stamps


class Spacing:
    """Gives one time for each stamp, in order.

    A stream that begins like a burst waits until that is settled. Later on, stamps are watched
    without being held up, so bursts that begin then are evened only once they have been seen.
    """

    def __init__(self, period_ns: int) -> None:
        # A first step that is shorter than this may lie inside a burst.
        self._doubtful_ns = max(min(period_ns // 2 or INSIDE_NS, INSIDE_NS), QUICK_NS)
        self.evened = 0  # samples
        self._stamp_ns: int | None = None
        self._begin()

    @property
    def calm(self) -> bool:
        """Whether stamps that start no burst would pass, and change nothing here."""
        return not (self._tracker or self._watched) and self._passed >= _YOUNG

    def resume(self, stamp_ns: int, step_ns: int) -> None:
        """Go on from a stamp that was not shown, since all was calm."""
        self._stamp_ns = stamp_ns
        self.step_ns = step_ns

    def push(self, stamp_ns: int, echo: bool) -> list[int]:
        """`echo` marks a message that is no new sample if it has the stamp of the one before."""
        if self._stamp_ns is None:
            self._stamp_ns = stamp_ns
            self._watch([stamp_ns], held=1)
            return []
        step_ns, before_ns = stamp_ns - self._stamp_ns, self.step_ns
        self.resume(stamp_ns, step_ns)
        jumped = not -REORDER_NS <= step_ns <= LONGEST_PAUSE_NS
        if self._tracker:
            times = [] if jumped else self._counted(self._tracker.push(stamp_ns))
            if self._tracker.fits and not jumped:
                return times
            return times + self.flush() + self.push(stamp_ns, echo)
        echo = echo and not step_ns
        if jumped or (len(self._watched) == 1 and (echo or not 0 <= step_ns < self._doubtful_ns)):
            times = self.flush()
            return times + (self.push(stamp_ns, echo) if self._stamp_ns is None else self._pass())
        if not self._watched:
            starts_a_burst = 0 <= step_ns < INSIDE_NS and 3 * step_ns < before_ns
            if echo or not starts_a_burst:
                return self._pass()
            previous_ns = stamp_ns - step_ns
            self._watch([previous_ns - min(before_ns, LONGEST_PAUSE_NS), previous_ns], held=0)
        return self._add(stamp_ns, echo)

    def flush(self) -> list[int]:
        """The times of all that still wait. Bursts that follow are measured afresh."""
        times = self._look(final=True)
        if self._tracker:
            times += self._counted(self._tracker.flush())
            self._begin()
        return times

    def _begin(self) -> None:
        self._tracker: Tracker | None = None
        self._stamp_ns = None
        self.step_ns = 0
        self._passed = 0
        self._watch([], held=0)

    def _watch(self, stamps_ns: list[int], held: int) -> None:
        self._watched = stamps_ns
        self._held = held  # how many of the last of them still lack their times
        self._echoes = 0
        self._next_look = _FIRST_LOOK

    def _pass(self) -> list[int]:
        assert self._stamp_ns is not None
        self._passed += 1
        return [self._stamp_ns]

    def _add(self, stamp_ns: int, echo: bool) -> list[int]:
        self._watched.append(stamp_ns)
        self._echoes += echo
        holding = self._passed < _YOUNG
        self._held += holding
        times = [] if holding else self._pass()
        if len(self._watched) >= self._next_look:
            self._next_look += max(self._next_look // 4, _FIRST_LOOK)
            times += self._look(final=False)
        return times

    def _look(self, final: bool) -> list[int]:
        stamps_ns, held = self._watched, self._held
        settled, bursts = judge(stamps_ns, self._echoes, final) if stamps_ns else (False, None)
        if not settled:
            return []
        self._watch([], held=0)
        self._passed += held
        done = len(stamps_ns) - held
        if bursts:
            tracker = Tracker(bursts)
            times = [time for stamp in stamps_ns if tracker.fits for time in tracker.push(stamp)]
            if len(times) < done:  # they have gone out already, so they cannot wait
                times += tracker.flush()
            if tracker.fits:
                self._tracker = tracker
                return self._counted(times[done:])
        return stamps_ns[done:]

    def _counted(self, times: list[int]) -> list[int]:
        self.evened += len(times)
        return times
