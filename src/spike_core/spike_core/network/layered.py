"""The paper's network: LIF layers whose output neurons vote with their spikes."""

from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import TINY, Array, f32
from spike_core.base.jit import kernel
from spike_core.network.network import Network, State
from spike_core.neurons.lif import SPIKE, Layers, outputs, pool_gain, run_stack, stack_tick


@kernel
def run_layered(
    spikes: Array,
    sizes: Array,
    params: Array,
    neurons: Array,
    rates: Array,
    age: int,
    leak: float,
    sharpness: float,
    out: Array,
) -> None:
    """logit_k = sharpness * (mean rate of output neuron k)"""
    first, stop = outputs(sizes)
    votes = neurons[SPIKE][first:stop]
    for t in range(len(spikes)):
        stack_tick(spikes[t], sizes, params, neurons)
        gain = pool_gain(age + t, f32(leak))
        for k in range(len(votes)):
            rates[k] += gain * (votes[k] + TINY - rates[k])
            out[t, k] = sharpness * rates[k]
        out[t, len(votes)] = 0


@dataclass(frozen=True)
class LayeredNetwork(Network):
    layers: Layers
    leak: float  # of the output rates in a stream
    sharpness: float

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.layers.sizes[0]), int(self.layers.sizes[-1])

    def new_state(self) -> State:
        return State(self.layers.new_state(), np.zeros(self.shape[1], f32))

    def run(self, spikes: Array, state: State, age: int, segment: bool, out: Array) -> None:
        layers, leak = self.layers, 0.0 if segment else self.leak
        run_layered(spikes, layers.sizes, layers.params, *state, age, leak, self.sharpness, out)

    def describe(self) -> str:
        return f"LIF layers {'-'.join(map(str, self.layers.sizes))}, per-step loss"

    def operations(self, spikes: Array) -> float:
        sizes, state = self.layers.sizes, self.layers.new_state()
        fan_out = np.repeat(sizes[2:], sizes[1:-1])
        total, votes = np.count_nonzero(spikes) * sizes[1], np.empty((1, sizes[-1]), np.uint8)
        for t in range(len(spikes)):
            run_stack(spikes[t : t + 1], sizes, self.layers.params, state, votes)
            total += state[SPIKE, : len(fan_out)] @ fan_out
        return float(total / len(spikes))
