"""Rounding a network to integers."""

import math

import numpy as np

from spike_core.base.arrays import Array, rounded
from spike_core.base.settings import LabelSettings
from spike_core.encoders.integer_lif import MOST_CURRENT, THRESHOLD
from spike_core.export import tables
from spike_core.export.flat import Flat, FlatLayer, flattened
from spike_core.export.integer_novelty import integer_novelty
from spike_core.export.integer_watch import integer_alarm, integer_events, integer_ranges
from spike_core.export.pruning import pruned
from spike_core.export.remembered import pooled_values, remembered
from spike_core.export.tables import FULL_RATE, MOST_SCALE, MOST_WEIGHT, ONE, IntegerNetwork
from spike_core.export.watch_tables import NOVEL, Novelty, Ranges
from spike_core.learning.model import Model
from spike_core.learning.pooled import PooledLearner

_KEPT_NEURONS = 32
_BATCHES_PER_WINDOW = 24  # so a batch is a third of the shortest pool
_LEAST_SHIFT = 8


def integer_network(model: Model, settings: LabelSettings, hidden: int | None) -> IntegerNetwork:
    """`hidden` is the most hidden neurons to keep, or None for the usual number."""
    frontend = model.frontend
    flat, novelty = _small_network(model, hidden)
    batch = int(np.clip(frontend.window // _BATCHES_PER_WINDOW, 1, tables.MOST_BATCH))
    batch = 1 if model.events else batch
    # The ranges would not fit a small chip beside a hidden layer.
    ranges, learner = Ranges.none(len(flat.leaks)), model.learner
    if isinstance(learner, PooledLearner) and not flat.layers:
        ranges = integer_ranges(learner.network, settings)
    smoothing_s = settings.smoothing
    smoothed_ticks = frontend.window / 10 if smoothing_s < 0 else smoothing_s * frontend.tick_rate
    return IntegerNetwork(
        layers=_layers(flat.layers, frontend.neurons),
        pools=tables.Pools(batch, flat.roots, flat.ordered, _per_batch(flat.leaks, batch)),
        readout=_readout(flat),
        novelty=novelty,
        ranges=ranges,
        alarm=integer_alarm(model, settings),
        events=integer_events(model, settings),
        decision=tables.Decision(
            smoothing=int(_per_batch(np.array(1 / (1 + smoothed_ticks)), batch)),
            min_confidence=math.ceil(settings.min_confidence * ONE),
            max_novelty=min(round(settings.max_novelty * NOVEL), FULL_RATE),
        ),
    )


def _small_network(model: Model, hidden: int | None) -> tuple[Flat, Novelty]:
    learner, flat = model.learner, flattened(model.learner)
    if model.alarms or not isinstance(learner, PooledLearner):
        return flat, Novelty.none(len(model.classes))
    built, examples = model.frontend.settings, remembered(learner) if flat.layers else []
    # Behind an encoder that was not fitted to the task, the hidden layer has too much to do.
    if hidden is None and built.encoder == "resonator" and built.fit != "random":
        hidden = _KEPT_NEURONS
    if examples:
        values = pooled_values(learner.network, examples)
        if hidden is not None and hidden < learner.network.hidden.neurons:
            flat, values = pruned(flat, values, hidden)
    else:
        roots = np.sqrt(learner.solver.memory.rates)
        values = np.repeat(flat.usual[None], len(roots), axis=0)
        values[:, :, : flat.roots] = roots.reshape(len(roots), -1, flat.roots)
        if flat.layers and hidden == 0:
            flat, values = pruned(flat, values, hidden)
    return flat, integer_novelty(learner, flat, values)


def _per_batch(leaks: Array, batch: int) -> Array:
    return np.maximum(rounded((1 - (1 - leaks.astype(float)) ** batch) * ONE), 1)


def _layers(layers: list[FlatLayer], lines: int) -> tables.Layers:
    def joined(parts: list[Array]) -> Array:
        return rounded(np.concatenate([[], *(part.ravel() for part in parts)]))

    largest = [np.abs(layer.weights).max(axis=0) * THRESHOLD for layer in layers]
    gains = [np.clip(np.ceil(size / MOST_WEIGHT), 1, 2**16 - 1) for size in largest]
    weights = [layer.weights * THRESHOLD / gain for layer, gain in zip(layers, gains, strict=True)]
    inputs = len(layers[0].weights) if layers else lines
    return tables.Layers(
        sizes=np.array([inputs, *(len(layer.bias) for layer in layers)], np.int64),
        weights=joined(weights).clip(-MOST_WEIGHT, MOST_WEIGHT),
        gain=joined(gains),
        bias=joined([layer.bias * THRESHOLD for layer in layers]).clip(-MOST_CURRENT, MOST_CURRENT),
        alpha=joined([layer.alpha * ONE for layer in layers]).clip(0, ONE),
    )


def _readout(flat: Flat) -> tables.Readout:
    """Each rate has a scale and each class a gain, so that weights of one byte are enough."""
    exact = flat.weights * tables.PER_NAT
    sizes = np.abs(exact).max(axis=2)
    scale = np.maximum(np.ceil(sizes / (sizes.max() + 1e-9) * MOST_SCALE), 1)
    steps = np.abs(exact / scale[:, :, None]).max(axis=(0, 1)) / MOST_WEIGHT + 1e-12
    weights = rounded(exact / scale[:, :, None] / steps)
    excess = tables.largest_scores(rounded(scale), weights).max() // tables.MOST_SCORE
    shift = max(int(excess).bit_length(), _LEAST_SHIFT)
    gain = rounded(steps * 2.0 ** (shift + tables.GAIN_BITS) / FULL_RATE)
    # What the rounding changes for a usual input is taken back in the bias.
    actual = weights * scale[:, :, None] * gain * FULL_RATE / 2.0 ** (shift + tables.GAIN_BITS)
    bias = flat.bias * tables.PER_NAT + np.tensordot(flat.usual, exact - actual)
    return tables.Readout(rounded(scale), shift, weights, gain, rounded(bias))
