"""Solving the pooled network's direct path, its confidence and its sense of the unfamiliar."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.calibration import fit_sharpness
from spike_core.learning.memory import Memory
from spike_core.learning.ridge import ridge
from spike_core.network import pooled
from spike_core.network.pooled import MODES, PooledNetwork

_USUAL_SHARPNESS = 6.0
_LEAST_TOLERANCE = 1.3


class Solved(NamedTuple):
    network: PooledNetwork
    penalty: float
    held_logits: Array  # for each example, from a readout that has not seen its group


def solve(
    network: PooledNetwork, memory: Memory, penalties: Sequence[float], base: Array
) -> Solved:
    """Fit the readout to `memory`, with the penalty that does best on held-out groups.

    `base` is empty, or the weights (as from `raw_weights`) of a training set too large to
    remember. The fit then only corrects them for the lessons, and keeps their sharpness.
    """
    inputs, classes = network.shape
    window = 2 / float(network.constants[pooled.HIDDEN_LEAK])
    features = memory.in_other_contexts(network.lines[pooled.LEAK], window)
    mean, scale = _standardise(features)
    groups = memory.groups()
    targets = np.eye(classes, dtype=f32)[memory.labels]
    start = np.zeros((classes, inputs + 1), f32)
    start[: len(base), :-1] = base[:, :-1] / scale
    start[: len(base), -1] = base[:, -1] + base[:, :-1] @ mean
    wanted = targets - features @ start[:, :-1].T - start[:, -1]
    if len(base):
        wanted[memory.lessons < 0] = 0
    fits = [(*ridge(features, wanted, groups, penalty), penalty) for penalty in penalties]
    weights, residuals, penalty = min(fits, key=lambda fit: float(np.square(fit[1]).sum()))
    held = features @ start[:, :-1].T + start[:, -1] + wanted - residuals
    weights += start

    # An example that is alone in its class cannot be predicted, and says nothing of confidence.
    fair = np.bincount(memory.labels)[memory.labels] > 1
    sharpness = float(network.constants[pooled.SHARPNESS])
    if not len(base):
        sharpness = fit_sharpness(held[fair], memory.labels[fair], _USUAL_SHARPNESS)
    lines, readout = network.lines.copy(), _shapes(features, memory.labels, classes)
    lines[pooled.MEAN], lines[pooled.SCALE], readout[:classes, :inputs] = (
        mean,
        scale,
        weights[:, :-1],
    )
    usual, tolerance = _usual_strangeness(features, memory.labels, groups, held)
    constants = [
        sharpness,
        usual,
        tolerance,
        network.constants[pooled.HIDDEN_LEAK],
        *weights[:, -1],
    ]
    solved = replace(network, lines=lines, readout=readout, constants=np.array(constants, f32))
    return Solved(solved, penalty, sharpness * held)


def raw_weights(network: PooledNetwork) -> Array:
    """The direct path as weights on unstandardised features, the last being the bias."""
    inputs, classes = network.shape
    weights = network.readout[:classes, :inputs] * network.lines[pooled.SCALE]
    bias = network.constants[pooled.BIASES :] - weights @ network.lines[pooled.MEAN]
    return np.column_stack([weights, bias])


def _standardise(features: Array) -> tuple[Array, Array]:
    """In place, to a mean square length near 1. Neurons that hardly vary are not blown up."""
    mean, spread = features.mean(axis=0), features.std(axis=0)
    scale = 1 / (spread + 0.3 * spread.mean() + f32(1e-3))
    scale /= np.linalg.norm(np.maximum(spread, f32(2e-3)) * scale)
    features -= mean
    features *= scale
    return mean, scale


def _shapes(features: Array, labels: Array, classes: int) -> Array:
    """A readout (see `pooled.distance`) with the classes' means and modes, and no weights."""
    inputs = features.shape[1]
    members = np.eye(classes, dtype=f32)[labels]
    means = members.T @ features / np.maximum(members.sum(axis=0), 1)[:, None]
    scatter = means[labels]
    np.subtract(features, scatter, out=scatter)
    basis = np.random.default_rng(0).standard_normal((inputs, MODES + 8), f32)
    for _ in range(2):  # subspace iteration: a full SVD would cost more than all else here
        basis = np.linalg.qr(scatter.T @ (scatter @ basis))[0]
    _, sizes, turn = np.linalg.svd(scatter @ basis, full_matrices=False)
    count = min(MODES, len(sizes) // 2 if len(sizes) <= MODES else MODES)
    shrink = np.sqrt(np.maximum(1 - (sizes[count] / (sizes[:count] + 1e-9)) ** 2, 0))
    modes = shrink[:, None] * (turn[:count] @ basis.T)
    readout = np.zeros((3 * classes + MODES, max(inputs, MODES + 1)), f32)
    readout[classes : 2 * classes, :inputs] = means
    readout[2 * classes : 2 * classes + count, :inputs] = modes
    known = readout[2 * classes + MODES :]
    known[:, :count], known[:, MODES] = means @ modes.T, np.square(means).sum(axis=1)
    return readout


def _usual_strangeness(
    features: Array, labels: Array, groups: Sequence[Array], held: Array
) -> tuple[float, float]:
    """The median strangeness of unseen but familiar input, and how far above it is too far."""
    half = np.zeros(len(labels), bool)
    for group in groups[::2]:
        half[group] = True
    classes, values, scratch = held.shape[1], [], np.empty(MODES, f32)
    for seen in (half, ~half):
        tested = np.flatnonzero(~seen & np.isin(labels, labels[seen]))
        if len(tested):
            readout = _shapes(features[seen], labels[seen], classes)
            for index in tested[:: 1 + len(tested) // 512]:
                square = pooled.distance(features[index], readout, classes, scratch)
                values.append(pooled.strangeness(float(square), float(held[index].max())))
    if not values:  # one example per class: allow a good share of the distance between classes
        return pooled.strangeness(0.5, 1.0), _LEAST_TOLERANCE
    usual, high = np.quantile(values, [0.5, 0.98])
    return float(usual), max(float(high - usual) + 0.2, _LEAST_TOLERANCE)
