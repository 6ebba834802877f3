"""Solving the readout, its confidence and its novelty from the memory."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.calibration import fit_sharpness
from spike_core.learning.gram import Gram
from spike_core.learning.holdout import fewest_lessons, groups_of, predictable
from spike_core.learning.memory import Memory
from spike_core.learning.novelty import fit_novelty
from spike_core.network.novelty import Novelty
from spike_core.network.readout import Readout, Scaling

_FAIR_RATIO = 1.5  # a class is rare if another has over this many times its examples
_LARGEST_GAIN = 4.0  # more would take much input from the common classes


class Base(NamedTuple):
    """The readout of a training set too large to remember. The memory only corrects it."""

    weights: Array  # on the square roots of the rates, [class, line]
    bias: Array
    sharpness: float

    def with_classes(self, mix: Array) -> "Base":
        """For classes that are sums of its own, as mix[class, own class] says."""
        return Base(mix @ self.weights, mix @ self.bias, self.sharpness)


class Solution(NamedTuple):
    readout: Readout
    novelty: Novelty
    recall: Array  # for each class, the share of its examples that are right when held out
    held: Array  # those scores, [example, class]


def solve(
    memory: Memory, features: Array, scaling: Scaling, gram: Gram, base: Base | None
) -> Solution:
    labels, classes, groups = memory.labels, memory.classes, groups_of(memory)
    targets = memory.targets
    weights: Array = np.zeros((classes, features.shape[1]), f32)
    bias: Array = np.zeros(classes, f32)
    wanted = fitted = targets
    if base is not None:
        weights = base.weights / scaling.scale
        bias = base.bias + base.weights @ scaling.mean
        base_scores = features @ weights.T + bias
        wanted = (targets - base_scores) * (memory.lessons >= 0)[:, None]
        fitted = base_scores + wanted
    shares, residuals = gram.fit(wanted, groups)
    held = fitted - residuals - targets * memory.optimism[:, None]

    shapes = fit_novelty(gram.products, labels, groups, held, fewest_lessons(memory))
    sums = np.hstack([shares, shapes.shares]).T @ features  # one product is quicker than three
    corrections, means, modes = np.split(sums, [classes, 2 * classes])
    novelty = Novelty.of(means, modes, shapes.usual, shapes.tolerance)

    # A group that is all of its class cannot be predicted, and says nothing of confidence.
    fair = predictable(labels, groups)
    gains = _gains(labels)
    sharpness = base.sharpness if base else fit_sharpness(gains * held[fair], labels[fair])
    readout = Readout(scaling, weights + corrections, bias + shares.sum(axis=0), gains, sharpness)
    held[~fair] = features[~fair] @ readout.weights.T + readout.bias
    return Solution(readout, novelty, _recall(held, gains, memory), held)


def _gains(labels: Array) -> Array:
    """A ridge gives a rare class low scores on fresh input, so they are raised.

    Weighting its examples in the loss does little, since they are fitted closely anyway.
    """
    counts = np.bincount(labels)
    return np.clip(np.sqrt(counts.max() / (_FAIR_RATIO * counts)), 1, _LARGEST_GAIN).astype(f32)


def _recall(held: Array, gains: Array, memory: Memory) -> Array:
    """What training overrates an example's own class by is taken to be owed to any rival."""
    examples, labels = np.arange(len(memory)), memory.labels
    rivals = held + memory.optimism[:, None]
    rivals[examples, labels] = -np.inf
    right = gains[labels] * held[examples, labels] > (gains * rivals).max(axis=1)
    return np.bincount(labels, right) / np.bincount(labels)
