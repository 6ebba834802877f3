"""The paper's reservoir encoder, and the five reservoirs that it is compared with."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.base.settings import EncoderSettings
from spike_core.encoders.encoder import Calibration, Encoder, resting_state

INPUT_SHARE = f32(0.9)  # k
REFRACTORY = f32(0.5)  # lambda
_RANGE = 24  # C; on validation splits this beat Xavier's 6

# Rows of the state. The reservoir's last states follow, newest first.
THRESHOLD, SPIKE, DRIVE, PAST = range(4)


@kernel
def run_reservoir(
    ticks: Array,
    weights: Array,
    delays: Array,
    outputs: int,
    squash: bool,
    state: Array,
    spikes: Array,
) -> None:
    """
    X[t] = (1 - k) Wx X[t-1] + k Win U[t] + B
    O[t] = X[t] - lambda Vth O[t-1] > Vth

    `weights` stacks Win, Wx and B. With `squash`, X passes through tanh and nothing is
    refractory.
    """
    channels, neurons = ticks.shape[1], weights.shape[1]
    drive, refractory = state[DRIVE], f32(0) if squash else REFRACTORY
    for t in range(len(ticks)):
        for j in range(neurons):
            drive[j] = weights[channels + neurons, j]
        for i in range(channels + neurons):
            if i < channels:
                value = INPUT_SHARE * ticks[t, i]
            else:
                value = (f32(1) - INPUT_SHARE) * state[PAST + delays[i - channels], i - channels]
            for j in range(neurons):
                drive[j] += value * weights[i, j]
        for j in range(neurons):
            for row in range(len(state) - 1, PAST, -1):
                state[row, j] = state[row - 1, j]
            state[PAST, j] = math.tanh(drive[j]) if squash else drive[j]
            threshold = state[THRESHOLD, j]
            state[SPIKE, j] = drive[j] - refractory * threshold * state[SPIKE, j] > threshold
        for j in range(outputs):
            spikes[t, j] = state[SPIKE, neurons - outputs + j]


@dataclass(frozen=True)
class Reservoir(Encoder):
    incoming: Array  # Win, [channel, neuron]
    recurrent: Array  # Wx, [from, to]
    bias: Array
    delays: Array  # extra ticks on each neuron's connections
    outputs: int  # the last neurons, whose spikes leave the reservoir
    squash: bool

    def __post_init__(self) -> None:
        neurons = len(self.bias)
        expect("reservoir input weights", self.incoming, len(self.incoming), neurons)
        expect("reservoir weights", self.recurrent, neurons, neurons)
        expect("reservoir bias", self.bias, neurons)
        expect("reservoir delays", self.delays, neurons, dtype=np.int64)
        if self.delays.min() < 0 or self.delays.max() > 4 or not 0 <= self.outputs <= neurons:
            raise SpikeError("reservoir delays or outputs are out of range")

    @classmethod
    def build(
        cls, settings: EncoderSettings, calibration: Calibration, rng: np.random.Generator
    ) -> "Reservoir":
        channels, topology = calibration.channels, settings.topology
        outputs = channels * (4 if topology == "simple" else 5)
        neurons = outputs * (3 if topology == "hierarchical" else 1)
        limits.require("synapses", neurons * (neurons + channels), limits.SYNAPSES)
        incoming = _uniform(channels, outputs, (channels, neurons), rng)
        incoming[:, outputs:] = 0
        recurrent = _uniform(outputs, outputs, (neurons, neurons), rng)
        recurrent *= _wiring(topology, channels, neurons, rng)
        delays = np.arange(neurons) // channels * (topology == "cyclic")
        bias = rng.random(neurons).astype(f32)
        squash = topology != "simple"
        return cls(incoming.astype(f32), recurrent.astype(f32), bias, delays, outputs, squash)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.incoming), self.outputs

    @property
    def connections(self) -> int:
        return int(np.count_nonzero(self.incoming) + np.count_nonzero(self.recurrent))

    @property
    def memory(self) -> int:
        """Past states that must be kept."""
        return int(self.delays.max()) + 1

    def content(self) -> tuple[str, list[Array]]:
        switches = np.array([self.outputs, self.squash])
        return "reservoir", [self.incoming, self.recurrent, self.bias, self.delays, switches]

    def new_state(self) -> Array:
        return resting_state(PAST + self.memory, len(self.bias))

    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        run_reservoir(ticks, self._weights, self.delays, self.outputs, self.squash, state, spikes)

    def with_weights(self, change: Callable[[Array], Array]) -> "Reservoir":
        incoming, recurrent = np.split(change(self._weights[:-1]), [len(self.incoming)])
        return replace(self, incoming=incoming, recurrent=recurrent)

    @cached_property
    def _weights(self) -> Array:
        return np.vstack([self.incoming, self.recurrent, self.bias])


def _uniform(fan_in: int, fan_out: int, shape: tuple[int, int], rng: np.random.Generator) -> Array:
    bound = math.sqrt(_RANGE / (fan_in + fan_out))
    return rng.uniform(-bound, bound, shape)


def _wiring(topology: str, channels: int, neurons: int, rng: np.random.Generator) -> Array:
    """A factor on each recurrent weight, [from, to]."""
    index = np.arange(neurons)
    if topology == "modular":
        module = index // channels
        return np.asarray(module[:, None] == module)
    if topology == "hierarchical":
        # Stage 0 feeds itself and stage 1, which feeds stage 2. These links alone carry the
        # input onwards, so they make up for the factor 1 - k.
        stage = index // (5 * channels)
        onward = stage[:, None] + 1 == stage
        return np.asarray(onward * INPUT_SHARE / (1 - INPUT_SHARE) + (stage[:, None] + stage == 0))
    if topology == "distance":
        place = rng.random(neurons) + 1j * rng.random(neurons)
        return np.asarray(np.exp(-2 * np.abs(place[:, None] - place)))
    return np.ones((neurons, neurons))
