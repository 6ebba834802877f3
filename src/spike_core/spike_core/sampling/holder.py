"""The free-running clock of the paper: each tick samples and holds the latest values."""

from collections.abc import Sequence

import numpy as np

from spike_core.sampling.sampler import Sampler
from spike_core.sampling.ticks import Ticks
from spike_core.timing.units import LONGEST_GAP_NS


class Holder(Sampler):
    """Ignores stamps. Call `advance` from a timer."""

    def push(self, index: int, stamp_ns: int, arrival_ns: int, values: Sequence[float]) -> None:
        self.advance(arrival_ns)  # the ticks before this sample must not see it
        source = self.sources[index]
        source.arrival_ns = arrival_ns
        source.samples += 1
        if source.jumps(arrival_ns):
            source.restart()
        source.push(arrival_ns, values)
        source.rows.clear()

    def advance(self, now_ns: int) -> None:
        if not all(source.complete for source in self.sources):
            return
        stop = now_ns // self.period_ns + 1
        if (
            self._next is not None
            and not 0 <= (stop - self._next) * self.period_ns <= LONGEST_GAP_NS
        ):
            self._restart()
        first = stop - 1 if self._next is None else self._next
        if stop > first:
            row = np.array([value for source in self.sources for value in source.output])
            samples = np.tile(
                row if self._columns is None else row[self._columns], (stop - first, 1)
            )
            stale = any(source.expired(now_ns) for source in self.sources)
            self._ready.append(Ticks(first, self.period_ns, samples, self._next is None, stale))
            self._next = stop

    def _collect(self) -> None:
        """The sensors' own ticks count for nothing here."""
