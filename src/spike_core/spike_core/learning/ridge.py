"""Ridge regression, with the residuals that each group of examples would get if held out."""

from collections.abc import Callable, Sequence

import numpy as np

from spike_core.base.arrays import Array, f32

_Fit = tuple[Array, Callable[[Array], Array]]  # the weights, and I - H_gg for a group


def ridge(
    features: Array, targets: Array, groups: Sequence[Array], penalty: float
) -> tuple[Array, Array]:
    """Weights[class, feature + 1], the last being the bias, and the held-out residuals.

    With H the hat matrix, a group's held-out residual is (I - H_gg)^-1 times its plain one.
    """
    solve = _by_examples if len(features) <= features.shape[1] else _by_features
    weights, complement = solve(features, targets, penalty)
    residuals = targets - features @ weights[:, :-1].T - weights[:, -1]
    for group in groups:
        residuals[group] = np.linalg.solve(complement(group), residuals[group])
    return weights, residuals


def _by_examples(features: Array, targets: Array, penalty: float) -> _Fit:
    inverse = _inverse(features @ features.T + 1, penalty)
    shares = (inverse @ targets).T
    weights = np.column_stack([shares @ features, shares.sum(axis=1)])
    return weights, lambda group: penalty * inverse[np.ix_(group, group)]


def _by_features(features: Array, targets: Array, penalty: float) -> _Fit:
    design = np.hstack([features, np.ones((len(features), 1), f32)])
    inverse = _inverse(design.T @ design, penalty)
    weights = (inverse @ (design.T @ targets)).T
    return weights, lambda group: np.eye(len(group)) - design[group] @ inverse @ design[group].T


def _inverse(gram: Array, penalty: float) -> Array:
    gram[np.diag_indices_from(gram)] += penalty
    return np.linalg.inv(gram)  # NumPy works in float64, whatever it is given
