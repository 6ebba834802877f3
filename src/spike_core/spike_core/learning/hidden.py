"""SOLSA with the pooled loss: the hidden layer learns what the direct path gets wrong."""

from dataclasses import replace

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.calibration import softmax
from spike_core.learning.examples import Window
from spike_core.network import pooled
from spike_core.network.pooled import PooledNetwork
from spike_core.neurons import solsa
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import descend

_INPUTS = 512  # the encoder's neurons are random, so the first are as good as any
_RESTING_DRIVE = 0.6  # at the mean input, which makes a neuron fire about every other tick
_LABEL_SMOOTHING = 0.05
# A correction fitted to few mistakes is too sure of itself, so it runs at half its learned size.
_LEARNED_SIZE = 2.0
_WEIGHT_RATE, _HEAD_RATE = 10.0, 40.0  # times the learning rate
_USUAL_GAIN = 0.02


def random_layer(inputs: int, hidden: int, rng: np.random.Generator) -> Layers:
    return Layers.random((min(inputs, _INPUTS), hidden), rng, 3.0, 0.8, 0.2)


def new_moments(layers: Layers, classes: int) -> tuple[Array, Array]:
    """For the layer's parameters, and for each class's row of the head."""
    return np.zeros(len(layers.params) + 1, f32), np.zeros((classes, layers.sizes[1] + 1), f32)


class HiddenTrainer:
    """Works on its own copy of the network's hidden path."""

    def __init__(self, network: PooledNetwork, moments: Array, head_moments: Array) -> None:
        self.network = replace(network, layers=network.layers.copy(), head=network.head.copy())
        self.moments, self.head_moments = moments.copy(), head_moments.copy()
        self._weights, self._bias, _ = self.network.layers.views()[0]
        self._centre = np.square(network.lines[pooled.MEAN, : len(self._weights)])
        self._recentre()

    def learn(self, window: Window, direct_logits: Array, label: int, rate: float) -> None:
        layers, head = self.network.layers, self.network.head
        traces, rates = solsa.Traces(layers), np.zeros(len(self._bias), f32)
        traces.neurons[solsa.CENTRE, : len(self._centre)] = self._centre
        leak = f32(0) if window.segment else self.network.constants[pooled.HIDDEN_LEAK]
        spikes = window.raster.read(window.start, window.stop)
        solsa.pooled_rates(spikes, leak, rates, *traces.arrays)

        # Adding the same step to the usual rates makes them a running mean.
        seen = max(float(self.moments[-1]) * 1000, 0.0)
        head[-1] += max(_USUAL_GAIN, 1 / (seen + 1)) * (rates - head[-1])
        rates -= head[-1]
        error = softmax(direct_logits + _LEARNED_SIZE * head[:-1] @ rates).astype(f32)
        error -= _LABEL_SMOOTHING / len(error)
        error[label] -= 1 - _LABEL_SMOOTHING

        by_weight, _, by_filter = layers.views(traces.gradient)[0]
        by_weight *= error @ head[:-1]
        by_filter[:] = 0
        descend(layers.params, traces.gradient, self.moments, _WEIGHT_RATE * rate)
        for k, share in enumerate(error):
            descend(head[k], share * rates, self.head_moments[k], _HEAD_RATE * rate)
        self._recentre()

    def _recentre(self) -> None:
        self._bias[:] = _RESTING_DRIVE - self._centre @ self._weights
