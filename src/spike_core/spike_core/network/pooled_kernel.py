"""The default network's tick.

Each array that crosses from Python into a kernel costs as much as a small layer's tick, so the
parts cross in one. `pack` and `_unpack` alone know its layout.
"""

from typing import Any

import numpy as np

from spike_core.base.arrays import Array, aligned, f32
from spike_core.base.jit import kernel
from spike_core.network.head import Head, correct, pool_hidden
from spike_core.network.novelty import MODES, Novelty, distance, novelty_of
from spike_core.network.pooling import Pooling, pool
from spike_core.network.readout import Readout, Scaling, read_out
from spike_core.neurons.lif import SPIKE, layer_tick

_DISTANCE_EVERY = 16  # ticks; pooled rates move too slowly to need more
_CACHE_LINE = 16  # floats
# Rows of the state.
_RATES, _FEATURES, _HIDDEN, _ON_MODES, _DISTANCE = range(5)


def pack(pooling: Pooling, readout: Readout, head: Head, novelty: Novelty) -> Array:
    """A table with a row for each vector and for each row of a matrix, padded with zeros."""
    classes, rates = readout.weights.shape
    hidden = len(head.usual_rates)
    sizes = rates, classes, hidden, pooling.pools, pooling.ordered
    numbers = *sizes, readout.sharpness, head.leak, novelty.usual, novelty.tolerance
    vectors = [
        numbers,
        pooling.leaks,
        *readout.scaling,
        readout.bias,
        readout.gains,
        head.usual_rates,
    ]
    matrices = [readout.weights, head.weights, novelty.means, novelty.means_on_modes, novelty.modes]
    rows: list[Any] = [*vectors, *(row for matrix in matrices for row in matrix)]
    table = _zeros(len(rows), max(rates, classes, hidden))
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


def new_rates(rates: int, hidden: int) -> Array:
    return _zeros(_DISTANCE + 1, max(rates, hidden))


def _zeros(rows: int, width: int) -> Array:
    width = max(width, MODES)
    return aligned(np.zeros((rows, width + -width % _CACHE_LINE), f32))


@kernel
def _unpack(table: Array) -> tuple[Pooling, Readout, Head, Novelty]:
    """The matrices keep their padding, since cutting it off would cost a copy."""
    numbers = table[0]
    rates, classes, hidden = int(numbers[0]), int(numbers[1]), int(numbers[2])
    pools, ordered = int(numbers[3]), bool(numbers[4])
    sharpness, leak, usual, tolerance = numbers[5], numbers[6], numbers[7], numbers[8]
    leaks = table[1][:rates]
    scaling = Scaling(table[2][:rates], table[3][:rates])
    bias = table[4][:classes]
    gains = table[5][:classes]
    usual_rates = table[6][:hidden]
    matrices = table[7:]
    weights = matrices[:classes]
    head_weights = matrices[classes : 2 * classes]
    means = matrices[2 * classes : 3 * classes]
    means_on_modes = matrices[3 * classes : 4 * classes]
    modes = matrices[4 * classes :]
    return (
        Pooling(leaks, pools, ordered),
        Readout(scaling, weights, bias, gains, sharpness),
        Head(head_weights, usual_rates, leak),
        Novelty(means, modes, means_on_modes, usual, tolerance),
    )


@kernel
def run_pooled(
    spikes: Array,
    packed: Array,
    hidden_inputs: int,
    hidden_params: Array,
    neurons: Array,
    state: Array,
    age: int,
    segment: bool,
    out: Array,
) -> None:
    """See `Network.run`."""
    pooling, readout, head, novelty = _unpack(packed)
    rates = state[_RATES]
    features = state[_FEATURES][: len(pooling.leaks)]
    hidden = state[_HIDDEN][: len(head.usual_rates)]
    last_distance = state[_DISTANCE]
    classes = len(readout.bias)
    for t in range(len(spikes)):
        pool(pooling, spikes[t], age + t, segment, rates)
        layer_tick(spikes[t][:hidden_inputs], hidden_params, neurons, 0, len(hidden))
        pool_hidden(head, neurons[SPIKE], age + t, segment, hidden)
        if classes == 0 or (segment and t < len(spikes) - 1):
            continue
        best_score = read_out(readout, rates, features, out[t])
        correct(head, hidden, out[t])
        if segment or (age + t) % _DISTANCE_EVERY == 0 or last_distance[0] == 0:
            last_distance[0] = distance(novelty, features, state[_ON_MODES])
        out[t, classes] = novelty_of(novelty, last_distance[0], best_score)
