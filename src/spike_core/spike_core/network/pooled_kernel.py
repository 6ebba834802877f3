"""The default network's tick.

Each array that crosses from Python into a kernel costs as much as a small layer's tick, so the
parts cross in one. `pack` and `_unpack` alone know its layout.
"""

from typing import Any

import numpy as np

from spike_core.base.arrays import Array, aligned, f32
from spike_core.base.jit import kernel
from spike_core.network.head import Head, mix_in
from spike_core.network.hidden import HiddenLayer, hidden_tick
from spike_core.network.novelty import MODES, Novelty, distance, novelty_of
from spike_core.network.pooling import Pooling, pool
from spike_core.network.ranges import Ranges, excess
from spike_core.network.readout import Readout, Scaling, read_out
from spike_core.neurons.lif import SPIKE

_DISTANCE_EVERY = 16  # ticks; pooled rates move too slowly to need more
_EXCESS_EVERY = 4
_CACHE_LINE = 16  # floats
# The last of the table's vectors.
_RANGE_NUMBERS, _LOW, _HIGH, _CHANNELS, _LEVELS, _HIDDEN_SIZES = range(11, 17)
# Rows of the state.
_RATES, _FEATURES, _HIDDEN, _ON_MODES, _SQUARES, _BY_CHANNEL, _DISTANCE = range(7)


def pack(
    pooling: Pooling,
    readout: Readout,
    hidden: HiddenLayer,
    head: Head,
    novelty: Novelty,
    ranges: Ranges,
    levels: Array,
) -> Array:
    """A table with a row for each vector and for each row of a matrix, padded with zeros."""
    vectors = [
        (len(readout.bias), readout.sharpness, novelty.usual, novelty.tolerance),
        (len(pooling.leaks), pooling.pools, pooling.ordered),
        pooling.leaks,
        (len(head.pooling.leaks), head.pooling.pools, head.pooling.ordered),
        head.pooling.leaks,
        *readout.scaling,
        readout.bias,
        readout.gains,
        (head.gain, head.readout_gain),
        head.bias,
        (len(levels), ranges.settling),
        ranges.low,
        ranges.high,
        ranges.channels,
        levels,
        (hidden.inputs, len(hidden.widths), *hidden.widths),
    ]
    matrices = [readout.weights, head.weights, novelty.means, novelty.means_on_modes, novelty.modes]
    rows: list[Any] = [*vectors, *(row for matrix in matrices for row in matrix)]
    table = _zeros(len(rows), max(map(len, rows)))
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


def new_rates(width: int) -> Array:
    return _zeros(_DISTANCE + 1, width)


def _zeros(rows: int, width: int) -> Array:
    width = max(width, MODES)
    return aligned(np.zeros((rows, width + -width % _CACHE_LINE), f32))


@kernel
def _unpack_pooling(sizes: Array, leaks: Array) -> Pooling:
    return Pooling(leaks[: int(sizes[0])], int(sizes[1]), bool(sizes[2]))


@kernel
def _unpack(table: Array) -> tuple[Pooling, Readout, Head, Novelty]:
    """The matrices keep their padding, since cutting it off would cost a copy."""
    numbers = table[0]
    classes = int(numbers[0])
    sharpness, usual, tolerance = numbers[1], numbers[2], numbers[3]
    pooling = _unpack_pooling(table[1], table[2])
    hidden_pooling = _unpack_pooling(table[3], table[4])
    rates = len(pooling.leaks)
    scaling = Scaling(table[5][:rates], table[6][:rates])
    bias = table[7][:classes]
    gains = table[8][:classes]
    head_gain, readout_gain = table[9, 0], table[9, 1]
    head_bias = table[10][:classes]
    matrices = table[_HIDDEN_SIZES + 1 :]
    weights = matrices[:classes]
    head_weights = matrices[classes : 2 * classes]
    means = matrices[2 * classes : 3 * classes]
    means_on_modes = matrices[3 * classes : 4 * classes]
    modes = matrices[4 * classes :]
    return (
        pooling,
        Readout(scaling, weights, bias, gains, sharpness),
        Head(hidden_pooling, head_weights, head_bias, head_gain, readout_gain),
        Novelty(means, modes, means_on_modes, usual, tolerance),
    )


@kernel
def _excess(table: Array, pooling: Pooling, state: Array, age: int) -> np.float32:
    channels = table[_CHANNELS][: len(pooling.leaks) // pooling.pools]
    levels = table[_LEVELS][: int(table[_RANGE_NUMBERS, 0])]
    low, high, rates = table[_LOW], table[_HIGH], state[_RATES]
    squares, by_channel = state[_SQUARES], state[_BY_CHANNEL]
    return excess(low, high, channels, levels, pooling.leaks, rates, age, squares, by_channel)


@kernel
def run_pooled(
    spikes: Array,
    packed: Array,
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
    hidden_rates = state[_HIDDEN][: len(head.pooling.leaks)]
    hidden_sizes = packed[_HIDDEN_SIZES]
    hidden_inputs = int(hidden_sizes[0])
    widths = hidden_sizes[2 : 2 + int(hidden_sizes[1])]
    last_distance, last_excess = state[_DISTANCE], state[_DISTANCE][1:]
    settling = packed[_RANGE_NUMBERS, 1]
    has_ranges = packed[_LEVELS, 0] > 0 and not segment
    classes = len(readout.bias)
    for t in range(len(spikes)):
        pool(pooling, spikes[t], age + t, segment, rates)
        if len(hidden_rates):
            hidden_tick(spikes[t][:hidden_inputs], widths, hidden_params, neurons)
            pool(head.pooling, neurons[SPIKE], age + t, segment, hidden_rates)
        if classes == 0 or (segment and t < len(spikes) - 1):
            continue
        best_score = read_out(readout, rates, features, out[t])
        mix_in(head, hidden_rates, out[t])
        out[t, classes] = 0
        if has_ranges and age + t >= settling:
            if (age + t) % _EXCESS_EVERY == 0:
                last_excess[0] = _excess(packed, pooling, state, age + t + 1)
            out[t, classes] = last_excess[0]
        if classes > 1 or not has_ranges:  # a lone class is judged by its ranges alone
            if segment or (age + t) % _DISTANCE_EVERY == 0 or last_distance[0] == 0:
                last_distance[0] = distance(novelty, features, state[_ON_MODES])
            strange = novelty_of(novelty, last_distance[0], best_score)
            out[t, classes] = max(out[t, classes], strange)
