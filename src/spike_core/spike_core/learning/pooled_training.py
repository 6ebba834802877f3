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
from spike_core.learning.holdout import groups_of, predictable
from spike_core.learning.learner import Progress
from spike_core.learning.memory import Memory
from spike_core.learning.readout import Base, Solution
from spike_core.learning.ridge import ridge
from spike_core.learning.solver import Solver
from spike_core.network.pooling import Pooling

_PENALTIES = (0.02, 0.1, 0.5)
_EPOCHS, _SOLSA_TICKS = 4, 400_000  # unless epochs are set, whichever is reached first


def fit_training_set(
    examples: Memory, pooling: Pooling, window: int, classes: int
) -> tuple[Solver, Solution, Array]:
    """With the penalty that does best on held-out groups. Also gives those held-out scores."""
    features, scaling = scaled_afresh(examples, pooling, window)
    labels, groups = examples.labels, groups_of(examples)
    targets = np.eye(classes, dtype=f32)[labels]
    fits = (ridge(features, targets, groups, penalty) for penalty in _PENALTIES)
    best = min(fits, key=lambda fit: float(np.square(fit.held_residuals).sum()))
    held = targets - best.held_residuals

    memory, base = examples.bounded(), None
    if len(memory) < len(examples):
        fair = predictable(labels, groups)
        weights = best.weights * scaling.scale
        bias = best.bias - weights @ scaling.mean
        base = Base(weights, bias, fit_sharpness(held[fair], labels[fair]))
        optimism = ((features @ best.weights.T + best.bias - held) * targets).sum(axis=1)
        memory = replace(examples, optimism=optimism * fair).bounded()
    empty = Solver.empty(len(pooling.leaks), window, best.penalty, base)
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
