"""The default network, as named parts.

encoder spikes -+-> pooling -+-> readout -+-> logits
                |            +-> novelty  |
                |            +-> ranges   |
                +-> hidden layer -> head -+
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.settings import LabelSettings
from spike_core.network.head import Head
from spike_core.network.hidden import HiddenLayer
from spike_core.network.network import Network, State
from spike_core.network.novelty import Novelty
from spike_core.network.pooled_kernel import new_rates, pack, run_pooled
from spike_core.network.pooling import Pooling, pool_block
from spike_core.network.ranges import Ranges, excess
from spike_core.network.readout import Readout


@dataclass(frozen=True)
class PooledNetwork(Network):
    pooling: Pooling
    readout: Readout
    novelty: Novelty
    hidden: HiddenLayer
    head: Head
    ranges: Ranges
    false_alarms_per_hour: float = LabelSettings.false_alarms_per_hour

    def __post_init__(self) -> None:
        self.pooling.check()
        lines, classes = self.shape
        if self.hidden.inputs > lines:
            raise SpikeError("the hidden layer reads more lines than the encoder has")
        self.readout.check(self.rates, classes)
        self.novelty.check(self.rates, classes)
        self.ranges.check(self.rates)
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

    def allowing(self, false_alarms_per_hour: float) -> "PooledNetwork":
        same = false_alarms_per_hour == self.false_alarms_per_hour
        return self if same else replace(self, false_alarms_per_hour=false_alarms_per_hour)

    def excess_by_line(self, rates: Array, spikes: Array, age: int) -> Array:
        """Each line's part in the square of the excess, once `rates` have pooled these spikes."""
        rates, squares = rates.copy(), np.empty(self.rates, np.float32)
        pool_block(self.pooling, spikes, age, False, rates)
        excess(*self.ranges[:2], self.pooling.leaks, rates, age + len(spikes), squares)
        return np.asarray(squares.reshape(self.pooling.pools, -1).sum(axis=0))

    def describe(self) -> str:
        return f"pooled readout of {self.rates} rates and {self.hidden.neurons} LIF neurons"

    def operations(self, spikes: Array) -> float:
        read = np.count_nonzero(spikes[:, : self.hidden.inputs])
        events = np.count_nonzero(spikes) + read * self.hidden.neurons
        return float(events / len(spikes) + self.readout.weights.size + self.head.weights.size)

    @cached_property
    def _packed(self) -> tuple[Array, Array]:
        parts = self.pooling, self.readout, self.hidden, self.head, self.novelty, self.ranges
        table = pack(*parts, self.ranges.level(self.false_alarms_per_hour))
        return table, self.hidden.params
