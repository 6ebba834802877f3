"""Making confidence mean what it says."""

import numpy as np

from spike_core.base.arrays import Array


def softmax(logits: Array) -> Array:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True))


def fit_sharpness(scores: Array, labels: Array, usual: float) -> float:
    """The factor on scores that makes the labels likeliest. Few examples leave it near `usual`."""
    factors = usual * np.geomspace(1 / 8, 4, 41)
    cost = np.square(np.log(factors / usual))
    for index, factor in enumerate(factors):
        right = softmax(factor * scores)[np.arange(len(labels)), labels]
        cost[index] -= np.log(right + 1e-4).sum()
    return float(factors[cost.argmin()])
