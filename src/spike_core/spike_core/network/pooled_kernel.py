"""The default network's tick.

Each array that crosses from Python into a kernel costs as much as a small layer's tick, so the
parts cross in one. `pack` and `_unpack` alone know its layout.
"""

import numpy as np

from spike_core.base.arrays import Array, aligned, f32
from spike_core.base.jit import kernel
from spike_core.network.head import Head, correct, pool_hidden
from spike_core.network.novelty import MODES, Novelty, distance, novelty_of
from spike_core.network.pooling import Pooling, pool
from spike_core.network.readout import Readout, Scaling, read_out
from spike_core.neurons.lif import SPIKE, stack_tick

_DISTANCE_EVERY = 16  # ticks; pooled rates move too slowly to need more
_CACHE_LINE = 16  # floats
# Rows of the state.
_RATES, _FEATURES, _HIDDEN, _ON_MODES, _DISTANCE = range(5)


def pack(pooling: Pooling, readout: Readout, head: Head, novelty: Novelty) -> Array:
    classes, lines = readout.weights.shape
    sizes = [lines, classes, len(head.usual_rates)]
    numbers = [readout.sharpness, head.leak, novelty.usual, novelty.tolerance]
    arrays = [np.array(sizes + numbers), pooling.leaks, *readout.scaling]
    arrays += [readout.weights, readout.bias, readout.gains, head.weights, head.usual_rates]
    arrays += [novelty.means, novelty.modes, novelty.means_on_modes]
    padded = [part for a in arrays for part in (a.ravel(), np.zeros(-a.size % _CACHE_LINE, f32))]
    return aligned(np.concatenate(padded, dtype=f32))


def new_rates(lines: int, hidden: int) -> Array:
    width = max(lines, hidden, MODES)
    return aligned(np.zeros((_DISTANCE + 1, width + -width % _CACHE_LINE), f32))


@kernel
def _vector(rest: Array, size: int) -> tuple[Array, Array]:
    return rest[:size], rest[size + -size % _CACHE_LINE :]


@kernel
def _matrix(rest: Array, rows: int, columns: int) -> tuple[Array, Array]:
    flat, rest = _vector(rest, rows * columns)
    return flat.reshape(rows, columns), rest


@kernel
def _unpack(packed: Array) -> tuple[Pooling, Readout, Head, Novelty]:
    numbers, rest = _vector(packed, 7)
    lines, classes, hidden = int(numbers[0]), int(numbers[1]), int(numbers[2])
    sharpness, leak, usual, tolerance = numbers[3], numbers[4], numbers[5], numbers[6]
    leaks, rest = _vector(rest, lines)
    mean, rest = _vector(rest, lines)
    scale, rest = _vector(rest, lines)
    weights, rest = _matrix(rest, classes, lines)
    bias, rest = _vector(rest, classes)
    gains, rest = _vector(rest, classes)
    head_weights, rest = _matrix(rest, classes, hidden)
    usual_rates, rest = _vector(rest, hidden)
    means, rest = _matrix(rest, classes, lines)
    modes, rest = _matrix(rest, MODES, lines)
    means_on_modes, rest = _matrix(rest, classes, MODES)
    return (
        Pooling(leaks),
        Readout(Scaling(mean, scale), weights, bias, gains, sharpness),
        Head(head_weights, usual_rates, leak),
        Novelty(means, modes, means_on_modes, usual, tolerance),
    )


@kernel
def run_pooled(
    spikes: Array,
    packed: Array,
    sizes: Array,
    params: Array,
    neurons: Array,
    state: Array,
    age: int,
    segment: bool,
    out: Array,
) -> None:
    """`sizes` and `params` are the hidden layer's. See `Network.run` for the rest."""
    pooling, readout, head, novelty = _unpack(packed)
    rates, features, hidden = state[_RATES], state[_FEATURES], state[_HIDDEN]
    last_distance = state[_DISTANCE]
    classes = len(readout.bias)
    for t in range(len(spikes)):
        pool(spikes[t], pooling.leaks, age + t, segment, rates)
        stack_tick(spikes[t], sizes, params, neurons)
        pool_hidden(head, neurons[SPIKE], age + t, segment, hidden)
        if classes == 0 or (segment and t < len(spikes) - 1):
            continue
        best_score = read_out(readout, rates, features, out[t])
        correct(head, hidden, out[t])
        if segment or (age + t) % _DISTANCE_EVERY == 0 or last_distance[0] == 0:
            last_distance[0] = distance(novelty, features, state[_ON_MODES])
        out[t, classes] = novelty_of(novelty, last_distance[0], best_score)
