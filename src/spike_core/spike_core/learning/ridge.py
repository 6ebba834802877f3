"""Ridge regression on a whole training set, with the scores of held-out groups."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning import memory
from spike_core.learning.balance import class_weights
from spike_core.learning.holdout import held_out

_FOLDS = 5


class Ridge(NamedTuple):
    weights: Array  # [class, rate]
    bias: Array
    held: Array  # scores[example, class], from a fit that has not seen the example's group
    penalty: float
    loss: float  # the mean square error of `held`


class _Fit(NamedTuple):
    penalty: float
    weights: Array  # [rate, class], and then the bias
    held_residuals: Array


def ridge(features: Array, targets: Array, groups: Array, penalties: Sequence[float]) -> Ridge:
    """With the penalty that does best on the held-out groups.

    In a set too large to remember, a rare class's examples count for more. In a smaller one they
    are fitted closely anyway, and the readout's gains do that job.
    """
    roots = np.ones((len(targets), 1), f32)
    if len(targets) > memory.CAPACITY:
        counts = targets @ class_weights(targets.sum(axis=0))
        roots[:, 0] = np.sqrt(counts / counts.mean())
    design = np.hstack([features, np.ones_like(roots)])
    design *= roots
    solve = _by_examples if len(design) <= design.shape[1] else _by_weights
    fits = []
    for penalty, weights, residuals in solve(design, roots * targets, groups, penalties):
        held, loss = targets - residuals / roots, float(np.square(residuals).mean())
        fits.append(Ridge(weights[:-1].T.copy(), weights[-1], held, penalty, loss))
    return min(fits, key=lambda fit: fit.loss)


def _by_examples(
    design: Array, targets: Array, groups: Array, penalties: Sequence[float]
) -> Iterator[_Fit]:
    """For each example's share in the weights. Each group is held out alone."""
    products = design @ design.T
    for penalty in penalties:
        inverse = np.linalg.inv(products + penalty * np.eye(len(design)))
        shares = inverse @ targets
        yield _Fit(penalty, design.T @ shares.astype(f32), held_out(shares, groups, inverse))


def _by_weights(
    design: Array, targets: Array, groups: Array, penalties: Sequence[float]
) -> Iterator[_Fit]:
    """The groups are dealt into folds, and each fold is held out."""
    folds = [groups % _FOLDS == fold for fold in np.unique(groups % _FOLDS)]
    normals = [part.T @ part for part in (design[fold] for fold in folds)]
    normal = sum(normals, np.zeros(normals[0].shape))
    side = design.T @ targets
    for penalty in penalties:
        whole, residuals = normal + penalty * np.eye(len(normal)), targets.copy()
        for fold, own_normal in zip(folds, normals, strict=True):
            own = design[fold]
            weights = np.linalg.solve(whole - own_normal, side - own.T @ targets[fold])
            residuals[fold] -= own @ weights.astype(f32)
        yield _Fit(penalty, np.linalg.solve(whole, side).astype(f32), residuals)
