"""Ridge regression, with the residuals that each group of examples would get if held out."""

from collections.abc import Sequence

import numpy as np

from spike_core.base.arrays import Array, f32


def ridge(
    features: Array, targets: Array, groups: Sequence[Array], penalty: float
) -> tuple[Array, Array]:
    """Weights[class, feature + 1], the last being the bias, and the held-out residuals.

    With H the hat matrix, a group's held-out residual is (I - H_gg)^-1 times its plain one.
    """
    design = np.hstack([features, np.ones((len(features), 1), f32)])
    dual = len(design) <= design.shape[1]
    gram = (design @ design.T if dual else design.T @ design).astype(np.float64)
    gram[np.diag_indices_from(gram)] += penalty
    inverse = np.linalg.inv(gram).astype(f32)
    weights = (inverse @ targets).T @ design if dual else (inverse @ (design.T @ targets)).T
    residuals = targets - design @ weights.T
    for group in groups:
        if dual:
            complement = penalty * inverse[np.ix_(group, group)]
        else:
            complement = np.eye(len(group)) - design[group] @ inverse @ design[group].T
        residuals[group] = np.linalg.solve(complement, residuals[group])
    return weights, residuals
