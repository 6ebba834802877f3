"""SOLSA with the pooled loss: one step of the hidden layer and its head.

    h_pj = sum over t of a_p[t] O_j[t]            the hidden rates, a_p being a pool's weights
    E = cross-entropy of softmax(H (h - usual h) + b) and the smoothed label
    dE/dO_j[t] = sum over p of a_p[t] dE/dh_pj    the signal that multiplies the eligibility traces

The label comes after its pattern, so the pattern is run twice, forward both times: for the error,
and then for the traces.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.learning.calibration import softmax
from spike_core.learning.hidden_plan import effort_for
from spike_core.network.hidden import HiddenLayer
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import POOLS, leaky_weights, segment_weights
from spike_core.neurons import solsa
from spike_core.neurons.lif import Layers, run_stack
from spike_core.neurons.rmsprop import descend, new_moments

_RESTING_DRIVE = -0.2  # at the mean input; a neuron that rests below its threshold is selective
_LABEL_SMOOTHING = 0.1
_LAYER_RATE, _HEAD_RATE = 30.0, 20.0  # times the learning rate
_USUAL_GAIN = 0.01
_HALF_LEARNED = 0.05  # the sum of the steps' rates at which the head has half of its share
_HEAD_SIZE = 2.0  # smoothed labels leave its logits smaller than the readout's


class Practice(NamedTuple):
    """What the hidden path's learning carries from one step to the next."""

    layer_moments: tuple[Array, ...]  # for each group
    head_moments: Array  # a row for each class: of its weights, and then its bias
    usual_rates: Array  # the head learns from the rates less these
    learned: float  # the sum of all steps' rates

    @classmethod
    def none(cls, network: PooledNetwork) -> "Practice":
        rates = len(network.head.pooling.leaks)
        moments = tuple(new_moments(group.params) for group in network.hidden.groups)
        return cls(moments, np.zeros((0, rates + 2), f32), np.zeros(rates, f32), 0.0)

    def check(self, network: PooledNetwork) -> None:
        classes, rates = network.head.weights.shape
        for moments, group in zip(self.layer_moments, network.hidden.groups, strict=True):
            expect("moments", moments, len(group.params) + 1)
        expect("head moments", self.head_moments, classes, rates + 2)
        expect("usual hidden rates", self.usual_rates, rates)


class HiddenTrainer:
    """Works on its own copy of the hidden path. `centre` is each input's mean rate."""

    def __init__(self, network: PooledNetwork, practice: Practice, centre: Array) -> None:
        self._network = network
        pairs = zip(network.hidden.groups, practice.layer_moments, strict=True)
        self._groups = [_Group(group.copy(), moments.copy(), centre) for group, moments in pairs]
        self._usual_rates = practice.usual_rates.copy()
        bias = network.head.bias + network.head.weights @ self._usual_rates
        self._head = np.column_stack([network.head.weights, bias])
        self._head_moments = practice.head_moments.copy()
        self._learned = practice.learned

    def learn(self, spikes: Array, segment: bool, label: int, rate: float) -> None:
        pools = self._pool_weights(len(spikes), segment)
        rates = (pools @ np.hstack([group.fire(spikes) for group in self._groups])).ravel()
        self._learned += rate
        gain = max(_USUAL_GAIN, rate / self._learned)
        change = f32(gain) * (rates - self._usual_rates)
        self._usual_rates += change
        self._head[:, -1] += self._head[:, :-1] @ change  # so that this alone changes no logit
        inputs = np.append(rates - self._usual_rates, f32(1))

        error = softmax(self._head @ inputs)
        error -= _LABEL_SMOOTHING / len(error)
        error[label] -= 1 - _LABEL_SMOOTHING
        by_rate = (error @ self._head[:, :-1]).reshape(len(pools), -1)
        first = 0
        for group in self._groups:
            signal = pools.T @ by_rate[:, first : first + group.width]
            group.learn(spikes, signal, _LAYER_RATE * rate)
            first += group.width
        for k, gradient in enumerate(np.outer(error, inputs)):
            descend(self._head[k], gradient, self._head_moments[k], _HEAD_RATE * rate)

    def finish(self) -> tuple[PooledNetwork, Practice]:
        weights = self._head[:, :-1].copy()
        maturity = self._learned / (self._learned + _HALF_LEARNED)
        share = effort_for(self._network.shape[0]).share * maturity
        head = self._network.head._replace(
            weights=weights,
            bias=self._head[:, -1] - weights @ self._usual_rates,
            gain=_HEAD_SIZE * share,
            readout_gain=1 - share,
        )
        hidden = HiddenLayer(tuple(group.layers for group in self._groups))
        moments = tuple(group.moments for group in self._groups)
        practice = Practice(moments, self._head_moments, self._usual_rates, self._learned)
        return replace(self._network, hidden=hidden, head=head), practice

    def _pool_weights(self, ticks: int, segment: bool) -> Array:
        """[pool, tick]. Within each of the head's pools, all neurons have one leak."""
        pooling = self._network.head.pooling
        if pooling.pools == POOLS and (segment or pooling.ordered):
            return segment_weights(ticks)
        return leaky_weights(ticks, pooling.leaks[:: pooling.lines])


class _Group:
    """Its bias follows its weights, so that the mean input always gives the resting drive."""

    def __init__(self, layers: Layers, moments: Array, centre: Array) -> None:
        self.layers, self.moments, self._centre = layers, moments, centre
        self._layer = layers.views()[0]
        self.width = len(self._layer.bias)
        self._recentre()

    def fire(self, inputs: Array) -> Array:
        spikes = np.empty((len(inputs), self.width), np.uint8)
        run_stack(inputs, self.layers.sizes, self.layers.params, self.layers.new_state(), spikes)
        return spikes

    def learn(self, inputs: Array, signal: Array, rate: float) -> None:
        traces = solsa.Traces(self.layers)
        traces.neurons[solsa.CENTRE, : len(self._centre)] = self._centre
        solsa.given_signal(inputs, signal, *traces.arrays)
        self.layers.views(traces.gradient)[0].filters[:] = 0
        descend(self.layers.params, traces.gradient, self.moments, rate)
        self._recentre()

    def _recentre(self) -> None:
        self._layer.bias[:] = _RESTING_DRIVE - self._centre @ self._layer.weights
