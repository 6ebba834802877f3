"""The paper's network, trained by backpropagation through time in place of SOLSA."""

import numpy as np

from spike_core.base.arrays import TINY, Array, f32
from spike_core.base.jit import kernel
from spike_core.learning.epochs import EpochTrainer
from spike_core.learning.sequence import Outcome
from spike_core.neurons.centring import update_centred
from spike_core.neurons.lif import CURRENT, DRIVE, LEAK, RESET, SPIKE, VOLTAGE, Layers, stack_tick
from spike_core.neurons.solsa import surrogate


class BpttTrainer(EpochTrainer):
    """The same as SOLSA's training but for the gradient, which needs the whole sequence."""

    def learn(
        self, spikes: Array, label: int, rate: float, sizes: Array | None, feedback: Array | None
    ) -> Outcome:
        gradient, outcome = unrolled_gradient(self.layers, spikes, label, self.centres)
        filters = self.settings.learn_filters
        update_centred(self.layers, gradient, self.moments, self.centres, rate, filters)
        return outcome


def unrolled_gradient(
    layers: Layers, spikes: Array, label: int, centres: Array
) -> tuple[Array, Outcome]:
    """The gradient of E = sum over t of |O[t] - onehot(label)|^2 / 2, taken about `centres`."""
    state = layers.new_state()
    history = np.empty((len(spikes), *state.shape), f32)
    record(spikes, layers.sizes, layers.params, state, history)
    histories = np.split(history, np.cumsum(layers.sizes[1:]), axis=2)[:-1]
    *inputs, outputs = spikes.astype(f32), *(own[:, SPIKE] for own in histories)
    layer_centres = np.split(centres, np.cumsum(layers.sizes[:-2]))

    gradient = np.zeros_like(layers.params)
    views, gradients = layers.views(), layers.views(gradient)
    by_spike = outputs - (np.arange(layers.sizes[-1]) == label)
    for depth in reversed(range(len(views))):
        own, (alpha, beta) = histories[depth], views[depth].filters
        by_current = np.empty_like(by_spike)
        by_voltage = np.zeros(by_spike.shape[1], f32)
        run_back(by_spike, np.ascontiguousarray(own[:, VOLTAGE]), alpha, by_voltage, by_current)
        gradients[depth].weights[:] = beta * (inputs[depth] - layer_centres[depth]).T @ by_current
        by_alpha = np.vdot(by_current[1:], own[:-1, CURRENT])
        by_beta = np.vdot(by_current, own[:, DRIVE])
        gradients[depth].filters[:] = by_alpha, by_beta
        by_spike = beta * by_current @ views[depth].weights.T
    input_rates = np.concatenate([below.mean(axis=0) for below in inputs])
    return gradient, Outcome(outputs.mean(axis=0), input_rates, updates=1)


@kernel
def record(spikes: Array, sizes: Array, params: Array, state: Array, history: Array) -> None:
    """Run the layers, and keep their state at every tick."""
    for t in range(len(spikes)):
        stack_tick(spikes[t], sizes, params, state)
        for row in (CURRENT, VOLTAGE, SPIKE, DRIVE):
            for j in range(state.shape[1]):
                history[t, row, j] = state[row, j]


@kernel
def run_back(
    by_spike: Array, voltage: Array, alpha: np.float32, by_voltage: Array, by_current: Array
) -> None:
    """
    dE/dV[t] = slope[t] (dE/dO[t] - zeta dE/dV[t+1]) + lambda dE/dV[t+1]
    dE/dI[t] = dE/dV[t] + alpha dE/dI[t+1]
    """
    last = len(voltage) - 1
    for t in range(last, -1, -1):
        for j in range(len(by_voltage)):
            slope, later = surrogate(voltage[t, j] - f32(1)), by_voltage[j]
            by_voltage[j] = slope * (by_spike[t, j] - RESET * later) + LEAK * later + TINY
            by_current[t, j] = by_voltage[j] + (alpha * by_current[t + 1, j] if t < last else 0)
