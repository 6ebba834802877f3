"""SOLSA with the pooled loss: the hidden layer learns what the direct path gets wrong."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.learning.calibration import softmax
from spike_core.learning.examples import Window
from spike_core.network.pooled import PooledNetwork
from spike_core.neurons import solsa
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import descend, new_moments

_INPUTS = 512  # the encoder's neurons are random, so the first are as good as any
_RESTING_DRIVE = 0.6  # at the mean input, which makes a neuron fire about every other tick
_LABEL_SMOOTHING = 0.05
# A correction fitted to few mistakes is too sure of itself, so it runs at half its learned size.
_LEARNED_SIZE = 2.0
_WEIGHT_RATE, _HEAD_RATE = 10.0, 40.0  # times the learning rate
_USUAL_GAIN = 0.02


class Practice(NamedTuple):
    """What the hidden path's learning carries from one example to the next."""

    layer_moments: Array
    head_moments: Array  # a row for each class
    examples: int

    @classmethod
    def none(cls, layers: Layers) -> "Practice":
        return cls(new_moments(layers.params), np.zeros((0, layers.sizes[1] + 1), f32), 0)

    def check(self, layers: Layers, classes: int) -> None:
        expect("moments", self.layer_moments, len(layers.params) + 1)
        expect("head moments", self.head_moments, classes, layers.sizes[1] + 1)


def random_layer(inputs: int, hidden: int, rng: np.random.Generator) -> Layers:
    return Layers.random((min(inputs, _INPUTS), hidden), rng, 3.0, 0.8, 0.2)


class HiddenTrainer:
    """Works on its own copy of the network's hidden path, centred on the readout's mean input."""

    def __init__(self, network: PooledNetwork, practice: Practice) -> None:
        self._network = network
        self._layers = network.layers.copy()
        self._layer = self._layers.views()[0]
        self._head_weights = network.head.weights.copy()
        self._usual_rates = network.head.usual_rates.copy()
        self._layer_moments = practice.layer_moments.copy()
        self._head_moments = practice.head_moments.copy()
        self._examples = practice.examples
        self._centre = np.square(network.readout.scaling.mean[: len(self._layer.weights)])
        self._recentre()

    def learn(self, window: Window, direct_logits: Array, label: int, rate: float) -> None:
        traces, rates = self._run(window)
        self._examples += 1
        self._usual_rates += max(_USUAL_GAIN, 1 / self._examples) * (rates - self._usual_rates)
        excess = rates - self._usual_rates
        error = softmax(direct_logits + _LEARNED_SIZE * self._head_weights @ excess).astype(f32)
        error -= _LABEL_SMOOTHING / len(error)
        error[label] -= 1 - _LABEL_SMOOTHING

        gradient = self._layers.views(traces.gradient)[0]
        gradient.weights[:] *= error @ self._head_weights
        gradient.filters[:] = 0
        descend(self._layers.params, traces.gradient, self._layer_moments, _WEIGHT_RATE * rate)
        for k, share in enumerate(error):
            descend(self._head_weights[k], share * excess, self._head_moments[k], _HEAD_RATE * rate)
        self._recentre()

    def finish(self) -> tuple[PooledNetwork, Practice]:
        head = self._network.head._replace(
            weights=self._head_weights, usual_rates=self._usual_rates
        )
        network = replace(self._network, layers=self._layers, head=head)
        return network, Practice(self._layer_moments, self._head_moments, self._examples)

    def _run(self, window: Window) -> tuple[solsa.Traces, Array]:
        traces, rates = solsa.Traces(self._layers), np.zeros_like(self._usual_rates)
        traces.neurons[solsa.CENTRE, : len(self._centre)] = self._centre
        leak = f32(0 if window.segment else self._network.head.leak)
        spikes = window.raster.read(window.start, window.stop)
        solsa.pooled_rates(spikes, leak, rates, *traces.arrays)
        return traces, rates

    def _recentre(self) -> None:
        self._layer.bias[:] = _RESTING_DRIVE - self._centre @ self._layer.weights
