"""The range that each pooled rate has had in all that was taught, and how far input is outside.

A fault often shows in a few rates only, which a distance over all of them would hide.
"""

import math
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.jit import kernel
from spike_core.network.peaks import Peaks

_LEAST_LEVEL = 0.5  # a neuron that never fired now fires at every fourth tick
_CAUTION = 0.2  # the level grows by this power of the background that is missing


class Ranges(NamedTuple):
    """Of the rates' square roots."""

    low: Array
    high: Array
    settling: int  # ticks after a reset, in which nothing is outside
    peaks: Peaks  # of the excess of held-out stretches. With no seconds, no range is known.

    @classmethod
    def unknown(cls, rates: int) -> "Ranges":
        return cls(np.zeros(rates, f32), np.ones(rates, f32), 0, Peaks.of([], 0.0))

    @property
    def known(self) -> bool:
        return self.peaks.seconds > 0

    def level(self, per_hour: float) -> float:
        """The excess that taught input passes this often. 0 if no range is known."""
        if not self.known:
            return 0.0
        missing = max(1, 1 / self.peaks.allowed(per_hour))
        return float(max(self.peaks.level(per_hour) * missing**_CAUTION, _LEAST_LEVEL))

    def check(self, rates: int) -> None:
        expect("lowest rates", self.low, rates)
        expect("highest rates", self.high, rates)
        self.peaks.check()


@kernel
def excess(
    low: Array, high: Array, leaks: Array, rates: Array, age: int, squares: Array
) -> np.float32:
    """sqrt(sum_n d_n^2), for the distance d_n of sqrt(r_n) from its range. Writes each d_n^2.

    A pool counts once it has been running for its own time.
    """
    total = f32(0)
    for n in range(len(leaks)):
        root = f32(math.sqrt(rates[n]))
        outside = max(root - high[n], low[n] - root, f32(0)) * f32(leaks[n] * f32(age) >= 1)
        squares[n] = outside * outside
        total += outside * outside
    return f32(math.sqrt(total))
