"""How a sensor read in training: typical pieces of its signal, and how far sound ones stray."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, expect
from spike_core.base.errors import SpikeError
from spike_core.checks.features import feature_count

SHORTEST_SEGMENT = 8  # ticks, to be judged at all


@dataclass(frozen=True)
class Profile:
    ticks: int  # in a piece of a stream, or the most that are read of a segment
    segments: bool
    scales: Array  # of each channel
    typical: Array  # [piece, feature], in tolerances
    tolerances: Array  # of each feature
    limit: float  # sound pieces are seldom further than this from every typical one
    slant_merit: float  # that a slant needs, since some mountings vary from day to day
    fixed_mounting: bool  # or else the model was trained for others too

    def __post_init__(self) -> None:
        limits.require("ticks in a piece", self.ticks, 4 * limits.WINDOW_TICKS)
        count = feature_count(len(self.scales))
        expect("channel scales", self.scales, len(self.scales), dtype=np.float64)
        expect("typical pieces", self.typical, max(len(self.typical), 1), count)
        expect("tolerances", self.tolerances, count, dtype=np.float64)
        if self.ticks < 2 or min(self.scales.min(), self.tolerances.min(), self.limit) <= 0:
            raise SpikeError("the sensor's profile is damaged")

    def distances(self, values: Array) -> Array:
        """From each of values[row, feature] to the nearest typical piece."""
        scaled = values / self.tolerances
        weights, lengths = self._terms
        squares = (scaled @ weights + lengths).min(axis=1) + np.square(scaled).sum(axis=1)
        return np.sqrt(np.maximum(squares, 1e-6))

    def nearest(self, values: Array) -> Array:
        """The features of the typical piece that is nearest to each row."""
        weights, lengths = self._terms
        places = (values / self.tolerances @ weights + lengths).argmin(axis=1)
        return np.asarray(self.typical[places] * self.tolerances)

    @cached_property
    def _terms(self) -> tuple[Array, Array]:
        """|x - p|^2 = |x|^2 - 2 x.p + |p|^2"""
        typical = self.typical.astype(np.float64)
        return -2 * typical.T.copy(), np.square(typical).sum(axis=1)
