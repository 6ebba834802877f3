"""The incremental readout, against the same work done in full."""

from collections import deque
from itertools import islice

import numpy as np
import pytest

from spike_core.learning import memory, solver
from spike_core.learning.features import contexts_of, features_of
from spike_core.learning.gram import Gram
from spike_core.learning.memory import Memory
from spike_core.learning.novelty import fit_novelty
from spike_core.learning.solver import Solver
from spike_core.network.novelty import MODES, Novelty, distance
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Scaling

WINDOW, PENALTY = 50, 0.02


def lessons(lines, count, most=24):
    """Streams that drift slowly around a centre per class, so that examples are much alike."""
    rng = np.random.default_rng(lines)
    centres = rng.uniform(0.2, 0.6, (4, lines))
    for lesson in range(1, count + 1):
        label = (lesson - 1) % 4
        drift = rng.normal(0, 0.01, (rng.integers(1, most), lines)).cumsum(axis=0)
        yield Memory.of(centres[label] + drift, label, lesson, streamed=lesson % 7 > 0)


def run(new_examples, lines):
    """The solver and its solution after each lesson."""
    pooling = Pooling(np.geomspace(8 / WINDOW, 0.3 / WINDOW, lines, dtype="f4"), 1, False)
    state = Solver.empty(lines, WINDOW, PENALTY)
    for new in new_examples:
        state, solution = state.updated(state.memory.joined(new).bounded(), pooling)
        yield state, solution, pooling


@pytest.mark.parametrize("lines", [20, 200])
def test_thousands_of_lessons_give_the_weights_of_a_full_solve(lines, monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 150)
    monkeypatch.setattr(solver, "_FEW", 40)
    steps = run(lessons(lines, 2500, 12), lines)
    founded = next(islice(steps, 100, None))[0].scaling
    state, solution, pooling = deque(steps, maxlen=1)[0]
    assert state.scaling is founded  # so every later lesson was an update

    features = features_of(state.memory, pooling, WINDOW, state.scaling).astype(np.float64)
    design = np.column_stack([features, np.ones(len(features))])
    normal = design.T @ design + PENALTY * np.eye(lines + 1)
    full = np.linalg.solve(normal, design.T @ np.eye(4)[state.memory.labels]).T
    readout = solution.readout
    np.testing.assert_allclose(np.column_stack([readout.weights, readout.bias]), full, atol=1e-4)
    ridge = state.gram.products + (1 + PENALTY * np.eye(len(features)))
    np.testing.assert_allclose(state.gram.inverse @ ridge, np.eye(len(features)), atol=1e-7)


def test_a_lesson_on_a_full_memory_updates_few_rows(monkeypatch):
    changed, update = [], Gram.updated

    def counting(gram, features, rows):
        changed.append((rows < 0).sum())
        return update(gram, features, rows)

    steps = run(lessons(32, 120), 32)
    next(state for state, _, _ in steps if len(state.memory) == memory.CAPACITY)
    monkeypatch.setattr(Gram, "updated", counting)
    assert len(list(steps)) == len(changed) > 30
    assert max(changed) < 50


def test_the_features_are_scaled_anew_once_lessons_outgrow_them():
    rng = np.random.default_rng(0)
    resting = (Memory.of(rng.normal(0.1, 0.005, (50, 32)), 0, n, True) for n in range(1, 20))
    moving = Memory.of(rng.normal(0.5, 0.1, (20, 32)), 1, 20, True)
    *_, (state, _, _) = run([*resting, moving], 32)
    assert state.gram.products.diagonal().mean() == pytest.approx(1, abs=0.05)


def test_a_fifth_of_a_stream_is_recast_and_early_classes_follow_later_ones():
    *_, (state, _, pooling) = run(sorted(lessons(8, 60), key=lambda new: new.labels[0]), 8)
    kept, contexts = state.memory, contexts_of(state.memory)
    recast = contexts != np.arange(len(kept))
    assert recast[kept.streamed].mean() == pytest.approx(0.2, abs=0.03)
    assert kept.streamed[recast].all() and kept.streamed[contexts[recast]].all()
    assert len(set(zip(kept.labels[contexts[recast]], kept.labels[recast], strict=True))) == 16

    levels = features_of(kept, pooling, WINDOW, Scaling.none(8)) * memory.LEVELS
    np.testing.assert_allclose(levels[~recast], kept.levels[~recast], atol=1e-3)
    own, earlier = kept.levels[recast].astype(float), kept.levels[contexts[recast]].astype(float)
    apart = np.abs(earlier - own) > 20
    left = (levels[recast] ** 2 - own**2)[apart] / (earlier**2 - own**2)[apart]
    assert -1e-3 < left.min() < 0.1 < 0.6 < left.max() < np.exp(-0.5 / 3)


def test_the_latest_lesson_is_never_the_one_to_be_forgotten(monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 6)
    kept = Memory.empty(1)
    for lesson in range(1, 100):
        kept = kept.joined(Memory.of(np.zeros((1, 1)), lesson % 2, lesson, False)).bounded()
        assert lesson in kept.lessons


def test_distance_counts_less_along_the_directions_in_which_classes_vary():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 2
    spread = np.append([1.0, 0.7], np.full(298, 0.02))
    features = (rng.normal(size=(600, 300)) * spread + 3 * np.eye(300)[labels + 2]).astype("f4")
    fit = fit_novelty(features @ features.T, labels, np.arange(600) // 2, np.eye(2)[labels], 300)
    means, modes = np.split(fit.shares.T @ features, [2])
    np.testing.assert_allclose(means[1], features[labels == 1].mean(axis=0), atol=1e-4)

    def square_distance(point):
        return distance(Novelty.of(means, modes, 0.0, 1.0), point, np.empty(MODES, "f4"))

    along, across = (square_distance(means[0] + np.eye(300, dtype="f4")[n]) for n in (1, 30))
    assert along < 0.02 and across > 0.9
    usual = np.log(np.median([square_distance(point) for point in features])) - 2
    assert fit.usual == pytest.approx(usual, abs=0.15)
