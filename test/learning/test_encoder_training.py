from dataclasses import replace

import numpy as np
import pytest

from spike_core import evaluate, train
from spike_core.encoders.encoder import Calibration
from spike_core.encoders.resonator_levels import random_resonators
from spike_core.learning.encoder_learning import BATCH, EncoderTrainer
from spike_core.learning.exercises import Exercises
from spike_core.learning.selection import select
from spike_core.recordings.channels import numbered
from spike_core.recordings.recording import Interval, Recording, Series
from spike_core.session.local import adapt
from support import CLASSES, PERIOD, RATE, segments, stream

LINEAR = {"hidden": [0]}


def segment(samples, label):
    return Recording.of_segment(
        "", Series.regular(numbered(samples.shape[1]), samples, RATE), label
    )


def faint_tones(count, seed):
    """Each class is a faint tone along a direction of its own, in eight channels of noise."""
    rng, directions = np.random.default_rng(seed), np.random.default_rng(9).normal(size=(4, 8))
    for n in range(count):
        wave = np.sin((0.7 + 0.1 * (n % 4)) * np.arange(50) + rng.uniform(0, 7))
        yield segment(
            0.3 * np.outer(wave, directions[n % 4]) + rng.normal(size=(50, 8)), str(n % 4)
        )


def test_selected_neurons_beat_random_ones_and_learned_ones_beat_both():
    known, fresh = list(faint_tones(400, 0)), list(faint_tones(300, 1))
    errors = {
        fit: 1 - evaluate(train(known, LINEAR | {"neurons": 8, "fit": fit}), fresh).accuracy
        for fit in ("random", "selected", "learned")
    }
    assert errors["learned"] < 0.7 * errors["selected"] < 0.49 * errors["random"]


@pytest.mark.parametrize("moved", ["mix", "radius", "angle", "phase", "level", "classifier"])
def test_each_kind_of_parameter_moves_against_its_gradient(moved):
    rng, cases = np.random.default_rng(0), list(faint_tones(BATCH, 0))
    ticks = [case.series[0].samples.astype("f4") for case in cases]
    exercises = Exercises(ticks, np.arange(BATCH) % 4, 50, segments=True)
    old = random_resonators(300, Calibration(ticks, 50, False), rng)
    trainer = EncoderTrainer(old, exercises, np.sqrt(exercises.rates(old)), rng)
    if moved == "classifier":
        trainer.weights[:] = 0
        for _ in range(5):
            trainer.learn(np.arange(BATCH), 1.0)
        features = np.sqrt(exercises.rates(old)).reshape(BATCH, -1)
        scores = (features - features.mean(axis=0)) @ trainer.weights.T
        assert (scores.argmax(axis=1) == exercises.labels).all()
        return
    trainer.learn(np.arange(BATCH), 1.0)
    new, gradient = trainer.encoder, trainer.gradient
    turn = (new.pole_real + 1j * new.pole_imag) / (old.pole_real + 1j * old.pole_imag)
    read = (new.read_real + 1j * new.read_imag) * (old.read_real - 1j * old.read_imag)
    change, slope = {
        "mix": (new.mix - old.mix, gradient.mix),
        "radius": (np.log(np.abs(turn)), gradient.log_radius),
        "angle": (np.angle(turn), gradient.angle),
        "phase": (np.angle(read), gradient.phase),
        "level": (new.level - old.level, gradient.level),
    }[moved]
    signs = np.sign(change * slope)[np.abs(change) > 1e-5]
    assert len(signs) > 100 and signs.mean() < -0.8


def test_selection_takes_what_is_missing_and_not_copies_of_the_best():
    rng = np.random.default_rng(0)
    targets = np.eye(3, dtype="f4")[np.arange(300) % 3]
    roots = rng.normal(size=(300, 1, 200)).astype("f4")
    roots[:, 0, :100] = 10 * targets[:, :1] + roots[:, 0, :100]
    roots[:, 0, 100:140] += 3 * targets[:, 1:2]
    chosen = select(roots, targets, 4, rng)
    assert len(set(chosen)) == 4 and chosen[0] < 100 <= chosen[1] < 140


def test_a_small_learned_encoder_can_still_be_taught_a_new_class():
    model = train(segments(10), {"neurons": 32})
    taught = adapt(model, segments(10, classes=["odd"]))
    assert evaluate(taught, segments(10, seed=1, classes=[*CLASSES, "odd"])).accuracy > 0.95


