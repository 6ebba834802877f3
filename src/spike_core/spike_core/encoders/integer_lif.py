"""The paper's reservoir and population neurons in integers. The twin of lif.c."""

from typing import NamedTuple

from spike_core.base.arrays import Array, expect_integers
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel

THRESHOLD = 2**16
WEIGHT_BITS = 14  # of the sum, beyond those of the current
MOST_CURRENT = 2**28
_CURRENT, _VOLTAGE, _SPIKE, _BEFORE = range(4)  # rows of the state


class IntegerLif(NamedTuple):
    """
    I[t] = Win x[t] + Wx I[t-1] + B
    V[t] = V[t-1] / 2 + I[t] - O[t-1] / 2,  O[t] = V[t] > 1

    In a reservoir every current feeds every other, and V keeps nothing of V[t-1]. In a
    population each current feeds only itself, which is the synapse filter.
    """

    incoming: Array  # [neuron, channel]
    recurrent: Array  # [to, from] in a reservoir, and [neuron, 1] in a population
    bias: Array
    reservoir: bool

    def check(self, channels: int) -> None:
        neurons = len(self.bias)
        expect_integers("input weights", self.incoming, 2**31 - 1, neurons, channels)
        sources = neurons if self.reservoir else 1
        expect_integers("recurrent weights", self.recurrent, 2**15 - 1, neurons, sources)
        expect_integers("bias", self.bias, MOST_CURRENT, neurons)
        if not neurons:
            raise SpikeError("the encoder has no neurons")

    def run(self, inputs: Array, age: int, state: Array, spikes: Array) -> None:
        _run(self, inputs, state, spikes)


@kernel
def saturated(current: int) -> int:
    return min(max(current, -MOST_CURRENT), MOST_CURRENT)


@kernel
def _run(layer: IntegerLif, inputs: Array, state: Array, spikes: Array) -> None:
    current, voltage, spike = state[_CURRENT], state[_VOLTAGE], state[_SPIKE]
    before, neurons = state[_BEFORE], len(layer.bias)
    for t in range(len(inputs)):
        for n in range(neurons):
            before[n] = current[n]
        for n in range(neurons):
            total = 0
            for c in range(inputs.shape[1]):
                total += layer.incoming[n, c] * inputs[t, c]
            for source in range(layer.recurrent.shape[1]):
                total += layer.recurrent[n, source] * before[source if layer.reservoir else n]
            current[n] = saturated((total >> WEIGHT_BITS) + layer.bias[n])
            kept = 0 if layer.reservoir else voltage[n] >> 1
            voltage[n] = kept + current[n] - spike[n] * (THRESHOLD // 2)
            spike[n] = voltage[n] > THRESHOLD
            spikes[t, n] = spike[n]
