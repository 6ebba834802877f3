"""The default network, as named parts.

encoder spikes -+-> pooling -+-> readout -+-> logits
                |            +-> novelty  |
                +-> hidden layer -> head -+
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.network.head import Head
from spike_core.network.network import Network, State
from spike_core.network.novelty import Novelty
from spike_core.network.pooled_kernel import new_rates, pack, run_pooled
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Readout
from spike_core.neurons.lif import Layers


@dataclass(frozen=True)
class PooledNetwork(Network):
    pooling: Pooling
    readout: Readout
    novelty: Novelty
    layers: Layers  # the hidden layer, which reads the first of the encoder's lines
    head: Head

    def __post_init__(self) -> None:
        self.pooling.check()
        lines, classes = self.shape
        if len(self.layers.sizes) != 2 or self.layers.sizes[0] > lines:
            raise SpikeError("the pooled loss takes one hidden layer, no wider than its input")
        self.readout.check(self.rates, classes)
        self.novelty.check(self.rates, classes)
        self.head.check(self.layers.sizes[1], classes)

    @property
    def shape(self) -> tuple[int, int]:
        return self.pooling.lines, len(self.readout.bias)

    @property
    def rates(self) -> int:
        """How many pooled rates the readout reads."""
        return len(self.pooling.leaks)

    def new_state(self) -> State:
        return State(self.layers.new_state(), new_rates(self.rates, self.layers.sizes[1]))

    def run(self, spikes: Array, state: State, age: int, segment: bool, out: Array) -> None:
        packed, inputs, params = self._packed
        run_pooled(spikes, packed, inputs, params, state.neurons, state.rates, age, segment, out)

    def describe(self) -> str:
        return f"pooled readout of {self.rates} rates and {self.layers.sizes[1]} LIF neurons"

    def operations(self, spikes: Array) -> float:
        read, hidden = self.layers.sizes
        events = np.count_nonzero(spikes) + np.count_nonzero(spikes[:, :read]) * hidden
        return float(events / len(spikes) + self.shape[1] * (self.rates + hidden))

    @cached_property
    def _packed(self) -> tuple[Array, int, Array]:
        table = pack(self.pooling, self.readout, self.head, self.novelty)
        return table, int(self.layers.sizes[0]), self.layers.params
