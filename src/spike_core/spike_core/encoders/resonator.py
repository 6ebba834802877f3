"""The default encoder: a bank of damped resonators, each behind a threshold.

The share of ticks on which a filter's output passes a threshold says much about a pattern.
Recursive filters give that share at a fixed cost per tick.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import TINY, Array, aligned, expect, f32, log_uniform
from spike_core.base.jit import kernel
from spike_core.base.settings import EncoderSettings
from spike_core.encoders.encoder import Calibration, Encoder, resting_state

# Rows of `bank`.
POLE_RE, POLE_IM, READ_RE, READ_IM, DIFFERENCE, ENVELOPE, LEVEL, SPREAD, CHARGE = range(9)
# Rows of the state.
SCALE, REAL, IMAG, LAST, VOLTAGE, RESPONSE, STARTED = range(7)

_CALIBRATION_EXAMPLES = 64
_CALIBRATION_TICKS = 40_000


@kernel
def resonate(tick: Array, mix: Array, bank: Array, state: Array) -> None:
    """
    u[t] = mix . x[t], or its first difference
    z[t] = pole z[t-1] + u[t]
    y[t] = Re(read z[t]), or the envelope |z[t]|
    """
    drive, last, real, imag = state[RESPONSE], state[LAST], state[REAL], state[IMAG]
    for n in range(len(drive)):
        drive[n] = TINY
    for c in range(len(tick)):
        value = tick[c]
        for n in range(len(drive)):
            drive[n] += value * mix[c, n]
    if state[STARTED, 0] == 0:  # the first tick has no difference
        state[STARTED, 0] = 1
        for n in range(len(drive)):
            last[n] = drive[n]
    difference = bank[DIFFERENCE]
    for n in range(len(drive)):
        drive[n], last[n] = drive[n] - difference[n] * last[n] + TINY, drive[n]
    pole_re, pole_im = bank[POLE_RE], bank[POLE_IM]
    for n in range(len(drive)):
        re, im = real[n], imag[n]
        real[n] = pole_re[n] * re - pole_im[n] * im + drive[n]
        imag[n] = pole_im[n] * re + pole_re[n] * im
    read_re, read_im, envelope = bank[READ_RE], bank[READ_IM], bank[ENVELOPE]
    for n in range(len(drive)):
        re, im = real[n], imag[n]
        size = f32(math.sqrt(re * re + im * im))
        drive[n] = read_re[n] * re + read_im[n] * im + envelope[n] * size


@kernel
def run_resonators(ticks: Array, mix: Array, bank: Array, state: Array, spikes: Array) -> None:
    """
    v[t] = v[t-1] + charge (y[t] > level) - O[t-1];  O[t] = v[t] >= 1

    A charge below 1 divides the spike count and keeps its meaning.
    """
    response, voltage, scale = state[RESPONSE], state[VOLTAGE], state[SCALE]
    level, spread, charge = bank[LEVEL], bank[SPREAD], bank[CHARGE]
    for t in range(len(ticks)):
        resonate(ticks[t], mix, bank, state)
        for n in range(len(response)):
            above = response[n] > level[n] + (scale[n] - f32(1)) * spread[n]
            voltage[n] += charge[n] * f32(above)
        out = spikes[t]
        for n in range(len(response)):
            fired = voltage[n] >= f32(1)
            voltage[n] -= f32(fired)
            out[n] = fired


@kernel
def _respond(ticks: Array, mix: Array, bank: Array, state: Array, responses: Array) -> None:
    for t in range(len(ticks)):
        resonate(ticks[t], mix, bank, state)
        for n in range(responses.shape[1]):
            responses[t, n] = state[RESPONSE, n]


@dataclass(frozen=True)
class Resonators(Encoder):
    mix: Array  # [channel, neuron]
    bank: Array  # [row, neuron]

    def __post_init__(self) -> None:
        expect("resonator weights", self.mix, *self.shape)
        expect("resonator bank", self.bank, 9, self.shape[1])
        object.__setattr__(self, "mix", aligned(self.mix))
        object.__setattr__(self, "bank", aligned(self.bank))

    @classmethod
    def build(
        cls, settings: EncoderSettings, calibration: Calibration, rng: np.random.Generator
    ) -> "Resonators":
        neurons = settings.neurons or 2048
        limits.require("synapses", neurons * calibration.channels, limits.SYNAPSES)
        examples = _some_examples(calibration.examples, rng)
        encoder = cls(
            _random_mix(examples, neurons, not calibration.blind, rng),
            _random_bank(calibration.window, neurons, rng),
        )
        encoder._set_levels(examples, calibration.blind, rng)
        # Uncalibrated neurons may come to fire on half of the ticks.
        natural = 0.5 if calibration.blind else encoder._density(examples)
        encoder.bank[CHARGE] = min(1.0, settings.density / max(natural, 1e-6))
        return encoder

    @property
    def shape(self) -> tuple[int, int]:
        return self.mix.shape[0], self.mix.shape[1]

    def content(self) -> tuple[str, list[Array]]:
        return "resonator", [self.mix, *self.bank]

    def new_state(self) -> Array:
        state = resting_state(7, self.shape[1])
        # Staggered, so that neurons that are always above their level do not fire in step.
        state[VOLTAGE] = (np.arange(self.shape[1]) * 0.618034) % 1
        return state

    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        run_resonators(ticks, self.mix, self.bank, state, spikes)

    def with_weights(self, change: Callable[[Array], Array]) -> "Resonators":
        return replace(self, mix=change(self.mix))

    def _set_levels(self, examples: list[Array], blind: bool, rng: np.random.Generator) -> None:
        """Give each neuron a random quantile of its response to one example."""
        owner = rng.integers(len(examples), size=self.shape[1])
        for index, example in enumerate(examples):
            own = np.flatnonzero(owner == index)
            for part in np.array_split(own, 1 + len(own) * len(example) // 2**21):
                if len(part):
                    self._set_levels_of(part, example, blind, rng)

    def _set_levels_of(
        self, neurons: Array, example: Array, blind: bool, rng: np.random.Generator
    ) -> None:
        mix, bank = self.mix.take(neurons, axis=1), self.bank.take(neurons, axis=1)
        responses = np.empty((len(example), len(neurons)), f32)
        _respond(example, mix, bank, resting_state(7, len(neurons)), responses)
        responses.sort(axis=0)
        rank = (rng.uniform(0.4, 1, len(neurons)) * len(example)).astype(int)
        level, spread = responses[rank, np.arange(len(neurons))], responses.std(axis=0)
        if blind:
            # A robot at rest shows only noise, so spread the levels over every scale to come.
            spread = np.maximum(spread, 0.1) * log_uniform(rng, 0.1, 300, len(neurons))
            level = level + spread
        self.bank[LEVEL, neurons], self.bank[SPREAD, neurons] = level + 1e-6, spread

    def _density(self, examples: list[Array]) -> float:
        fired = 0
        for example in examples:
            spikes = np.empty((len(example), self.shape[1]), np.uint8)
            self.run(example, self.new_state(), spikes)
            fired += int(np.count_nonzero(spikes))
        return fired / (sum(map(len, examples)) * self.shape[1])


def _some_examples(examples: list[Array], rng: np.random.Generator) -> list[Array]:
    count = min(_CALIBRATION_EXAMPLES, max(16, _CALIBRATION_TICKS // len(examples[0])))
    return [examples[i][:_CALIBRATION_TICKS] for i in rng.permutation(len(examples))[:count]]


def _random_mix(
    examples: list[Array], neurons: int, decorrelate: bool, rng: np.random.Generator
) -> Array:
    """Each neuron reads 1 to 16 channels, few more often than many."""
    channels = examples[0].shape[1]
    used = log_uniform(rng, 1, min(channels, 16) + 1, neurons).astype(int)
    order = rng.random((channels, neurons), f32).argsort(axis=0)
    mix = rng.standard_normal((channels, neurons), f32) * (order < used)
    if decorrelate:
        # Half of them read whitened channels, which shows what the strong common modes hide.
        ticks = np.concatenate(examples)
        power, modes = np.linalg.eigh(ticks.T @ ticks / len(ticks))
        mix[:, ::2] = (modes / np.sqrt(np.abs(power) + 0.02)) @ modes.T @ mix[:, ::2]
    return mix


def _random_bank(window: int, neurons: int, rng: np.random.Generator) -> Array:
    """Periods from 2.2 ticks to two windows, short ones a little more often."""
    period = 2.2 * (2 * max(window, 2) / 2.2) ** (rng.random(neurons) ** 1.4)
    decay = np.minimum(period * log_uniform(rng, 0.1, 6, neurons), window)
    pole = np.exp(-1 / decay + 2j * np.pi / period)
    envelope = rng.random(neurons) < 0.2
    read = np.exp(2j * np.pi * rng.random(neurons)) * ~envelope
    bank = np.ones((9, neurons), f32)
    bank[:LEVEL] = pole.real, pole.imag, read.real, read.imag, rng.random(neurons) < 0.5, envelope
    return bank
