"""The paper's population encoder: one LIF layer, fully connected to the channels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from spike_core.base.arrays import Array, expect
from spike_core.base.errors import SpikeError
from spike_core.base.settings import EncoderSettings
from spike_core.encoders.encoder import Calibration, Encoder
from spike_core.neurons.lif import Layers, run_stack
from spike_core.neurons.rmsprop import new_moments, update_layers
from spike_core.neurons.solsa import Traces, given_signal


@dataclass(frozen=True)
class Population(Encoder):
    layers: Layers
    moments: Array

    def __post_init__(self) -> None:
        if len(self.layers.sizes) != 2:
            raise SpikeError("a population encoder has one layer")
        expect("encoder moments", self.moments, len(self.layers.params) + 1)

    @classmethod
    def build(
        cls, settings: EncoderSettings, calibration: Calibration, rng: np.random.Generator
    ) -> "Population":
        sizes = calibration.channels, settings.neurons or 4 * calibration.channels
        layers = Layers.random(sizes, rng, 1.0, rng.uniform(0.1, 0.9), rng.uniform(0.5, 1))
        return cls(layers, new_moments(layers.params))

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.layers.sizes[0]), int(self.layers.sizes[1])

    def content(self) -> tuple[str, list[Array]]:
        return "population", list(self.layers.views()[0])

    def new_state(self) -> Array:
        return self.layers.new_state()

    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        run_stack(ticks, self.layers.sizes, self.layers.params, state, spikes)

    def with_weights(self, change: Callable[[Array], Array]) -> "Population":
        layers = self.layers.copy()
        weights = layers.views()[0][0]
        weights[:] = change(weights)
        return replace(self, layers=layers)

    def adapted(self, ticks: Array, signal: Array, rate: float) -> "Population":
        """A copy after one SOLSA update from the classifier's dE/dO[tick, neuron]."""
        layers, moments = self.layers.copy(), self.moments.copy()
        traces = Traces(layers)
        given_signal(ticks[: len(signal)], signal, *traces.arrays)
        update_layers(layers.sizes, layers.params, traces.gradient, moments, rate, True)
        return Population(layers, moments)
