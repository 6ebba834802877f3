"""Fitting novelty: the classes' means and modes, and how far familiar input lies from them.

Means and modes are sums of examples, so they are found from the examples' inner products alone.
"""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.network.novelty import MODES, strangeness

_TRIALS = MODES + 8  # directions among which the modes are sought
_MOST_EXAMPLES = 384  # behind the modes and the scale; neighbours in time say much the same
# The tolerance is at least _ONE_LESSON / sqrt(lessons), kept between these.
_ONE_LESSON, _LEAST_TOLERANCES = 2.6, (0.6, 2.0)
_HIGH = 0.97  # a quantile; fitted to half of the examples, fresh input seems stranger than it is
_NO_SCATTER = 1e-5  # of the largest, or of a feature's square length: the rest is rounding
_RANDOM_SHARES = np.random.default_rng(0).standard_normal((_MOST_EXAMPLES, _TRIALS), f32)


class NoveltyFit(NamedTuple):
    shares: Array  # of each example in each class's mean, then in each mode
    usual: float
    tolerance: float


def fit_novelty(
    products: Array, labels: Array, groups: Array, held_scores: Array, lessons: int
) -> NoveltyFit:
    """`lessons` is the fewest that a class has had. Few of them hide how much it varies."""
    examples, classes = held_scores.shape
    count = min(examples, _MOST_EXAMPLES)
    some = np.arange(count) * examples // count
    products = products[some].take(some, axis=1)
    in_modes = np.zeros((examples, MODES), f32)
    in_modes[some] = _mode_shares(products, labels[some], classes)
    usual, tolerance = _usual_strangeness(products, labels[some], groups[some], held_scores[some])
    tolerance = max(tolerance, float(np.clip(_ONE_LESSON / np.sqrt(lessons), *_LEAST_TOLERANCES)))
    return NoveltyFit(np.hstack([_mean_shares(labels, classes), in_modes]), usual, tolerance)


def _usual_strangeness(
    products: Array, labels: Array, groups: Array, held_scores: Array
) -> tuple[float, float]:
    """The median strangeness of unseen but familiar input, and how far above it is too far."""
    classes = held_scores.shape[1]
    values: list[float] = []
    for half in (groups % 2 == 0, groups % 2 == 1):
        known = np.bincount(labels[half], minlength=classes) > 0
        tested = ~half & known[labels]
        if tested.any():
            squares = _square_distances(products, labels, classes, np.flatnonzero(half))[known].min(
                axis=0
            )
            best_scores = held_scores[tested].max(axis=1)
            values += map(strangeness, squares[tested].tolist(), best_scores.tolist())
    if not values:  # one example per class: allow a good share of the distance between classes
        return strangeness(0.5, 1.0), 0.0
    usual, high = np.quantile(values, [0.5, _HIGH])
    return float(usual), float(high - usual)


def _square_distances(products: Array, labels: Array, classes: int, seen: Array) -> Array:
    """As `network.novelty.distance` gives them, if fitted to those `seen`: [class, example]."""
    with_seen, labels = products[seen], labels[seen]
    in_means = _mean_shares(labels, classes)
    in_modes = _mode_shares(with_seen.take(seen, axis=1), labels, classes)
    on_shapes = np.hstack([in_means, in_modes]).T @ with_seen  # [class + mode, example]
    between = on_shapes[:, seen] @ in_means  # [class + mode, class]
    on_modes, means_on_modes = on_shapes[classes:], between[classes:]
    own_lengths = products.diagonal() - np.square(on_modes).sum(axis=0)
    mean_lengths = between.diagonal() - np.square(means_on_modes).sum(axis=0)
    overlaps = on_shapes[:classes] - means_on_modes.T @ on_modes
    return own_lengths + mean_lengths[:, None] - 2 * overlaps


def _mean_shares(labels: Array, classes: int) -> Array:
    counts = np.maximum(np.bincount(labels, minlength=classes), 1)
    return np.diag(1 / counts).astype(f32)[labels]


def _mode_shares(products: Array, labels: Array, classes: int) -> Array:
    """By subspace iteration: a full decomposition would cost more than the rest of a lesson."""
    in_means = _mean_shares(labels, classes)

    def within_classes(shares: Array) -> Array:
        return shares - (in_means.T @ shares).take(labels, axis=0)

    along = within_classes(products @ within_classes(_RANDOM_SHARES[: len(labels)]))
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
    return shares @ (axes @ turn[:, :MODES] * weights)


def _unit_axes(overlaps: Array) -> Array:
    """Sums of some directions that are at right angles and of length 1. Spare ones are 0."""
    powers, axes = np.linalg.eigh(overlaps)
    floor = _NO_SCATTER * max(float(powers[-1]), 0.01)
    return axes * (powers > floor) / np.sqrt(np.maximum(powers, f32(floor)))
