"""From remembered examples to the features that the readout is fitted to.

Classes are often taught apart, and then follow each other on the robot. So some of a stream's
examples are recast, as if another example had gone on until shortly before. Pools are linear,
so what is left of that one can be worked out: exp(-delay * leak).
"""

import math

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.jit import kernel
from spike_core.learning.memory import LEVELS, Memory
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Scaling

_RECAST = 0.2  # the share of examples that get another context
_DELAYS = np.geomspace(0.5, 3.0, 17)[1::2]  # windows since that context


def contexts_of(memory: Memory) -> Array:
    """For each example, the row of the one that is taken to have come before. Most get their own.

    Examples stand on a ring, and each recast one takes the next from a point of its own. So
    the choice is even over the memory, and a lesson changes it for few examples.
    """
    contexts = np.arange(len(memory))
    streamed = np.flatnonzero(memory.streamed)
    serials = memory.serials[streamed]
    recast = _draw(serials, 2) < _RECAST
    stands = _draw(serials, 3)
    ring = np.argsort(stands, kind="stable")
    following = np.searchsorted(stands[ring], _draw(serials[recast], 5))
    contexts[streamed[recast]] = streamed[ring.take(following, mode="wrap")]
    return contexts


def features_of(memory: Memory, pooling: Pooling, window: int, scaling: Scaling) -> Array:
    features = np.empty(memory.levels.shape, f32)
    left = np.exp(np.outer((-window * _DELAYS).astype(f32), pooling.leaks))
    delays = (_draw(memory.serials, 7) * len(_DELAYS)).astype(np.int64)
    _fill(memory.levels, contexts_of(memory), delays, left, *scaling, features)
    return features


def scaled_afresh(memory: Memory, pooling: Pooling, window: int) -> tuple[Array, Scaling]:
    features = features_of(memory, pooling, window, Scaling.none(len(pooling.leaks)))
    return features, standardise(features)


def standardise(features: Array) -> Scaling:
    """In place, to a mean square length near 1. Rates that hardly vary are not blown up."""
    mean = features.mean(axis=0)
    features -= mean
    spread = np.sqrt(np.einsum("en,en->n", features, features) / f32(len(features)))
    scale = 1 / (spread + f32(0.3) * spread.mean() + f32(1e-3))
    scale /= np.linalg.norm(np.maximum(spread, f32(2e-3)) * scale)
    features *= scale
    return Scaling(mean, scale)


def _draw(serials: Array, prime: int) -> Array:
    """Evenly spread from 0 to 1, fixed for each example, and unrelated between primes."""
    return serials * math.sqrt(prime) % 1


@kernel
def _fill(
    levels: Array,
    contexts: Array,
    delays: Array,
    left: Array,
    mean: Array,
    scale: Array,
    features: Array,
) -> None:
    """r = own r + (earlier r - own r) left;  z = (sqrt(r) - mean) scale"""
    unit = f32(1 / LEVELS)
    for example in range(len(levels)):
        own, out = levels[example], features[example]
        if contexts[example] == example:
            for n in range(len(out)):
                out[n] = (unit * f32(own[n]) - mean[n]) * scale[n]
            continue
        earlier, share = levels[contexts[example]], left[delays[example]]
        for n in range(len(out)):
            square = (f32(1) - share[n]) * f32(own[n]) ** 2 + share[n] * f32(earlier[n]) ** 2
            out[n] = (unit * f32(math.sqrt(square)) - mean[n]) * scale[n]
