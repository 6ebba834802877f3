"""Layers of leaky integrate-and-fire neurons behind first-order synapse filters.

A stack of layers lives in one flat parameter array and one state array, because each array
that crosses from Python into a kernel costs as much as a small layer's tick.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import TINY, Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel

LEAK = f32(0.5)  # lambda
RESET = f32(0.5)  # zeta

# Rows of the state; its columns are the neurons of all layers, in order.
THRESHOLD, CURRENT, VOLTAGE, SPIKE, DRIVE, ACTIVE = range(6)


class Layer(NamedTuple):
    weights: Array  # [input, neuron]
    bias: Array
    filters: Array  # alpha and beta


@dataclass(frozen=True)
class Layers:
    """`sizes` starts with the inputs. Per layer, `params` holds W, a bias row, alpha and beta."""

    sizes: Array
    params: Array

    def __post_init__(self) -> None:
        expect("layer sizes", self.sizes, len(self.sizes), dtype=np.int64)
        if len(self.sizes) < 2 or self.sizes.min() < 0 or self.sizes.max() > limits.NEURONS:
            raise SpikeError(f"layer sizes {self.sizes.tolist()} are impossible")
        expect("layer parameters", self.params, parameter_count(self.sizes.tolist()))

    @classmethod
    def zeros(cls, sizes: Sequence[int]) -> "Layers":
        limits.require("synapses", parameter_count(sizes), limits.SYNAPSES)
        return cls(np.array(sizes, np.int64), np.zeros(parameter_count(sizes), f32))

    @classmethod
    def of(cls, layers: Sequence[Layer]) -> "Layers":
        sizes = [len(layers[0].weights), *(len(layer.bias) for layer in layers)]
        for layer, shape in zip(layers, pairwise(sizes), strict=True):
            expect("layer weights", layer.weights, *shape)
            expect("layer bias", layer.bias, shape[1])
            expect("layer filter", layer.filters, 2)
        params = np.concatenate([array.ravel() for layer in layers for array in layer])
        return cls(np.array(sizes, np.int64), params)

    @classmethod
    def random(
        cls, sizes: Sequence[int], rng: np.random.Generator, gain: float, alpha: float, beta: float
    ) -> "Layers":
        layers = cls.zeros(sizes)
        for weights, _, filters in layers.views():
            weights[:] = rng.normal(0, gain / np.sqrt(len(weights)), weights.shape)
            filters[:] = alpha, beta
        return layers

    def views(self, flat: Array | None = None) -> list[Layer]:
        """Each layer's part of `params` or an array like it."""
        flat = self.params if flat is None else flat
        views, at = [], 0
        for inputs, neurons in pairwise(self.sizes.tolist()):
            end = at + (inputs + 1) * neurons
            block = flat[at:end].reshape(inputs + 1, neurons)
            views.append(Layer(block[:-1], block[-1], flat[end : end + 2]))
            at = end + 2
        return views

    def copy(self) -> "Layers":
        return Layers(self.sizes, self.params.copy())

    def new_state(self) -> Array:
        state = np.zeros((6, max(self.sizes[1:].sum(), self.sizes[0]) + 1), f32)
        state[THRESHOLD] = 1
        return state


def parameter_count(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * neurons + 2 for inputs, neurons in pairwise(sizes))


@kernel
def add_active_rows(inputs: Array, weights: Array, active: Array, drive: Array) -> None:
    """drive += W^T U, touching only the rows of inputs that fired."""
    count = np.uint64(0)
    for i in range(len(inputs)):  # no branch here: spikes are too random to predict
        active[count] = i
        count += np.uint64(inputs[i] != 0)
    width = len(drive)
    for k in range(count):
        i = active[k]
        value = f32(inputs[i])
        row = np.uint64(i * width)
        for j in range(width):
            drive[j] += value * weights[row + np.uint64(j)]


@kernel
def layer_tick(inputs: Array, params: Array, state: Array, first: int, width: int) -> None:
    """
    I[t] = alpha I[t-1] + beta (W U[t] + b)       the same as W F[t], with one alpha per layer
    V[t] = lambda V[t-1] + I[t] - zeta Vth O[t-1]
    O[t] = V[t] > Vth
    """
    last, synapses = first + width, len(inputs) * width
    alpha, beta = params[synapses + width], params[synapses + width + 1]
    drive, bias = state[DRIVE][first:last], params[synapses:]
    for j in range(width):
        drive[j] = bias[j] + TINY
    add_active_rows(inputs, params, state[ACTIVE].view(np.uint32), drive)
    current, voltage = state[CURRENT][first:last], state[VOLTAGE][first:last]
    spike, threshold = state[SPIKE][first:last], state[THRESHOLD][first:last]
    for j in range(width):
        current[j] = alpha * current[j] + beta * drive[j]
        voltage[j] = LEAK * voltage[j] + current[j] - RESET * threshold[j] * spike[j]
        spike[j] = voltage[j] > threshold[j]


@kernel
def stack_tick(inputs: Array, sizes: Array, params: Array, state: Array) -> None:
    """One tick through every layer."""
    layer_tick(inputs[: sizes[0]], params, state, 0, sizes[1])
    first, at = 0, 0
    for layer in range(1, len(sizes) - 1):
        at += (sizes[layer - 1] + 1) * sizes[layer] + 2
        below = state[SPIKE][first : first + sizes[layer]]
        first += sizes[layer]
        layer_tick(below, params[at:], state, first, sizes[layer + 1])


@kernel
def outputs(sizes: Array) -> tuple[int, int]:
    """The last layer's columns in the state."""
    first = 0
    for layer in range(1, len(sizes) - 1):
        first += sizes[layer]
    return first, first + sizes[-1]


@kernel
def run_stack(inputs: Array, sizes: Array, params: Array, state: Array, out: Array) -> None:
    first, stop = outputs(sizes)
    spikes = state[SPIKE][first:stop]
    for t in range(len(inputs)):
        stack_tick(inputs[t], sizes, params, state)
        for j in range(len(spikes)):
            out[t, j] = spikes[j]


@kernel
def pool_gain(age: int, leak: np.float32) -> np.float32:
    """The weight of a new tick: a plain mean while young, then a leaky one."""
    return max(f32(1) / f32(age + 1), leak)
