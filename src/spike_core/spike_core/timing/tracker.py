"""A sensor's even clock, followed through the bursts that its samples come in.

    time(n) = phase + (n - index) * step

The end of each burst corrects the phase and the step, by the gains of a least-squares line with a
limited memory. Samples get their times at once. Only after an unusual pause do they wait, since it
takes the next bursts to tell whether samples were lost or merely late.
"""

from collections import deque

from spike_core.timing.bursts import Bursts

_MEMORY = 200  # bursts
_PROOF = 3  # late bursts in a row that show a loss
_MOST_SURPRISES = 4
_CLEAN_STEPS = 64  # in a row, after which the stamps can speak for themselves


class Tracker:
    """Once `fits` is false the bursts have changed or ended, and the last stamp was not taken."""

    def __init__(self, bursts: Bursts) -> None:
        self._bursts = bursts
        self.fits = True
        # Floats are counted from the first sample, to keep their precision.
        self._index = 0
        self._phase_ns = 0.0
        self._step_ns = bursts.step_ns
        self._jitter_ns = bursts.jitter_ns
        self._memory = bursts.seen
        self._time_ns = -bursts.step_ns  # the last that was given
        self._stamp_ns: float | None = None
        self._paused_ns = 0.0  # when the present burst began
        self._seen = 0
        self._given = 0
        self._ends: deque[tuple[int, float]] = deque()  # index and stamp, of bursts still in doubt
        self._gapped = False  # a long pause is among them, or came before the present burst
        self._surprises = 0.0
        self._clean = 0

    def push(self, stamp_ns: int) -> list[int]:
        """The times of the samples that are now ready, oldest first."""
        bursts, last_ns = self._bursts, self._stamp_ns
        now_ns = stamp_ns - bursts.first_ns - bursts.delay_ns
        gap_ns = 0.0 if last_ns is None else now_ns - last_ns
        times: list[int] = []
        if last_ns is None or gap_ns > max(self._step_ns / 2, bursts.pause_ns / 3):
            self._paused_ns = now_ns
            if last_ns is not None:
                self._ends.append((self._seen - 1, last_ns))
                times = self._settle(_PROOF)
            self._gapped = gap_ns > 1.5 * bursts.pause_ns or (self._gapped and bool(self._ends))
        self._clean = self._clean + 1 if gap_ns > self._step_ns / 2 else 0
        self.fits = self._still_fits(now_ns)
        if not self.fits:
            return times
        self._stamp_ns = now_ns
        self._seen += 1
        return times if self._gapped or self._ends else times + self._give(self._seen)

    def flush(self) -> list[int]:
        """The times of all that still wait."""
        if self._stamp_ns is not None and self._given < self._seen:
            self._ends.append((self._seen - 1, self._stamp_ns))
        return self._settle(proof=1)

    def _still_fits(self, now_ns: float) -> bool:
        cycle_ns = self._bursts.pause_ns + self._bursts.size * self._step_ns
        ahead = self._line(self._seen) - now_ns > cycle_ns + self._tolerance_ns()
        endless = now_ns - self._paused_ns > 4 * cycle_ns
        changed = self._surprises >= _MOST_SURPRISES or self._clean >= _CLEAN_STEPS
        return not (ahead or endless or changed)

    def _settle(self, proof: int) -> list[int]:
        times: list[int] = []
        while self._ends:
            lost_ns = min(stamp_ns - self._line(index) for index, stamp_ns in self._ends)
            if lost_ns > self._tolerance_ns():
                if len(self._ends) < proof:
                    break
                self._phase_ns += lost_ns
                self._time_ns += lost_ns
                self._surprises += 1
                if not self._gapped:  # so it may be the step that is too short
                    self._step_ns += 3 * self._gain() * self._tolerance_ns() / self._bursts.size
            index, stamp_ns = self._ends.popleft()
            times += self._give(index + 1)
            self._learn(index, stamp_ns - self._line(index))
        return times

    def _learn(self, index: int, error_ns: float) -> None:
        tolerance_ns = self._tolerance_ns()
        self._jitter_ns += (min(abs(error_ns), tolerance_ns) - self._jitter_ns) / 16
        if error_ns > tolerance_ns or index <= self._index:  # a late burst says nothing
            return
        if error_ns < -tolerance_ns:  # no delay explains an early one
            self._memory = min(self._memory, 8)
        if self._jitter_ns > self._bursts.size * self._step_ns:  # it wanders: follow it closely
            self._memory = min(self._memory, 8)
        self._surprises = max(self._surprises - 0.25, 0)
        self._memory = min(self._memory + 1, _MEMORY)
        gain = self._gain()
        self._phase_ns = self._line(index) + gain * (2 * self._memory - 1) * error_ns
        self._step_ns += 3 * gain * error_ns / max(index - self._index, self._bursts.size)
        self._index = index

    def _give(self, stop: int) -> list[int]:
        """Corrections are spread over two bursts, so that the steps stay even."""
        times, spread = [], 2 * self._bursts.size
        for index in range(self._given, stop):
            self._time_ns += self._step_ns
            correction_ns = (self._line(index) - self._time_ns) / spread
            self._time_ns += max(correction_ns, -self._step_ns / 2)
            times.append(self._bursts.first_ns + round(self._time_ns))
        self._given = max(self._given, stop)
        return times

    def _gain(self) -> float:
        return 2 / (self._memory * (self._memory + 1))

    def _line(self, index: int) -> float:
        return self._phase_ns + (index - self._index) * self._step_ns

    def _tolerance_ns(self) -> float:
        return max(1.5 * self._step_ns, 4 * self._jitter_ns)
