"""A novelty score that is small enough for a chip, on the scale of the model's own.

It is fitted anew to the remembered examples, with one pool of three and half of the modes. The
readout's plain scores are not on the chip, so the lead of the best logit stands in for them.
"""

import math

import numpy as np

from spike_core.base.arrays import Array, f32, rounded
from spike_core.export.flat import Flat
from spike_core.export.tables import FULL_RATE, MOST_SCALE, MOST_WEIGHT, PER_NAT
from spike_core.export.watch_tables import MODES, MOST_NOVELTY_LINES, NOVEL, Novelty
from spike_core.learning.memory import LEVELS
from spike_core.learning.pooled import PooledLearner
from spike_core.network import novelty

_SCORE_WEIGHT = 2  # in `novelty.strangeness`
_LEAST_GAIN = 1e-6


def integer_novelty(learner: PooledLearner, flat: Flat, values: Array) -> Novelty:
    """`values` are examples of what the weights of `flat` multiply: [example, pool, line]."""
    network, memory = learner.network, learner.solver.memory
    pools, classes = len(flat.leaks), len(flat.bias)
    middle = np.arange(min(flat.roots, MOST_NOVELTY_LINES)) + pools // 2 * flat.roots
    sizes = network.readout.scaling.scale[middle]
    scale = np.maximum(rounded(sizes / sizes.max() * MOST_SCALE), 1)
    levels = memory.levels[:, middle].astype(float)
    means = rounded([levels[memory.labels == k].mean(axis=0) for k in range(classes)])
    apart = (levels - means[memory.labels]) * (FULL_RATE / LEVELS) * scale / 2**12

    modes = _modes(apart)
    step = max(np.abs(modes).max(), _LEAST_GAIN) / MOST_WEIGHT
    # Both distances are too small for these examples, which they were fitted to, but alike so.
    own = np.square(apart).sum(axis=1) - np.square(apart @ modes.T).sum(axis=1)
    ratio = np.median(np.maximum(own, 1)) / np.median(_distances(learner))
    if len(memory) == classes:  # each example is its class's mean
        ratio = np.square(FULL_RATE * MOST_SCALE / sizes.max() / 2**12) / pools
    usual = network.novelty.usual + math.log(ratio) + _SCORE_WEIGHT / classes
    return Novelty(
        scale=scale,
        means=rounded(means.T),
        modes=rounded(modes.T / step),
        mode_gain=round(step * 2**22),
        lead_gain=round(_lead_gain(learner, flat, values) * 2**16),
        most_lead=round(_SCORE_WEIGHT * (1 - 1 / classes) * PER_NAT),
        usual=max(0, round(usual * PER_NAT)),
        gain=min(round(NOVEL / network.novelty.tolerance / PER_NAT * 2**8), 2**15),
    )


def _modes(apart: Array) -> Array:
    """Each counts for as much as it stands out from the first one that is left out."""
    _, sizes, directions = np.linalg.svd(apart, full_matrices=False)
    count = min(MODES, len(sizes) // 2)
    weights = np.sqrt(1 - np.square(sizes[count] / (sizes[:count] + 1e-9)))
    return np.pad(directions[:count] * weights[:, None], [(0, MODES - count), (0, 0)])


def _distances(learner: PooledLearner) -> Array:
    network, scratch = learner.network, np.zeros(novelty.MODES, f32)
    mean, scale = network.readout.scaling
    features = ((np.sqrt(learner.solver.memory.rates) - mean) * scale).astype(f32)
    return np.maximum([novelty.distance(network.novelty, row, scratch) for row in features], 1e-6)


def _lead_gain(learner: PooledLearner, flat: Flat, values: Array) -> float:
    """From the sum of the gaps to the best logit, to the best score's lead over the mean score."""
    readout = learner.network.readout
    roots = values[:, :, : flat.roots].reshape(len(values), -1)
    scores = (roots - readout.scaling.mean) * readout.scaling.scale @ readout.weights.T
    logits = np.tensordot(values, flat.weights) + flat.bias
    gaps = np.median((logits.max(axis=1, keepdims=True) - logits).sum(axis=1))
    lead = np.median((scores + readout.bias).max(axis=1)) - 1 / len(flat.bias)
    return float(np.clip(_SCORE_WEIGHT * lead / max(gaps, _LEAST_GAIN), 0, 64))
