"""The pooled learner's work on a whole training set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.settings import NetworkSettings
from spike_core.learning.calibration import fit_sharpness
from spike_core.learning.examples import Window
from spike_core.learning.features import scaled_afresh
from spike_core.learning.hidden import HiddenTrainer
from spike_core.learning.holdout import predictable, recordings_of
from spike_core.learning.learner import Progress
from spike_core.learning.memory import Memory
from spike_core.learning.readout import Base, Solution
from spike_core.learning.ridge import ridge
from spike_core.learning.solver import Solver
from spike_core.learning.trial import Trial
from spike_core.network.pooling import Pooling

_EPOCHS, _SOLSA_TICKS = 4, 400_000  # unless epochs are set, whichever is reached first


def fit_training_set(
    examples: Memory, pooling: Pooling, window: int, trial: Trial
) -> tuple[Solver, Solution, Array]:
    """Also gives each example's scores, as they would be on a recording that nothing has seen."""
    features, scaling = scaled_afresh(examples, pooling, window)
    labels, targets, groups = examples.labels, examples.targets, recordings_of(examples)
    fit = ridge(features, targets, groups, [trial.penalty])
    fair = predictable(labels, groups)
    optimism = f32(trial.optimism(fit.held[fair], labels[fair])) * fair
    held = fit.held - optimism[:, None] * targets

    memory, base = replace(examples, optimism=optimism).bounded(), None
    if len(memory) < len(examples):
        weights = fit.weights * scaling.scale
        bias = fit.bias - weights @ scaling.mean
        base = Base(weights, bias, fit_sharpness(held[fair], labels[fair]))
        optimism = ((features @ fit.weights.T + fit.bias - held) * targets).sum(axis=1) * fair
        memory = replace(examples, optimism=optimism).bounded()
    empty = Solver.empty(len(pooling.leaks), window, trial.penalty, base)
    return *empty.afresh(memory, pooling), held


def train_hidden(
    trainer: HiddenTrainer,
    windows: Sequence[Window],
    held_logits: Array,
    labels: Array,
    settings: NetworkSettings,
    seed: int,
    progress: Progress,
) -> None:
    rng = np.random.default_rng([seed, 2])
    epochs = _EPOCHS if settings.epochs < 0 else settings.epochs
    order = [int(index) for _ in range(epochs) for index in rng.permutation(len(windows))]
    if settings.epochs < 0:
        ticks = np.cumsum([windows[index].stop - windows[index].start for index in order])
        order = order[: np.searchsorted(ticks, _SOLSA_TICKS) + 1]
    for step, index in enumerate(order):
        rate = settings.learning_rate * (1 - step / len(order))
        trainer.learn(windows[index], held_logits[index], labels[index], rate)
        progress("Learning with SOLSA", step + 1, len(order))
