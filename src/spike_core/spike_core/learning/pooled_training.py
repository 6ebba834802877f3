"""The pooled learner's work on a whole training set."""

from dataclasses import replace

from spike_core.base.arrays import f32
from spike_core.learning.calibration import fit_sharpness
from spike_core.learning.features import scaled_afresh
from spike_core.learning.holdout import predictable, recordings_of
from spike_core.learning.memory import Memory
from spike_core.learning.readout import Base, Solution
from spike_core.learning.ridge import ridge
from spike_core.learning.solver import Solver
from spike_core.learning.trial import Trial
from spike_core.network.pooling import Pooling


def fit_training_set(
    examples: Memory, pooling: Pooling, window: int, trial: Trial
) -> tuple[Solver, Solution]:
    """Its confidence is fitted to the scores of a recording that nothing has seen."""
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
    return empty.afresh(memory, pooling)
