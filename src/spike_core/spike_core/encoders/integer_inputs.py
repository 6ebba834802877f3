"""A sensor's raw counts, as the 16-bit inputs of an integer encoder. The twin of inputs.c."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, expect_integers
from spike_core.base.errors import SpikeError

FULL = 2**15 - 1  # the largest input
COUNT_LIMIT = 2**31 - 1


class Inputs(NamedTuple):
    """x = ((clamp(counts, low, high) - low) gain + start) >> 32, with a number per channel."""

    units: Array  # of the model, per count
    low: Array
    high: Array
    gain: Array
    start: Array

    def check(self, channels: int) -> None:
        expect("units per count", self.units, channels, dtype=np.float64)
        for name in ("low", "high"):
            expect_integers(f"{name} counts", getattr(self, name), COUNT_LIMIT, channels)
        for name in ("gain", "start"):
            expect_integers(f"input {name}", getattr(self, name), 2**48, channels)
        rise = (self.high - self.low).astype(float) * self.gain
        ends = np.array([self.start, self.start + rise]) / 2**32
        in_range = (ends >= -FULL).all() and (ends < FULL + 1).all()
        if not (in_range and (self.units > 0).all() and (self.low <= self.high).all()):
            raise SpikeError("the scaling of the counts is out of range")

    def counts(self, samples: Array) -> Array:
        """What a sensor would give for samples in the model's units. Halves round outwards."""
        with np.errstate(over="ignore"):
            exact = np.clip(samples / self.units, -COUNT_LIMIT, COUNT_LIMIT)
        return np.trunc(exact + np.copysign(0.5, exact)).astype(np.int64)

    def scaled(self, counts: Array) -> Array:
        return ((np.clip(counts, self.low, self.high) - self.low) * self.gain + self.start) >> 32
