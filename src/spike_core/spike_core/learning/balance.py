"""How much a rare class counts in training."""

import numpy as np

from spike_core.base.arrays import Array


def class_weights(amounts: Array) -> Array:
    """For each class, how much more one example counts than one of the commonest class.

    This is halfway to equal classes, on a log scale. All the way, a rare class would take much
    input from the common ones.
    """
    return np.sqrt(amounts.max() / np.maximum(amounts, 1))
