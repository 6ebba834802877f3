"""The default encoder: a bank of damped resonators, each behind a threshold.

The share of ticks on which a filter's output passes a threshold says much about a pattern.
Recursive filters give that share at a fixed cost per tick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, aligned, expect, f32, log_uniform
from spike_core.base.settings import EncoderSettings
from spike_core.encoders.encoder import Calibration, Encoder
from spike_core.encoders.resonator_kernel import new_state, respond, run_resonators

_CALIBRATION_EXAMPLES = 64
_CALIBRATION_TICKS = 40_000


@dataclass(frozen=True)
class Resonators(Encoder):
    """Each field but `mix` has a number per neuron. The kernels give their equations."""

    mix: Array  # [channel, neuron]
    pole_real: Array
    pole_imag: Array
    read_real: Array
    read_imag: Array
    difference: Array  # 1 to take the first difference of the input, or 0
    envelope: Array  # 1 to read the envelope, or 0
    level: Array
    spread: Array  # of the response; the unit in which a threshold's scale moves the level
    charge: Array
    _bank: Array = field(init=False, repr=False)

    def __post_init__(self) -> None:
        expect("resonator weights", self.mix, *self.shape)
        for row in self._rows:
            expect("a number per resonator", row, self.shape[1])
        object.__setattr__(self, "mix", aligned(self.mix))
        object.__setattr__(self, "_bank", aligned(np.array(self._rows)))

    @classmethod
    def build(
        cls, settings: EncoderSettings, calibration: Calibration, rng: np.random.Generator
    ) -> "Resonators":
        neurons = settings.neurons or 2048
        limits.require("synapses", neurons * calibration.channels, limits.SYNAPSES)
        examples = _some_examples(calibration.examples, rng)
        mix = _random_mix(examples, neurons, not calibration.blind, rng)
        encoder = _random_resonators(mix, calibration.window, rng)
        encoder = encoder._with_levels(examples, calibration.blind, rng)
        # Uncalibrated neurons may come to fire on half of the ticks.
        natural = 0.5 if calibration.blind else encoder._density(examples)
        charge = min(1.0, settings.density / max(natural, 1e-6))
        return replace(encoder, charge=np.full(neurons, charge, f32))

    @property
    def shape(self) -> tuple[int, int]:
        return self.mix.shape[0], self.mix.shape[1]

    def content(self) -> tuple[str, list[Array]]:
        return "resonator", [self.mix, *self._rows]

    def new_state(self) -> Array:
        return new_state(self.shape[1])

    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        run_resonators(ticks, self.mix, self._bank, state, spikes)

    def with_weights(self, change: Callable[[Array], Array]) -> "Resonators":
        return replace(self, mix=change(self.mix))

    @property
    def _rows(self) -> list[Array]:
        filters = [self.pole_real, self.pole_imag, self.read_real, self.read_imag]
        return [*filters, self.difference, self.envelope, self.level, self.spread, self.charge]

    def _with_levels(
        self, examples: list[Array], blind: bool, rng: np.random.Generator
    ) -> "Resonators":
        """Give each neuron a random quantile of its response to one example."""
        level, spread = self.level.copy(), self.spread.copy()
        owner = rng.integers(len(examples), size=self.shape[1])
        for index, example in enumerate(examples):
            own = np.flatnonzero(owner == index)
            for part in np.array_split(own, 1 + len(own) * len(example) // 2**21):
                if len(part):
                    level[part], spread[part] = self._levels_of(part, example, blind, rng)
        return replace(self, level=level, spread=spread)

    def _levels_of(
        self, neurons: Array, example: Array, blind: bool, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        mix, bank = self.mix.take(neurons, axis=1), self._bank.take(neurons, axis=1)
        responses = np.empty((len(example), len(neurons)), f32)
        respond(example, mix, bank, new_state(len(neurons)), responses)
        responses.sort(axis=0)
        rank = (rng.uniform(0.4, 1, len(neurons)) * len(example)).astype(int)
        level, spread = responses[rank, np.arange(len(neurons))], responses.std(axis=0)
        if blind:
            # A robot at rest shows only noise, so spread the levels over every scale to come.
            spread = np.maximum(spread, 0.1) * log_uniform(rng, 0.1, 300, len(neurons))
            level = level + spread
        return level + 1e-6, spread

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


def _random_resonators(mix: Array, window: int, rng: np.random.Generator) -> Resonators:
    """Periods from 2.2 ticks to two windows, short ones a little more often."""
    neurons = mix.shape[1]
    period = 2.2 * (2 * max(window, 2) / 2.2) ** (rng.random(neurons) ** 1.4)
    decay = np.minimum(period * log_uniform(rng, 0.1, 6, neurons), window)
    pole = np.exp(-1 / decay + 2j * np.pi / period)
    envelope = rng.random(neurons) < 0.2
    read = np.exp(2j * np.pi * rng.random(neurons)) * ~envelope
    difference = rng.random(neurons) < 0.5
    rows = np.array([pole.real, pole.imag, read.real, read.imag, difference, envelope], f32)
    unset = np.ones((3, neurons), f32)  # level, spread and charge
    return Resonators(mix, *rows, *unset)
