"""Random resonators of several kinds, for a cold start and for training to choose from."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32, log_uniform

_ENVELOPES = 0.2
_TWO_SIDED, _TWO_SIDED_IF_BRIEF = 0.1, 0.85


class Filters(NamedTuple):
    """A number per neuron. See `Resonators`."""

    pole_real: Array
    pole_imag: Array
    read_real: Array
    read_imag: Array
    difference: Array
    envelope: Array


def random_mix(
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


def random_filters(
    neurons: int, window: int, brief: bool, slowest: float, rng: np.random.Generator
) -> Filters:
    """Periods from 2.2 ticks to two windows, short ones a little more often.

    A two-sided neuron reads the envelope of a fast filter that does not turn. That is the
    distance from the resting level, so it notices a push from any direction. `slowest` is
    its longest time, in ticks.
    """
    period = 2.2 * (2 * max(window, 2) / 2.2) ** (rng.random(neurons) ** 1.4)
    decay = np.minimum(period * log_uniform(rng, 0.1, 6, neurons), window)
    two_sided = rng.random(neurons) < (_TWO_SIDED_IF_BRIEF if brief else _TWO_SIDED)
    turning = np.exp(-1 / decay + 2j * np.pi / period)
    pole = np.where(
        two_sided, np.exp(-1 / log_uniform(rng, slowest / 16, slowest, neurons)), turning
    )
    envelope = (rng.random(neurons) < _ENVELOPES) | two_sided
    read = np.exp(2j * np.pi * rng.random(neurons)) * ~envelope
    difference = (rng.random(neurons) < 0.5) & ~two_sided
    rows = [pole.real, pole.imag, read.real, read.imag, difference, envelope]
    return Filters(*np.array(rows, f32))
