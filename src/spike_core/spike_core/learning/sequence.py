"""The paper's SOLSA on one sequence: per-tick error, scheduled updates and early stop."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.settings import NetworkSettings
from spike_core.neurons.centring import new_centres, update_centred
from spike_core.neurons.lif import Layers
from spike_core.neurons.solsa import CENTRE, FIRED, Traces, step_loss

# A sequence is cut into this many equal parts, so a schedule suits sequences of any length.
PARTS = 32
_SURE = 0.9  # the right class's share of the output spikes


class Outcome(NamedTuple):
    rates: Array  # of the output neurons
    input_rates: Array  # of each layer's inputs, in order
    updates: int


def learn_sequence(
    layers: Layers,
    moments: Array,
    schedule: Array,
    spikes: Array,
    label: int,
    rate: float,
    settings: NetworkSettings,
    sizes: Array | None = None,
    feedback: Array | None = None,
    centres: Array | None = None,
) -> Outcome:
    """Update `layers` after each part that `schedule` marks.

    `sizes` gathers the size of the learning signal in each part. `feedback` takes dE/dU.
    `centres` are the usual rates of each layer's inputs.
    """
    traces, counts = Traces(layers), np.zeros(layers.sizes[-1], f32)
    centres = new_centres(layers) if centres is None else centres
    traces.neurons[CENTRE, : len(centres)] = centres
    signal = np.empty((0, 0), f32) if feedback is None else feedback
    updates = np.flatnonzero(schedule).tolist()
    start = sure = made = 0
    for part in updates if sizes is None else range(PARTS):
        stop = (part + 1) * len(spikes) // PARTS
        size = step_loss(spikes[start:stop], label, counts, signal[start:stop], *traces.arrays)
        if sizes is not None:
            sizes[part] += size
        start = stop
        if schedule[part]:
            update_centred(layers, traces.gradient, moments, centres, rate, settings.learn_filters)
            made += 1
            sure += counts[label] > _SURE * counts.sum()
            if settings.early_stop and sure > len(updates) / 2:
                break
    ticks = max(start, 1)
    return Outcome(counts / ticks, traces.neurons[FIRED, : len(centres)] / ticks, made)


def new_schedule() -> Array:
    """Only the update at the end of the sequence."""
    return np.arange(PARTS) == PARTS - 1


def extended(schedule: Array, sizes: Array, count: int) -> Array:
    """With `count` more updates, where the learning signal was largest."""
    schedule = schedule.copy()
    schedule[np.argsort(np.where(schedule, np.inf, -sizes), kind="stable")[:count]] = True
    return schedule
