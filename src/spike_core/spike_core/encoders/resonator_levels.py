"""Setting resonators' levels and charges from examples of their input."""

from dataclasses import replace

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, f32, log_uniform
from spike_core.base.settings import EncoderSettings
from spike_core.encoders.encoder import Calibration
from spike_core.encoders.resonator import Resonators
from spike_core.encoders.resonator_bank import random_filters, random_mix

NEURONS = 768
# Fewer neurons may each fire more often, and an event leaves only a few ticks to count spikes in.
_COLD_EVENT_NEURONS = 192
_BRIEF_WINDOW, _TWO_SIDED_TICKS = 24, 8
# Their message is then smaller than a sensor_msgs/Imu, which has at least 316 bytes.
_MOST_SPIKES = 120
_BLIND_LEVELS, _BLIND_EVENT_LEVELS = (0.1, 300), (1, 300)  # spreads of the calibration
_RARE = 0.1  # the share of neurons that only the top few per cent of all input pass
_EXAMPLES, _TICKS = 64, 40_000
_SAMPLED_TICKS = 512  # responses from which spreads and rare levels are taken
_RESPONSES = 2**21  # held at a time


def build_resonators(
    settings: EncoderSettings, calibration: Calibration, rng: np.random.Generator
) -> Resonators:
    for_events = settings.events and calibration.blind
    neurons = settings.neurons or (_COLD_EVENT_NEURONS if for_events else NEURONS)
    encoder = random_resonators(neurons, calibration, rng, for_events)
    return charged(encoder, settings.density, calibration, rng)


def random_resonators(
    neurons: int, calibration: Calibration, rng: np.random.Generator, for_events: bool = False
) -> Resonators:
    """Each fires on every tick on which it is above its level."""
    limits.require("synapses", neurons * calibration.channels, limits.SYNAPSES)
    examples = _some_examples(calibration, rng)
    mix = random_mix(examples, neurons, not calibration.blind, rng)
    brief = for_events or (calibration.window <= _BRIEF_WINDOW and not calibration.segments)
    # With no labels, only the window tells how fast the sensor is.
    slowest = max(_TWO_SIDED_TICKS, for_events * calibration.window / 25)
    filters = random_filters(neurons, calibration.window, brief, slowest, rng)
    ones = np.ones(neurons, f32)
    encoder = Resonators(mix, *filters, level=ones, spread=ones, charge=ones)
    typical, sample = _responses(encoder, examples, rng)
    spread = sample.std(axis=0)
    if calibration.blind:
        # A robot at rest shows only noise, so spread the levels over every scale to come.
        lowest, highest = _BLIND_EVENT_LEVELS if for_events else _BLIND_LEVELS
        spread = np.maximum(spread, 0.1) * log_uniform(rng, lowest, highest, neurons).astype(f32)
        return replace(encoder, level=typical + spread, spread=spread)
    level = typical
    rare = np.flatnonzero(rng.random(neurons) < _RARE)
    level[rare] = _quantiles(sample[:, rare], 1 - log_uniform(rng, 0.002, 0.1, len(rare)))
    return replace(encoder, level=level + f32(1e-6), spread=spread + f32(1e-6))


def charged(
    encoder: Resonators, density: float, calibration: Calibration, rng: np.random.Generator
) -> Resonators:
    """With the highest charges that keep to the density, or to `_MOST_SPIKES` if that is 0.

    Only the busiest neurons are slowed, since a rare spike says more than a common one.
    """
    if calibration.blind:  # any neuron may come to be above its level half of the time, or always
        shares = np.where(encoder.envelope > 0, 1.0, 0.5)[None]
    else:
        shares = np.array([_shares_above(encoder, x) for x in _some_examples(calibration, rng)])
    usual = shares.mean(axis=0) + 1e-3
    charges = np.minimum(np.geomspace(1e-4, 1, 200)[:, None] / usual, 1)
    if density:
        within = (charges * usual).mean(axis=1) <= density
    else:
        within = (charges @ shares.T).max(axis=1) <= _MOST_SPIKES
    return replace(encoder, charge=charges[max(within.sum() - 1, 0)].astype(f32))


def _some_examples(calibration: Calibration, rng: np.random.Generator) -> list[Array]:
    examples = calibration.examples
    count = min(_EXAMPLES, max(16, _TICKS // len(examples[0])))
    return [examples[i][:_TICKS] for i in rng.permutation(len(examples))[:count]]


def _responses(
    encoder: Resonators, examples: list[Array], rng: np.random.Generator
) -> tuple[Array, Array]:
    """A random quantile of each neuron's response to one example, and a sample of all responses."""
    neurons = encoder.shape[1]
    owners, shares = rng.integers(len(examples), size=neurons), rng.uniform(0.4, 1, neurons)
    typical, samples = np.empty(neurons, f32), []
    for index, example in enumerate(examples):
        ticks = rng.integers(len(example), size=_SAMPLED_TICKS // len(examples))
        samples.append(sample := np.empty((len(ticks), neurons), f32))
        parts = min(neurons, 1 + neurons * len(example) // _RESPONSES)
        for part in np.array_split(np.arange(neurons), parts):
            responses = (encoder if parts == 1 else encoder.only(part)).responses(example)
            own = owners[part] == index
            typical[part[own]] = _quantiles(responses[:, own], shares[part[own]])
            sample[:, part] = responses[ticks]
    return typical, np.concatenate(samples)


def _quantiles(responses: Array, shares: Array) -> Array:
    """Each column has a share of its own."""
    ranks = (shares * len(responses)).astype(int)
    return np.sort(responses, axis=0)[ranks, np.arange(len(ranks))]


def _shares_above(encoder: Resonators, example: Array) -> Array:
    return encoder.rates(example, np.full((1, len(example)), 1 / len(example), f32))[0]
