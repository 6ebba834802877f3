"""Ridge regression on a whole training set, with the residuals of held-out groups."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.gram import Gram
from spike_core.learning.holdout import held_out

_BATCH = 256  # about this many examples are held out at a time, in whole groups


class Ridge(NamedTuple):
    weights: Array  # [class, line]
    bias: Array
    held_residuals: Array  # [example, class], from a fit that has not seen the example's group
    penalty: float


def ridge(features: Array, targets: Array, groups: Array, penalty: float) -> Ridge:
    """Solved for the examples' shares or for the weights, whichever are fewer."""
    if len(features) <= features.shape[1]:
        shares, residuals = Gram.of(features, penalty).fit(targets, groups)
        return Ridge(shares.T @ features, shares.sum(axis=0), residuals, penalty)

    design = np.hstack([features, np.ones((len(features), 1), f32)])
    normal = design.T @ design
    normal[np.diag_indices_from(normal)] += penalty
    inverse = np.linalg.inv(normal)  # NumPy works in float64, whatever it is given
    weights = inverse @ (design.T @ targets)
    residuals = targets - design @ weights
    batches = (np.cumsum(np.bincount(groups)) // _BATCH)[groups]
    for batch in (batches == number for number in np.unique(batches)):
        own = design[batch]
        complement = np.eye(len(own)) - own @ inverse @ own.T
        residuals[batch] = held_out(residuals[batch], groups[batch], complement)
    return Ridge(weights[:-1].T.copy(), weights[-1], residuals, penalty)
