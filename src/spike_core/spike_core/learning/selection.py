"""Choosing the neurons of a bank that help a ridge readout most, given those already chosen."""

import math

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.features import standardise

_ROUNDS = 16
_PENALTY = 0.5
_OFFERED = 0.25  # of the bank in each round, or a round would take many near copies of one neuron


def select(roots: Array, targets: Array, count: int, rng: np.random.Generator) -> Array:
    """
    The best `count` neurons, best first, from roots[exercise, pool, neuron].

    With K the chosen features' inner products and P = (K + penalty I)^-1, the ridge's loss is
    Y' P Y. Another feature z lowers it by |Y' P z|^2 / (1 + z' P z).
    """
    exercises, pools, neurons = roots.shape
    features = roots.reshape(exercises, -1).copy()
    standardise(features)
    features *= f32(math.sqrt(neurons / count))  # as long as they will be among the chosen
    targets = targets - targets.mean(axis=0)
    unexplained = features / f32(_PENALTY)  # P z, for every z
    chosen, free = np.empty(0, np.int64), np.ones(neurons, bool)
    for size in _round_sizes(count):
        own = np.einsum("ef,ef->f", unexplained, features)
        gains = np.square(targets.T @ unexplained).sum(axis=0) / (1 + own)
        gains = gains.reshape(pools, neurons).sum(axis=0) * (rng.random(neurons) < _OFFERED)
        best = np.argsort(np.where(free, -gains, np.inf), kind="stable")[:size]
        chosen, free[best] = np.append(chosen, best), False
        if len(chosen) < count:
            columns = (neurons * np.arange(pools)[:, None] + best).ravel()
            _explain(features[:, columns], unexplained[:, columns], features, unexplained)
    return chosen


def _round_sizes(count: int) -> Array:
    """The first choices matter most, so the rounds start small."""
    return np.diff(np.unique(np.rint(count * np.linspace(0, 1, _ROUNDS + 1) ** 2).astype(int)))


def _explain(new: Array, new_unexplained: Array, features: Array, unexplained: Array) -> None:
    """Woodbury's identity, for K += new new'."""
    overlaps = np.eye(new.shape[1], dtype=f32) + new.T @ new_unexplained
    unexplained -= (new_unexplained @ np.linalg.inv(overlaps)) @ (new_unexplained.T @ features)
