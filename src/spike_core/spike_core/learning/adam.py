"""The optimizer of the encoder's training."""

import math

import numpy as np

from spike_core.base.arrays import TINY, Array, f32

_MEAN_MEMORY, _SQUARE_MEMORY = 0.9, 0.99


class Adam:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._mean = np.zeros(shape, f32)
        self._square = np.zeros(shape, f32)
        self._steps = 0

    def step(self, gradient: Array, rate: float) -> Array:
        """What to add to the parameters. Each moves by about `rate` at most."""
        self._steps += 1
        self._mean += f32(1 - _MEAN_MEMORY) * (gradient - self._mean)
        self._square += f32(1 - _SQUARE_MEMORY) * (gradient * gradient - self._square)
        # Both means start from zero.
        rate *= math.sqrt(1 - _SQUARE_MEMORY**self._steps) / (1 - _MEAN_MEMORY**self._steps)
        return f32(-rate) * self._mean / (np.sqrt(self._square) + TINY)
