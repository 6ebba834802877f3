"""The integer network's tick. The twin of layers.c and pooling.c."""

from spike_core.base.arrays import Array
from spike_core.base.jit import kernel
from spike_core.encoders.integer_lif import THRESHOLD, saturated
from spike_core.export.tables import FULL_RATE, ONE, IntegerNetwork, Layers, Pools
from spike_core.export.twin_decision import decide
from spike_core.export.twin_events import watch_events, watch_novelty
from spike_core.export.twin_state import AGE, DITHER, EVENT, LABEL_FIELDS, WAITING, TwinState
from spike_core.export.watch_tables import OLDEST

_LEAST_SEGMENT_GAIN = 32  # below this, a gain has too few bits
_GOLDEN = 20251  # 0.618 of ONE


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
    waiting, rates = state.counters[WAITING], state.rates
    state.counters[AGE] = min(state.counters[AGE] + waiting, OLDEST)
    state.counters[WAITING] = 0
    young, per_spike = waiting * ONE // state.counters[AGE], FULL_RATE // waiting
    dither = state.counters[DITHER] = (state.counters[DITHER] + _GOLDEN) % ONE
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
def run_twin(
    network: IntegerNetwork, state: TwinState, spikes: Array, segment: bool, ends: bool, out: Array
) -> None:
    """Write each tick's label, followed by its scores. A segment's are left in the state."""
    pools, counters, outputs = network.pools, state.counters, len(state.tally) - network.pools.roots
    for t in range(len(spikes)):
        _run_layers(network.layers, spikes[t], state)
        for n in range(pools.roots):
            state.tally[n] += spikes[t, n]
        for n in range(outputs):
            state.tally[pools.roots + n] += state.fired[len(state.fired) - outputs + n]
        counters[WAITING] += 1
        state.label[EVENT] = 0
        if counters[WAITING] == pools.batch or counters[AGE] == 0:
            young = _pool(pools, state, segment)
            if not segment:
                decide(network, state, young, False)
                if network.alarm.hold:
                    watch_novelty(network, state)
                elif len(network.events.precisions):
                    watch_events(network, state)
        for field in range(out.shape[1]):
            own = field < LABEL_FIELDS
            out[t, field] = state.label[field] if own else state.scores[field - LABEL_FIELDS]
    if ends:
        if counters[WAITING]:
            _pool(pools, state, segment)
        decide(network, state, ONE, True)
