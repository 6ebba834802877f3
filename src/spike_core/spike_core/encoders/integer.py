"""An encoder as `spike export` writes it for a microcontroller: the same spikes, bit for bit."""

from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import Array
from spike_core.encoders.encoder import Encoder
from spike_core.encoders.integer_inputs import Inputs
from spike_core.encoders.integer_lif import IntegerLif
from spike_core.encoders.integer_resonators import IntegerResonators
from spike_core.encoders.slots import Slots

FIXED = "an exported encoder's hardware settings are fixed: set them in `spike export`"

# Rows of the state. Row 0 would scale the thresholds, and the last four are the neurons' own.
_AGE, _TALLY, _HELD, _NEURONS = range(1, 5)


@dataclass(frozen=True)
class IntegerEncoder(Encoder):
    """It scales its own input, so `run` takes samples in the model's units."""

    inputs: Inputs
    neurons: IntegerResonators | IntegerLif
    skip: bool  # a line per channel follows the neurons'
    slots: Slots | None = None  # with these, the spikes are those behind the link

    def __post_init__(self) -> None:
        channels = self.shape[0]
        self.inputs.check(channels)
        self.neurons.check(channels)
        if self.slots:
            self.slots.check(self.lines)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.inputs.units), len(self.neurons[0])

    @property
    def lines(self) -> int:
        channels, neurons = self.shape
        return neurons + self.skip * channels

    def content(self) -> tuple[str, list[Array]]:
        numbers = [*self.inputs, *self.neurons, *(self.slots or ())]
        return "integer", [np.asarray(number) for number in numbers]

    def main_channels(self) -> Array:
        if isinstance(self.neurons, IntegerLif):
            return super().main_channels()
        return np.asarray(np.abs(self.neurons.mix).argmax(axis=1))

    def new_state(self) -> Array:
        return np.zeros((_NEURONS + 4, sum(self.shape)), np.int64)

    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        inputs, age = self.inputs.scaled(self.inputs.counts(ticks)), int(state[_AGE, 0])
        self.neurons.run(inputs, age, state[_NEURONS:], spikes)
        if self.skip:
            spikes[:, self.shape[1] :] = inputs > 0
        if self.slots:
            self.slots.carry(spikes, age, state[_TALLY], state[_HELD])
        state[_AGE, 0] += len(ticks)
