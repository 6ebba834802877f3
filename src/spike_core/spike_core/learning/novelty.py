"""Fitting novelty: the classes' means and modes, and how far familiar input lies from them.

Means and modes are sums of examples, so they are found from the examples' inner products alone.
"""

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.network.novelty import MODES, strangeness

_TRIALS = MODES + 8  # directions among which the modes are sought
_LEAST_TOLERANCE = 1.3
_NO_SCATTER = 1e-5  # of the largest, or of a feature's square length: the rest is rounding


def shape_shares(products: Array, labels: Array, classes: int) -> Array:
    """Each example's share in each class's mean, and then in each mode: [example, class + mode]."""
    members = np.eye(classes, dtype=f32)[labels]
    in_means = members / np.maximum(members.sum(axis=0), f32(1))

    def within_classes(shares: Array) -> Array:
        return shares - members @ (in_means.T @ shares)

    # Subspace iteration: a full decomposition would cost more than the rest of a lesson.
    shares = np.random.default_rng(0).standard_normal((len(labels), _TRIALS), f32)
    along = within_classes(products @ within_classes(shares))
    shares = within_classes(along @ _unit_axes(along.T @ along))
    along = within_classes(products @ shares)  # how far each example lies along each direction
    axes = _unit_axes(shares.T @ along)
    along = along @ axes
    powers, turn = np.linalg.eigh(along.T @ along)
    powers, turn = np.maximum(powers[::-1], 0), turn[:, ::-1]

    # Each mode counts for as much as it stands out from the first one that is left out.
    count = MODES if len(labels) > MODES else len(labels) // 2
    weights = np.sqrt(np.maximum(1 - powers[count] / (powers[:MODES] + f32(1e-18)), 0))
    weights[count:] = 0
    return np.hstack([in_means, shares @ (axes @ turn[:, :MODES] * weights)])


def usual_strangeness(
    products: Array, labels: Array, groups: Array, held_scores: Array
) -> tuple[float, float]:
    """The median strangeness of unseen but familiar input, and how far above it is too far."""
    classes = held_scores.shape[1]
    values: list[float] = []
    for half in (groups % 2 == 0, groups % 2 == 1):
        seen = np.flatnonzero(half)
        known = np.bincount(labels[seen], minlength=classes) > 0
        tested = ~half & known[labels]
        if tested.any():
            squares = _square_distances(products, seen, labels[seen], known)
            best_scores = held_scores[tested].max(axis=1)
            values += map(strangeness, squares[tested].tolist(), best_scores.tolist())
    if not values:  # one example per class: allow a good share of the distance between classes
        return strangeness(0.5, 1.0), _LEAST_TOLERANCE
    usual, high = np.quantile(values, [0.5, 0.98])
    return float(usual), max(float(high - usual) + 0.2, _LEAST_TOLERANCE)


def _square_distances(products: Array, seen: Array, labels: Array, known: Array) -> Array:
    """As `network.novelty.distance` would give for every example, if fitted to those `seen`."""
    classes, with_seen = len(known), products[seen]
    shares = shape_shares(with_seen.take(seen, axis=1), labels, classes)
    on_shapes = shares.T @ with_seen  # [class + mode, example]
    between = on_shapes[:, seen] @ shares[:, :classes]  # [class + mode, class]
    on_modes, means_on_modes = on_shapes[classes:], between[classes:]
    own_lengths = products.diagonal() - np.square(on_modes).sum(axis=0)
    mean_lengths = between.diagonal() - np.square(means_on_modes).sum(axis=0)
    overlaps = on_shapes[:classes] - means_on_modes.T @ on_modes
    return (own_lengths + mean_lengths[:, None] - 2 * overlaps)[known].min(axis=0)


def _unit_axes(overlaps: Array) -> Array:
    """Sums of some directions that are at right angles and of length 1. Spare ones are 0."""
    powers, axes = np.linalg.eigh(overlaps)
    floor = _NO_SCATTER * max(float(powers[-1]), 0.01)
    return axes * (powers > floor) / np.sqrt(np.maximum(powers, f32(floor)))
