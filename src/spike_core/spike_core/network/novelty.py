"""Novelty: how unlike every taught class the input is."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.network.readout import dot

MODES = 16


class Novelty(NamedTuple):
    means: Array  # of the features, [class, line]
    modes: Array  # [mode, line]: directions in which classes vary most, so distance counts less
    means_on_modes: Array  # [class, mode]
    usual: float  # the median strangeness of familiar input
    tolerance: float  # how far above that is too far

    @classmethod
    def of(cls, means: Array, modes: Array, usual: float, tolerance: float) -> "Novelty":
        return cls(means, modes, means @ modes.T, usual, tolerance)

    @classmethod
    def blank(cls, lines: int) -> "Novelty":
        return cls.of(np.zeros((0, lines), f32), np.zeros((MODES, lines), f32), 0.0, 1.0)

    def check(self, lines: int, classes: int) -> None:
        expect("class means", self.means, classes, lines)
        expect("novelty modes", self.modes, MODES, lines)
        expect("class means on the modes", self.means_on_modes, classes, MODES)
        if not self.tolerance > 0:
            raise SpikeError("the novelty's tolerance is not positive")


@kernel
def distance(novelty: Novelty, features: Array, on_modes: Array) -> np.float32:
    """d = min_k |z - m_k|^2 - sum_r (u_r . (z - m_k))^2: Mahalanobis, of low rank."""
    for r in range(MODES):
        on_modes[r] = dot(features, novelty.modes[r])
    nearest = f32(np.inf)
    for k in range(len(novelty.means)):
        mean, square = novelty.means[k], f32(0)
        for n in range(len(features)):
            square += (features[n] - mean[n]) ** 2
        for r in range(MODES):
            square -= (on_modes[r] - novelty.means_on_modes[k, r]) ** 2
        nearest = min(nearest, square)
    return nearest


@kernel
def strangeness(square_distance: float, best_score: float) -> float:
    """High for input that is far from every class and convinces the readout of none."""
    return np.log(max(square_distance, 1e-6)) - 2 * min(best_score, 1.0)


@kernel
def novelty_of(novelty: Novelty, square_distance: float, best_score: float) -> float:
    """0 for usual input, and 1 at the edge of what was taught."""
    return max(0.0, (strangeness(square_distance, best_score) - novelty.usual) / novelty.tolerance)
