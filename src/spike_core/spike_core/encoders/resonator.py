"""The default encoder: a bank of damped resonators, each behind a threshold.

The share of ticks on which a filter's output passes a threshold says much about a pattern.
Recursive filters give that share at a fixed cost per tick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from spike_core.base.arrays import Array, aligned, expect, f32
from spike_core.encoders.encoder import Encoder
from spike_core.encoders.resonator_kernel import new_state, respond, run_resonators, weigh_spikes
from spike_core.encoders.resonator_solsa import Gradient, Traces, add_gradient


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

    @property
    def shape(self) -> tuple[int, int]:
        return self.mix.shape[0], self.mix.shape[1]

    def content(self) -> tuple[str, list[Array]]:
        return "resonator", [self.mix, *self._rows]

    def new_state(self) -> Array:
        return new_state(self.shape[1])

    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        run_resonators(ticks, self.mix, self._bank, state, spikes)

    def main_channels(self) -> Array:
        return np.asarray(np.abs(self.mix).argmax(axis=0))

    def with_weights(self, change: Callable[[Array], Array]) -> "Resonators":
        return replace(self, mix=change(self.mix))

    def only(self, neurons: Array) -> "Resonators":
        return Resonators(self.mix.take(neurons, axis=1), *self._bank.take(neurons, axis=1))

    def joined(self, other: "Resonators") -> "Resonators":
        return Resonators(np.hstack([self.mix, other.mix]), *np.hstack([self._bank, other._bank]))

    def responses(self, ticks: Array) -> Array:
        """What the levels are compared with, from rest: [tick, neuron]."""
        responses = np.empty((len(ticks), self.shape[1]), f32)
        respond(ticks, self.mix, self._bank, self.new_state(), responses)
        return responses

    def rates(self, ticks: Array, weights: Array) -> Array:
        """For each row of weights[pool, tick], the weight of the ticks above each level."""
        rates = np.zeros((len(weights), self.shape[1]), f32)
        weigh_spikes(ticks, weights, self.mix, self._bank, self.new_state(), rates)
        return rates

    def add_gradient(self, ticks: Array, weights: Array, errors: Array, total: Gradient) -> None:
        """By SOLSA. `errors` is the loss's gradient with respect to `rates(ticks, weights)`."""
        traces = Traces.blank(*self.shape)
        add_gradient(ticks, weights, errors, self.mix, self._bank, self.new_state(), traces, total)

    @property
    def _rows(self) -> list[Array]:
        filters = [self.pole_real, self.pole_imag, self.read_real, self.read_imag]
        return [*filters, self.difference, self.envelope, self.level, self.spread, self.charge]
