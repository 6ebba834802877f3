"""Resonators for noticing anything unusual, where no label says what to look for.

An ordinary neuron's level lies inside the normal range, so its rate is at its limit just where a
fault begins. These neurons fire rarely, and most of them watch one channel.
"""

from dataclasses import replace

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, f32, log_uniform
from spike_core.encoders.encoder import Calibration
from spike_core.encoders.resonator import Resonators
from spike_core.encoders.resonator_bank import Filters, random_mix

_BANDS = 0.45  # the share that watches the strength of a band; the others watch a level
_OWN, _UNEXPLAINED = 0.3, 0.5  # of those others; the rest read a whitened mix
_RAREST, _COMMONEST = 0.001, 0.2  # shares of normal input that pass a level
_STILL = 0.1  # of the bands fire below their level, as when a channel is stuck
# This share has its level past all normal input, so that a larger fault has a larger excess.
_BEYOND, _REACH = 0.3, (1.3, 2.5)
_NOISE = 0.01  # variance that is added to each channel before whitening
_RESPONSES = 8000  # ticks from which the levels are taken
_MOST_TICKS = 500_000


def watching_resonators(
    neurons: int, calibration: Calibration, rng: np.random.Generator
) -> Resonators:
    """The examples should be long, since each is run from rest."""
    limits.require("synapses", neurons * calibration.channels, limits.SYNAPSES)
    window, examples = calibration.window, calibration.examples
    examples = examples[:: 1 + sum(map(len, examples)) // _MOST_TICKS]
    channels = np.arange(neurons) % calibration.channels
    bands = np.arange(neurons) < _BANDS * neurons

    # Each channel's bands are spread evenly: most in frequency, and the others in its logarithm.
    places = (np.arange(neurons) // calibration.channels * 0.618034 + rng.random()) % 1
    cycles = np.where(rng.random(neurons) < 0.6, places, float(window) ** -places) / 2
    ringing = np.maximum(window * log_uniform(rng, 0.04, 0.3, neurons), 2)
    smoothing = log_uniform(rng, 0.5, window / 2, neurons)
    pole = np.exp(np.where(bands, -1 / ringing + 2j * np.pi * cycles, -1 / smoothing))
    envelope = np.where(
        bands & (rng.random(neurons) < _STILL), -1, bands | (rng.random(neurons) < 0.3)
    )
    read = rng.choice([-1, 1], neurons) * (envelope == 0)
    difference = bands | (rng.random(neurons) < 0.1)
    ones = np.ones(neurons, f32)
    filters = Filters(*np.array([pole.real, pole.imag, read, 0 * ones, difference, envelope], f32))
    encoder = Resonators(_mix(examples, channels, bands, rng), *filters, ones, ones, ones)

    step = 1 + sum(map(len, examples)) // _RESPONSES
    settled = [encoder.responses(x)[min(window, len(x) // 2) :: step].copy() for x in examples]
    responses = np.sort(np.concatenate(settled), axis=0)
    ranks = (1 - log_uniform(rng, _RAREST, _COMMONEST, neurons)) * len(responses)
    level = responses[ranks.astype(int), np.arange(neurons)]
    usual, highest = responses[len(responses) // 2], responses[-1]
    far = usual + (highest - usual) * rng.uniform(*_REACH, neurons).astype(f32)
    level = np.where((rng.random(neurons) < _BEYOND) & (envelope >= 0), far, level)
    return replace(encoder, level=level + f32(1e-6), spread=responses.std(axis=0) + f32(1e-6))


def _mix(examples: list[Array], channels: Array, bands: Array, rng: np.random.Generator) -> Array:
    """A row of the inverse covariance gives what the other channels do not explain of one."""
    ticks = np.concatenate(examples)
    power, modes = np.linalg.eigh(np.atleast_2d(np.cov(ticks.T)))
    power = np.abs(power) + _NOISE
    own = np.eye(len(modes))[:, channels]
    unexplained = (modes / power) @ modes.T @ own
    whitened = (modes / np.sqrt(power)) @ modes.T @ random_mix(examples, len(bands), False, rng)
    kinds = rng.random(len(bands))
    mixed = np.where(kinds < _OWN + _UNEXPLAINED, unexplained, whitened)
    return np.where(kinds < np.where(bands, 0.8, _OWN), own, mixed).astype(f32)
