"""Ridge regression on a whole training set, with the scores of held-out groups."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning import memory
from spike_core.learning.balance import class_weights
from spike_core.learning.gram import Gram

_FOLDS = 6


class Ridge(NamedTuple):
    weights: Array  # [class, rate]
    bias: Array
    held: Array  # scores[example, class], from a fit that has not seen the example's group
    penalty: float
    loss: float  # the mean square error of `held`


def ridge(features: Array, targets: Array, groups: Array, penalties: Sequence[float]) -> Ridge:
    """With the penalty that does best on the held-out groups."""
    fit = _by_examples if len(features) <= memory.CAPACITY else _by_weights
    return min(fit(features, targets, groups, penalties), key=lambda ridge: ridge.loss)


def _by_examples(
    features: Array, targets: Array, groups: Array, penalties: Sequence[float]
) -> Iterator[Ridge]:
    """As the memory solves it, with each group held out alone."""
    for penalty in penalties:
        shares, residuals = Gram.of(features, penalty).fit(targets, groups)
        loss = float(np.square(residuals).mean())
        yield Ridge(shares.T @ features, shares.sum(axis=0), targets - residuals, penalty, loss)


def _by_weights(
    features: Array, targets: Array, groups: Array, penalties: Sequence[float]
) -> Iterator[Ridge]:
    """With the groups dealt into folds, and the examples of rare classes counting for more."""
    counts = targets @ class_weights(targets.sum(axis=0))
    roots = np.sqrt(counts / counts.mean()).astype(f32)[:, None]
    folds = [np.flatnonzero(groups % _FOLDS == fold) for fold in np.unique(groups % _FOLDS)]
    normals, sides = [], []
    for fold in folds:
        design = np.hstack([features[fold] * roots[fold], roots[fold]])
        normals.append(design.T @ design)
        sides.append(design.T @ (targets[fold] * roots[fold]))
    normal = sum(normals, np.zeros(normals[0].shape))
    side = sum(sides, np.zeros(sides[0].shape))
    for penalty in penalties:
        whole, held = normal + penalty * np.eye(len(normal)), np.empty_like(targets)
        for fold, own_normal, own_side in zip(folds, normals, sides, strict=True):
            weights = np.linalg.solve(whole - own_normal, side - own_side).astype(f32)
            held[fold] = features[fold] @ weights[:-1] + weights[-1]
        weights = np.linalg.solve(whole, side).astype(f32)
        loss = float(np.square(roots * (held - targets)).mean())
        yield Ridge(weights[:-1].T.copy(), weights[-1], held, penalty, loss)