def test_the_order_within_a_segment_is_kept_only_where_it_helps():
    def bursts(count, seed):
        rng = np.random.default_rng(seed)
        for n in range(count):
            samples = rng.normal(0, 0.1, (200, 1))
            samples[30 + 100 * (n % 2) :][:40] *= 10
            yield segment(samples, "late" if n % 2 else "early")

    def roaming(count):
        rng = np.random.default_rng(0)
        for n in range(count):
            samples = rng.normal(0, 0.1, (200, 1))
            samples[rng.integers(160) :][:40, 0] += np.sin((1 + n % 2) * np.arange(40))
            yield segment(samples, str(n % 2))

    model = train(list(bursts(30, 0)), {"neurons": 16})
    assert model.learner.network.pooling.ordered
    assert evaluate(model, list(bursts(30, 1))).accuracy == 1
    assert train(list(roaming(30)), {"neurons": 16}).learner.network.pooling.pools == 1


def test_an_encoder_that_was_fitted_to_noise_is_not_confident():
    def noise(count, seed):
        rng = np.random.default_rng(seed)
        return [segment(rng.normal(size=(40, 6)), "ab"[n % 2]) for n in range(count)]

    model = train(noise(80, 0), {})
    assert evaluate(model, noise(100, 1)).scored["confidence"].mean() < 0.65
    assert evaluate(adapt(model, noise(2, 2)), noise(100, 1)).scored["confidence"].mean() < 0.65


def test_confidence_is_that_of_a_new_recording_and_not_of_a_new_span():
    """The two classes differ in every recording, but in each in another way."""

    def recordings(seeds):
        for seed in seeds:
            rng = np.random.default_rng(seed)
            levels = np.tile(rng.normal(size=(2, 6)), (3, 1)).repeat(200, axis=0)
            series = Series.regular(numbered(6), levels + rng.normal(0, 0.3, levels.shape), RATE)
            spans = (
                Interval(200 * n * PERIOD, 200 * (n + 1) * PERIOD, "ab"[n % 2]) for n in range(6)
            )
            yield Recording(str(seed), (series,), tuple(spans))

    model = train(list(recordings(range(8))), LINEAR | {"neurons": 128, "fit": "random"})
    assert evaluate(model, list(recordings(range(8, 14)))).scored["confidence"].mean() < 0.75


def pushes(seed, directions, count=12, every=200):
    """A still arm, pushed for 0.4 s at a time."""
    rng = np.random.default_rng(seed)
    samples, spans = rng.normal([5, -40, 1], 0.1, (count * every, 3)), []
    for n in range(count):
        start, stop = (n + 1) * every - 40, (n + 1) * every
        samples[start:stop] += directions[n % len(directions)]
        spans += [(n * every, start, "none"), (start, stop, "push")]
    intervals = tuple(Interval(a * PERIOD, b * PERIOD, label) for a, b, label in spans)
    return Recording("arm", (Series.regular(numbered(3), samples, RATE),), intervals)


def test_brief_pushes_are_found_at_once_even_from_a_new_direction():
    model = train(
        [pushes(0, [[2, 0, 0], [0, 2, 0], [0, 0, -2], [-1, -1, 1]])], LINEAR | {"neurons": 128}
    )
    result = evaluate(model, [pushes(1, [[-2, 0, 0], [0, -2, -1], [0, 0, 2]])])
    assert model.frontend.window == 8
    assert (result.confusion.diagonal() / result.confusion.sum(axis=1)).min() > 0.85


def test_the_window_is_fitted_only_if_it_is_unset_and_never_grows():
    quick = LINEAR | {"neurons": 8, "fit": "random"}
    assert train([stream(CLASSES, 300)], quick).frontend.window == 50
    assert train([stream(CLASSES, 300)], quick | {"window_s": 1.0}).frontend.window == 100
    assert train([stream(CLASSES, 3000)], quick).frontend.window == 200


def test_a_rare_class_counts_for_more_in_a_large_training_set(monkeypatch):
    known = [case for n, case in enumerate(faint_tones(1600, 0)) if n % 4 or n % 40 == 0]
    fresh = list(faint_tones(400, 1))[::4]
    values = LINEAR | {"neurons": 64, "fit": "random"}
    balanced = evaluate(train(known, values), fresh).accuracy
    monkeypatch.setattr("spike_core.learning.ridge.class_weights", np.ones_like)
    assert balanced > evaluate(train(known, values), fresh).accuracy + 0.1


@pytest.mark.parametrize("ticks", [2, 5])
@pytest.mark.parametrize("neurons", [1, 3000])
def test_odd_sizes_and_dead_channels_train(ticks, neurons):
    cases = [segment(np.tile([n % 2, 0.0], (ticks, 1)), "ab"[n % 2]) for n in range(4)]
    model = train(cases, {"neurons": neurons})
    assert model.frontend.encoder.shape[1] == neurons
    assert evaluate(model, [replace(case, name="again") for case in cases]).accuracy == 1
