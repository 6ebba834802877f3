"""A trial of the training set with random neurons, which no label has shaped.

A fitted encoder has seen every label, so even held-out examples score too well behind it. Behind
random neurons they score honestly. So the readout's choices are made there, and so is the measure
of how hard the task is.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.calibration import calibrated_loss
from spike_core.learning.features import scaled_afresh
from spike_core.learning.holdout import predictable, recordings_of
from spike_core.learning.memory import LEVELS, Memory
from spike_core.learning.ridge import Ridge, ridge
from spike_core.network.pooling import Pooling

_PENALTIES = (0.03, 0.12, 0.5, 2.0)
_HALVINGS = 6


class Trial(NamedTuple):
    ordered: bool  # keeping the order within a segment helps
    penalty: float
    loss: float  # the cross-entropy of held-out recordings, once calibrated

    @classmethod
    def of(cls, examples: Memory, pooling: Pooling, window: int) -> "Trial":
        best, ordered = _fit(examples, pooling, window), pooling.ordered
        if ordered:
            means = Pooling.for_segments(pooling.lines, window, ordered=False)
            plain = _fit(_without_order(examples, pooling), means, window)
            if plain.loss < best.loss:
                best, ordered = plain, False
        fair = predictable(examples.labels, recordings_of(examples))
        return cls(ordered, best.penalty, calibrated_loss(best.held[fair], examples.labels[fair]))

    def optimism(self, held: Array, labels: Array) -> float:
        """What to take from each example's own class, for these scores to be no better than its."""
        own = np.eye(held.shape[1], dtype=f32)[labels]
        low, high = 0.0, 1.0
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            too_good = calibrated_loss(held - middle * own, labels) < self.loss
            low, high = (middle, high) if too_good else (low, middle)
        return low


def _fit(examples: Memory, pooling: Pooling, window: int) -> Ridge:
    features, _ = scaled_afresh(examples, pooling, window)
    return ridge(features, examples.targets, recordings_of(examples), _PENALTIES)


def _without_order(examples: Memory, pooling: Pooling) -> Memory:
    """The early, middle and late rates add up to three times the mean."""
    rates = examples.rates.reshape(len(examples), pooling.pools, -1)
    return replace(examples, levels=np.rint(LEVELS * np.sqrt(rates.mean(axis=1))).astype(np.uint8))
