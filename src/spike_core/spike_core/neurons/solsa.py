"""SOLSA: gradients from eligibility traces, forward in time, with nothing unrolled."""

import math

import numpy as np

from spike_core.base.arrays import TINY, Array, aligned, f32
from spike_core.base.jit import kernel
from spike_core.neurons.lif import (
    CURRENT,
    LEAK,
    RESET,
    SPIKE,
    THRESHOLD,
    VOLTAGE,
    Layers,
    outputs,
    stack_tick,
)

SIGMA = 0.5
_PEAK = f32(1 / (SIGMA * math.sqrt(2 * math.pi)))
_WIDTH = f32(1 / (2 * SIGMA**2))

# Rows of the per-neuron traces. Their columns are the inputs, then the neurons of all layers.
FILTERED, CENTRE, SLOPE, DECAY, SIGNAL, BY_ALPHA, ALPHA_TRACE, BETA_TRACE, PREVIOUS = range(9)
FIRED = 9  # spikes so far, of whatever feeds a layer


class Traces:
    """Everything that SOLSA remembers of a sequence. Its size depends on the layers alone."""

    def __init__(self, layers: Layers) -> None:
        self.state = layers.new_state()
        self.neurons = np.zeros((FIRED + 1, layers.sizes.sum()), f32)
        self.eligibility = aligned(np.zeros_like(layers.params))
        self.gradient = aligned(self.eligibility)
        self.arrays = (
            layers.sizes,
            layers.params,
            self.state,
            self.neurons,
            self.eligibility,
            self.gradient,
        )


@kernel
def surrogate(distance: np.float32) -> np.float32:
    """dO/dV: the normal density of V - Vth."""
    return _PEAK * f32(math.exp(-min(_WIDTH * distance * distance, f32(16))))


@kernel
def advance_neurons(
    inputs: Array, filters: Array, state: Array, first: int, width: int, traces: Array, at: int
) -> None:
    """
    F[t] = alpha F[t-1] + beta (U[t] - centre)
    decay[t] = lambda - zeta Vth slope[t-1]
    dV/dalpha and dV/dbeta follow the same decay, fed by dI/dalpha and dI/dbeta = I / beta.

    The layer starts at column `first` of `state`, and its inputs at column `at` of `traces`.
    """
    alpha, beta = filters[0], filters[1]
    filtered, centre = traces[FILTERED][at:], traces[CENTRE][at:]
    fired = traces[FIRED][at:]
    for i in range(len(inputs)):
        filtered[i] = alpha * filtered[i] + beta * (f32(inputs[i]) - centre[i]) + TINY
    for i in range(len(inputs)):
        fired[i] += f32(inputs[i])
    own = at + len(inputs)
    slope, decay = traces[SLOPE][own:], traces[DECAY][own:]
    threshold, voltage = state[THRESHOLD][first:], state[VOLTAGE][first:]
    for j in range(width):
        decay[j] = LEAK - RESET * threshold[j] * slope[j]
        slope[j] = surrogate(voltage[j] - threshold[j])
    current, previous, by_alpha = (
        state[CURRENT][first:],
        traces[PREVIOUS][own:],
        traces[BY_ALPHA][own:],
    )
    alpha_trace, beta_trace = traces[ALPHA_TRACE][own:], traces[BETA_TRACE][own:]
    for j in range(width):
        by_alpha[j], previous[j] = alpha * by_alpha[j] + previous[j], current[j]
    for j in range(width):
        alpha_trace[j] = decay[j] * alpha_trace[j] + by_alpha[j]
        beta_trace[j] = decay[j] * beta_trace[j] + current[j] / beta


