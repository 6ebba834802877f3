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
from spike_core.network.pooling import Pooling
from spike_core.network.ranges import Ranges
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
        self.ranges.check(lines, self.rates)
        self.head.check(self.hidden.neurons, classes)

    @property
    def shape(self) -> tuple[int, int]:
        return self.pooling.lines, len(self.readout.bias)

    @property
    def rates(self) -> int:
        """How many pooled rates the readout reads."""
        return len(self.pooling.leaks)

    def new_state(self) -> State:
        rates = new_rates(max(self.rates, len(self.head.pooling.leaks), self.ranges.peaks.shape[1]))
        return State(self.hidden.new_state(), rates)

    def run(self, spikes: Array, state: State, age: int, segment: bool, out: Array) -> None:
        packed, params = self._packed
        run_pooled(spikes, packed, params, state.neurons, state.rates, age, segment, out)

    def allowing(self, false_alarms_per_hour: float) -> "PooledNetwork":
        same = false_alarms_per_hour == self.false_alarms_per_hour
        return self if same else replace(self, false_alarms_per_hour=false_alarms_per_hour)

    @cached_property
    def levels(self) -> Array:
        return self.ranges.levels(self.false_alarms_per_hour)

    def excess(self, rates: Array, age: int) -> Array:
        """Of each channel. Above 1 raises an alarm."""
        return self.ranges.excess(self.pooling.leaks, rates, age, self.levels)

    def describe(self) -> str:
        return f"pooled readout of {self.rates} rates and {self.hidden.neurons} LIF neurons"

    def operations(self, spikes: Array) -> float:
        read = np.count_nonzero(spikes[:, : self.hidden.inputs])
        events = np.count_nonzero(spikes) + read * self.hidden.neurons
        return float(events / len(spikes) + self.readout.weights.size + self.head.weights.size)

    @cached_property
    def _packed(self) -> tuple[Array, Array]:
        parts = self.pooling, self.readout, self.hidden, self.head, self.novelty, self.ranges
        table = pack(*parts, self.levels)
        return table, self.hidden.params
