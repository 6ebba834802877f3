"""The twin of novelty.c and ranges.c."""

import numpy as np

from spike_core.base.arrays import Array, rounded
from spike_core.base.jit import kernel
from spike_core.export.tables import FULL_RATE, IntegerNetwork
from spike_core.export.twin_state import CHANNEL, TwinState
from spike_core.export.watch_tables import Novelty

ROOTS = rounded(np.sqrt(np.arange(65) / 64) * FULL_RATE)


@kernel
def root_of(rate: int) -> int:
    shift = 0
    while rate < 4096 and shift < 6:
        rate, shift = rate * 16, shift + 2
    low, high = ROOTS[rate >> 10], ROOTS[(rate >> 10) + 1]
    return int(low + ((high - low) * (rate & 1023) >> 10) >> shift)


@kernel
def _log(value: int) -> int:
    whole, value = 8, max(value, 1)
    while value < 256:
        whole, value = whole - 1, value * 2
    while value >= 512:
        whole, value = whole + 1, value >> 1
    return whole * 256 + value - 256


@kernel
def _apart(novelty: Novelty, rates: Array, line: int, best: int) -> int:
    return int((root_of(rates[line]) - 257 * novelty.means[line, best]) * novelty.scale[line] >> 12)


@kernel
def strangeness(novelty: Novelty, state: TwinState, best: int) -> int:
    rates, square, gaps = state.rates[len(state.rates) // 2], 0, 0
    for n in range(len(novelty.scale)):
        square += _apart(novelty, rates, n, best) ** 2
    for mode in range(novelty.modes.shape[1]):
        along = 0
        for n in range(len(novelty.scale)):
            along += novelty.modes[n, mode] * _apart(novelty, rates, n, best)
        square -= (along * novelty.mode_gain >> 22) ** 2
    for logit in state.logits:
        gaps += min(state.logits[best] - logit, 65535)
    lead = min(gaps * novelty.lead_gain >> 16, novelty.most_lead)
    strange = min(max(_log(square) - lead - novelty.usual, 0), 32767)
    return min(strange * novelty.gain >> 8, FULL_RATE)


@kernel
def excess(network: IntegerNetwork, state: TwinState, young: int) -> int:
    ranges, squares, highest = network.ranges, state.squares, 0
    for c in range(len(squares)):
        squares[c] = 0
    for pool in range(len(state.rates)):
        for n in range(len(ranges.channels)):
            root = root_of(state.rates[pool, n])
            gap = max(root - 257 * ranges.high[n, pool], 257 * ranges.low[n, pool] - root, 0) >> 4
            if network.pools.leaks[pool, n] >= young:
                squares[ranges.channels[n]] += gap * gap
    for c in range(len(squares)):
        if squares[c] * ranges.gains[c] >> 32 > highest:
            highest = squares[c] * ranges.gains[c] >> 32
            state.label[CHANNEL] = c
    return root_of(min(highest, FULL_RATE))