@kernel
def accumulate(
    traces: Array, at: int, inputs: int, width: int, keep: np.float32, trace: Array, gradient: Array
) -> None:
    """
    e_ij[t] = decay_j[t] e_ij[t-1] + F_i[t]
    gradient_ij = keep gradient_ij + signal_j[t] e_ij[t]
    """
    first = at + inputs
    filtered, decay, signal = traces[FILTERED][at:], traces[DECAY][first:], traces[SIGNAL][first:]
    for i in range(inputs):
        row, value = np.uint64(i * width), filtered[i]
        for j in range(width):
            n = row + np.uint64(j)
            eligibility = decay[j] * trace[n] + value
            trace[n] = eligibility
            gradient[n] = keep * gradient[n] + signal[j] * eligibility
    by_alpha, by_beta = traces[ALPHA_TRACE][first:], traces[BETA_TRACE][first:]
    alpha_sum, beta_sum = f32(0), f32(0)
    for j in range(width):
        alpha_sum += signal[j] * by_alpha[j]
        beta_sum += signal[j] * by_beta[j]
    end = (inputs + 1) * width
    gradient[end] = keep * gradient[end] + alpha_sum
    gradient[end + 1] = keep * gradient[end + 1] + beta_sum


@kernel
def pass_down(params: Array, signal: Array, below: Array) -> None:
    """dE/dU_i = beta sum_j W_ij mu_j, within this tick only."""
    width = len(signal)
    beta = params[(len(below) + 1) * width + 1]
    for i in range(len(below)):
        row, total = np.uint64(i * width), f32(0)
        for j in range(width):
            total += params[row + np.uint64(j)] * signal[j]
        below[i] = beta * total


@kernel
def trace_tick(inputs: Array, keep: np.float32, to_inputs: bool, arrays: tuple[Array, ...]) -> None:
    """After `stack_tick`, with dE/dO in the last layer's SIGNAL: from the top layer down."""
    sizes, params, state, traces, eligibility, gradient = arrays
    end, at = len(params), traces.shape[1]
    for layer in range(len(sizes) - 2, -1, -1):
        count, width = sizes[layer], sizes[layer + 1]
        start, at = end - (count + 1) * width - 2, at - width
        first = at - sizes[0]
        filters = params[end - 2 : end]
        if layer == 0:
            advance_neurons(inputs[:count], filters, state, first, width, traces, 0)
        else:
            below = state[SPIKE][first - count : first]
            advance_neurons(below, filters, state, first, width, traces, at - count)
        signal, slope = traces[SIGNAL][at : at + width], traces[SLOPE][at:]
        for j in range(width):
            signal[j] *= slope[j]
        accumulate(traces, at - count, count, width, keep, eligibility[start:], gradient[start:])
        if layer > 0 or to_inputs:
            pass_down(params[start:], signal, traces[SIGNAL][at - count : at])
        end = start


@kernel
def step_loss(
    inputs: Array, target: int, counts: Array, feedback: Array, *arrays: Array
) -> np.float32:
    """
    E[t] = |O[t] - onehot(target)|^2 / 2, summed into the gradient.

    Counts the output spikes, writes dE/dU to `feedback` unless that is empty, and returns the
    size of the learning signal.
    """
    sizes, params, state, traces = arrays[:4]
    signal, size = traces[SIGNAL][traces.shape[1] - sizes[-1] :], f32(0)
    first, stop = outputs(sizes)
    spikes = state[SPIKE][first:stop]
    for t in range(len(inputs)):
        stack_tick(inputs[t], sizes, params, state)
        for k in range(len(spikes)):
            counts[k] += spikes[k]
            signal[k] = spikes[k] - f32(k == target)
        trace_tick(inputs[t], f32(1), len(feedback) > 0, arrays)
        for k in range(len(spikes)):
            size += abs(signal[k])
        if len(feedback) > 0:
            for i in range(sizes[0]):
                feedback[t, i] = traces[SIGNAL, i]
    return size


@kernel
def given_signal(inputs: Array, feedback: Array, *arrays: Array) -> None:
    """Sum the gradient of layers whose dE/dO was worked out elsewhere."""
    sizes, params, state, traces = arrays[:4]
    signal = traces[SIGNAL][traces.shape[1] - sizes[-1] :]
    for t in range(len(inputs)):
        stack_tick(inputs[t], sizes, params, state)
        for j in range(len(signal)):
            signal[j] = feedback[t, j]
        trace_tick(inputs[t], f32(1), False, arrays)
