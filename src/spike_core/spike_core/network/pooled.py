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
from spike_core.network.hidden import HiddenLayer
from spike_core.network.network import Network, State
from spike_core.network.novelty import Novelty
from spike_core.network.pooled_kernel import new_rates, pack, run_pooled
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Readout


@dataclass(frozen=True)
class PooledNetwork(Network):
    pooling: Pooling
    readout: Readout
    novelty: Novelty
    hidden: HiddenLayer
    head: Head

    def __post_init__(self) -> None:
        self.pooling.check()
        lines, classes = self.shape
        if self.hidden.inputs > lines:
            raise SpikeError("the hidden layer reads more lines than the encoder has")
        self.readout.check(self.rates, classes)
        self.novelty.check(self.rates, classes)
        self.head.check(self.hidden.neurons, classes)

    @property
    def shape(self) -> tuple[int, int]:
        return self.pooling.lines, len(self.readout.bias)

    @property
    def rates(self) -> int:
        """How many pooled rates the readout reads."""
        return len(self.pooling.leaks)

    def new_state(self) -> State:
        rates = new_rates(self.rates, len(self.head.pooling.leaks))
        return State(self.hidden.new_state(), rates)

    def run(self, spikes: Array, state: State, age: int, segment: bool, out: Array) -> None:
        packed, params = self._packed
        run_pooled(spikes, packed, params, state.neurons, state.rates, age, segment, out)

    def describe(self) -> str:
        return f"pooled readout of {self.rates} rates and {self.hidden.neurons} LIF neurons"

    def operations(self, spikes: Array) -> float:
        read = np.count_nonzero(spikes[:, : self.hidden.inputs])
        events = np.count_nonzero(spikes) + read * self.hidden.neurons
        return float(events / len(spikes) + self.readout.weights.size + self.head.weights.size)

    @cached_property
    def _packed(self) -> tuple[Array, Array]:
        table = pack(self.pooling, self.readout, self.hidden, self.head, self.novelty)
        return table, self.hidden.params
