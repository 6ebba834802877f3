"""The integer network's tick. The twin of layers.c, pooling.c and classifier.c."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, rounded
from spike_core.base.jit import kernel
from spike_core.encoders.integer_lif import THRESHOLD, saturated
from spike_core.export.tables import (
    FULL_RATE,
    GAIN_BITS,
    LOGIT_BITS,
    ONE,
    IntegerNetwork,
    Layers,
    Novelty,
    Pools,
    Readout,
)

ROOTS = rounded(np.sqrt(np.arange(65) / 64) * FULL_RATE)
_OLDEST = 2**24  # ticks
_LEAST_SEGMENT_GAIN = 32  # below this, a gain has too few bits
_AGE, _WAITING, _DITHER = range(3)
_GOLDEN = 20251  # 0.618 of ONE


class TwinState(NamedTuple):
    counters: Array  # the ticks that are pooled, those that wait to be, and the dither
    current: Array
    voltage: Array
    fired: Array
    tally: Array
    rates: Array
    logits: Array
    smoothed: Array  # each class's probability, and then the novelty

    @classmethod
    def new(cls, network: IntegerNetwork) -> "TwinState":
        neurons, classes = len(network.layers.bias), len(network.readout.bias)
        pooled = network.pools.leaks.shape
        shapes = [3, neurons, neurons, neurons, pooled[1], pooled, classes, classes + 1]
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))  # type: ignore[arg-type]


@kernel
def _run_layers(layers: Layers, spikes: Array, state: TwinState) -> None:
    first, at = 0, 0
    for layer in range(len(layers.sizes) - 1):
        inputs, width = layers.sizes[layer], layers.sizes[layer + 1]
        for n in range(first, first + width):
            total = 0
            for i in range(inputs):
                active = state.fired[first - inputs + i] if layer else spikes[i]
                total += active * layers.weights[at + i * width + n - first]
            kept = layers.alpha[n] * state.current[n] >> 15
            state.current[n] = saturated(kept + layers.gain[n] * total + layers.bias[n])
            reset = state.fired[n] * (THRESHOLD // 2)
            state.voltage[n] = (state.voltage[n] >> 1) + state.current[n] - reset
            state.fired[n] = state.voltage[n] > THRESHOLD
        first += width
        at += inputs * width


@kernel
def _pool(pools: Pools, state: TwinState, segment: bool) -> int:
    """Take in the ticks that wait. Returns their weight in a plain mean of all the ticks."""
    waiting, rates = state.counters[_WAITING], state.rates
    state.counters[_AGE] = min(state.counters[_AGE] + waiting, _OLDEST)
    state.counters[_WAITING] = 0
    young, per_spike = waiting * ONE // state.counters[_AGE], FULL_RATE // waiting
    dither = state.counters[_DITHER] = (state.counters[_DITHER] + _GOLDEN) % ONE
    g = max(young, _LEAST_SEGMENT_GAIN if segment else pools.leaks[0, 0])
    k = ONE - g
    kg, kk = k * g >> 15, k * k >> 15
    kgg, kkg, kkk = kg * g >> 15, kk * g >> 14, kk * k >> 15
    for n in range(len(state.tally)):
        new = state.tally[n] * per_spike
        state.tally[n] = 0
        if len(rates) == 3 and (segment or pools.ordered):
            early, middle, late = rates[0, n], rates[1, n], rates[2, n]
            rates[0, n] = (
                k * early + kg * middle + kgg * late + (g - kg - kgg) * new + dither
            ) >> 15
            rates[1, n] = (kk * middle + kkg * late + (ONE - kk - kkg) * new + dither) >> 15
            rates[2, n] = (kkk * late + (ONE - kkk) * new + dither) >> 15
            continue
        for pool in range(len(rates)):
            gain = g if segment else max(young, pools.leaks[pool, n])
            rates[pool, n] += ((new - rates[pool, n]) * gain + dither) >> 15
    return int(young)


@kernel
def _root(rate: int) -> int:
    shift = 0
    while rate < 4096 and shift < 6:
        rate, shift = rate * 16, shift + 2
    low, high = ROOTS[rate >> 10], ROOTS[(rate >> 10) + 1]
    return int(low + ((high - low) * (rate & 1023) >> 10) >> shift)


@kernel
def _read_out(readout: Readout, roots: int, state: TwinState) -> None:
    logits, rates = state.logits, state.rates
    for k in range(len(logits)):
        logits[k] = 0
    for pool in range(len(rates)):
        for n in range(rates.shape[1]):
            value = _root(rates[pool, n]) if n < roots else rates[pool, n]
            feature = value * readout.scale[pool, n] >> readout.shift
            for k in range(len(logits)):
                logits[k] += readout.weights[pool, n, k] * feature
    for k in range(len(logits)):
        logits[k] = (logits[k] * readout.gain[k] >> GAIN_BITS) + readout.bias[k]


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
    return int((_root(rates[line]) - 257 * novelty.means[line, best]) * novelty.scale[line] >> 12)


@kernel
def _strangeness(novelty: Novelty, state: TwinState, best: int) -> int:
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
def _odds(below_best: int) -> int:
    """2^-x, with a parabola for the fraction."""
    whole, part = below_best >> LOGIT_BITS, below_best & 255
    return (ONE - (part * (22007 - (part * 5623 >> 8)) >> 8)) >> whole if whole < 16 else 0


@kernel
def decide(network: IntegerNetwork, state: TwinState, gain: int) -> None:
    _read_out(network.readout, network.pools.roots, state)
    logits, smoothed = state.logits, state.smoothed
    best, total = 0, 0
    for k in range(len(logits)):
        best = k if logits[k] > logits[best] else best
    for logit in logits:
        total += _odds(logits[best] - logit)
    for k in range(len(logits)):
        smoothed[k] += (_odds(logits[best] - logits[k]) * ONE // total - smoothed[k]) * gain >> 15
    smoothed[-1] += (_strangeness(network.novelty, state, best) - smoothed[-1]) * gain >> 15


@kernel
def run_twin(
    network: IntegerNetwork, state: TwinState, spikes: Array, segment: bool, ends: bool, out: Array
) -> None:
    """Write each tick's smoothed probabilities. A segment's are left in the state at its end."""
    pools, counters, outputs = network.pools, state.counters, len(state.tally) - network.pools.roots
    for t in range(len(spikes)):
        _run_layers(network.layers, spikes[t], state)
        for n in range(pools.roots):
            state.tally[n] += spikes[t, n]
        for n in range(outputs):
            state.tally[pools.roots + n] += state.fired[len(state.fired) - outputs + n]
        counters[_WAITING] += 1
        if counters[_WAITING] == pools.batch or counters[_AGE] == 0:
            young = _pool(pools, state, segment)
            if not segment:
                decide(network, state, max(young, network.decision.smoothing))
        for k in range(len(state.smoothed)):
            out[t, k] = state.smoothed[k]
    if ends:
        if counters[_WAITING]:
            _pool(pools, state, segment)
        decide(network, state, ONE)
