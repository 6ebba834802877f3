"""The default network: a readout of pooled spikes, from the encoder and from a LIF layer.

encoder spikes -+-> pool ------------> direct weights -+-> logits
                +-> LIF layer -> pool -> head weights -+
"""

import math
from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import TINY, Array, aligned, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.network.network import Network, State
from spike_core.neurons.lif import SPIKE, Layers, pool_gain, stack_tick

# Rows of `lines`: a number for each of the encoder's neurons.
LEAK, MEAN, SCALE = range(3)
# Rows of the rates. MEASURES holds the projections of the features, and the last distance.
POOLED, FEATURES, HIDDEN, MEASURES = range(4)
# Places in `constants`, which ends with a bias per class.
SHARPNESS, USUAL, TOLERANCE, HIDDEN_LEAK, BIASES = range(5)

MODES = 16  # directions in which the classes vary most, and in which distance counts less
_DISTANCE_EVERY = 16  # ticks; pooled rates move too slowly to need more


@kernel
def pool(spikes: Array, leaks: Array, age: int, segment: bool, rates: Array) -> None:
    """r += g (O - r): the mean of a segment, or a leaky mean in a stream."""
    young, streaming = pool_gain(age, f32(0)), f32(not segment)
    for n in range(len(leaks)):
        rates[n] += max(young, streaming * leaks[n]) * (f32(spikes[n]) + TINY - rates[n])


@kernel
def pool_block(spikes: Array, leaks: Array, age: int, segment: bool, rates: Array) -> None:
    for t in range(len(spikes)):
        pool(spikes[t], leaks, age + t, segment, rates)


@kernel
def dot(a: Array, b: Array) -> np.float32:
    total = f32(0)
    for n in range(min(len(a), len(b))):
        total += a[n] * b[n]
    return total


@kernel
def distance(features: Array, readout: Array, classes: int, projections: Array) -> np.float32:
    """
    d = min_k |z - m_k|^2 - sum_r (u_r . (z - m_k))^2: Mahalanobis, with a low-rank covariance.

    After the weights, `readout` holds the means m_k, the modes u_r, and a row per class of
    its u_r . m_k followed by |m_k|^2.
    """
    for r in range(MODES):
        projections[r] = dot(readout[2 * classes + r], features)
    size, nearest = dot(features, features), f32(np.inf)
    for k in range(classes):
        known = readout[2 * classes + MODES + k]
        square = size - f32(2) * dot(readout[classes + k], features) + known[MODES]
        for r in range(MODES):
            square -= (projections[r] - known[r]) ** 2
        nearest = min(nearest, square)
    return max(nearest, f32(1e-6))


@kernel
def strangeness(square_distance: float, best_score: float) -> float:
    """High for input that is far from every class and convinces the readout of none."""
    return math.log(square_distance) - 2 * min(best_score, 1.0)


@kernel
def run_pooled(
    spikes: Array,
    lines: Array,
    readout: Array,
    constants: Array,
    sizes: Array,
    params: Array,
    head: Array,
    neurons: Array,
    rates: Array,
    age: int,
    segment: bool,
    out: Array,
) -> None:
    """
    z = (sqrt(r) - mean) scale
    logit_k = sharpness (w_k . z + b_k) + head_k . (h - usual h)
    """
    classes, width = len(head) - 1, lines.shape[1]
    pooled, features, hidden = rates[POOLED], rates[FEATURES], rates[HIDDEN]
    mean, scale, measures = lines[MEAN], lines[SCALE], rates[MEASURES]
    for t in range(len(spikes)):
        pool(spikes[t], lines[LEAK], age + t, segment, pooled)
        stack_tick(spikes[t], sizes, params, neurons)
        gain = pool_gain(age + t, f32(0) if segment else constants[HIDDEN_LEAK])
        for j in range(head.shape[1]):
            hidden[j] += gain * (neurons[SPIKE, j] - head[classes, j] + TINY - hidden[j])
        if classes == 0 or (segment and t < len(spikes) - 1):
            continue
        for n in range(width):
            features[n] = (f32(math.sqrt(pooled[n])) - mean[n]) * scale[n]
        best = -np.inf
        for k in range(classes):
            score = dot(readout[k], features) + constants[BIASES + k]
            out[t, k] = constants[SHARPNESS] * score + dot(head[k], hidden)
            best = max(best, score)
        if segment or (age + t) % _DISTANCE_EVERY == 0 or measures[MODES] == 0:
            measures[MODES] = distance(features, readout, classes, measures)
        strange = strangeness(measures[MODES], best)
        out[t, classes] = max(0.0, (strange - constants[USUAL]) / constants[TOLERANCE])


@dataclass(frozen=True)
class PooledNetwork(Network):
    lines: Array  # [row, encoder neuron]
    readout: Array  # see `distance`; padded with zeros to at least MODES + 1 columns
    constants: Array
    layers: Layers  # reads the first of the encoder's neurons
    head: Array  # [class, hidden neuron], then the hidden neurons' usual rates

    def __post_init__(self) -> None:
        inputs, classes = self.shape
        expect("pooling", self.lines, 3, inputs)
        expect("readout", self.readout, 3 * classes + MODES, max(inputs, MODES + 1))
        expect("readout constants", self.constants, BIASES + classes)
        expect("hidden readout", self.head, classes + 1, self.layers.sizes[-1])
        if len(self.layers.sizes) != 2 or self.layers.sizes[0] > inputs:
            raise SpikeError("the pooled loss takes one hidden layer, no wider than its input")

    @property
    def shape(self) -> tuple[int, int]:
        return self.lines.shape[1], len(self.head) - 1

    def new_state(self) -> State:
        width = max(self.readout.shape[1], self.head.shape[1])
        return State(self.layers.new_state(), aligned(np.zeros((4, -(-width // 16) * 16), f32)))

    def run(self, spikes: Array, state: State, age: int, segment: bool, out: Array) -> None:
        layers = self.layers
        run_pooled(
            spikes, self.lines, self.readout, self.constants, layers.sizes, layers.params,
            self.head, state[0], state[1], age, segment, out,
        )  # fmt: skip

    def describe(self) -> str:
        return f"pooled readout of {self.shape[0]} inputs and {self.layers.sizes[1]} LIF neurons"

    def operations(self, spikes: Array) -> float:
        read, hidden = self.layers.sizes
        events = np.count_nonzero(spikes) + np.count_nonzero(spikes[:, :read]) * hidden
        inputs, classes = self.shape
        return float(events / len(spikes) + classes * (inputs + hidden))
