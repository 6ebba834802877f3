"""What lessons do to the default model."""

import numpy as np
import pytest

from spike_core import evaluate, train
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.device import Device
from spike_core.formats.model_file import model_from_bytes, model_to_bytes
from spike_core.learning.examples import clip_examples
from spike_core.learning.memory import CAPACITY
from spike_core.learning.model import Model
from spike_core.learning.raster import Clip, Raster
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.recording import Recording, Series
from support import CLASSES, RATE, motion, segments, stream

SMALL = {"neurons": 256, "window_s": 0.5}


@pytest.fixture(scope="module")
def blank():
    return Model.blank(train([stream(CLASSES)], SMALL).frontend, NetworkSettings())


def clip_of(model, samples, lead_in=100, offset=0):
    """A segment if it has no lead-in."""
    spikes = Device(model.frontend).raster(samples)
    raster = Raster(*spikes.shape)
    raster.write(offset, spikes)
    return Clip(raster, offset, offset + lead_in, offset + len(spikes), segment=not lead_in)


def taught(model, name, samples, **where):
    return model.taught(name, [clip_of(model, samples, **where)], True)[0]


def labels_of(model, samples):
    """The likeliest class and the novelty at each tick of a stream, once it has settled."""
    network, spikes = model.learner.network, Device(model.frontend).raster(samples)
    out = np.zeros((len(spikes), len(model.classes) + 1), np.float32)
    network.run(spikes, network.new_state(), 0, False, out)
    return np.array(model.classes)[out[100:, :-1].argmax(axis=1)], out[100:, -1]


def noisy(label, ticks, seed, noise=1.2):
    """Hard enough to tell apart that a class needs many examples."""
    return motion(label, ticks, seed) + np.random.default_rng(seed).normal(0, noise, (ticks, 6))


@pytest.mark.parametrize("start", ["blank", "base", "step"])
def test_the_model_depends_on_the_lessons_alone(blank, start):
    """Not on saves and loads between them, nor on where their spikes lay in the history."""
    model = {
        "blank": lambda: blank,
        "base": lambda: train([stream(CLASSES * 2, 1800)], SMALL),
        "step": lambda: train([stream(CLASSES)], SMALL | {"loss": "step", "hidden": [8]}),
    }[start]()
    first_bytes, rng = model_to_bytes(model), np.random.default_rng(0)
    straight = reloaded = model
    for seed in range(16):
        label = (*CLASSES, "odd")[rng.integers(3 + (seed > 10))]
        samples = motion(label, rng.integers(300, 1500), seed // 2)
        straight = taught(straight, label, samples)
        reloaded = taught(reloaded, label, samples, offset=int(rng.integers(2**40)))
        reloaded = model_from_bytes(model_to_bytes(reloaded))
        assert model_to_bytes(reloaded) == model_to_bytes(straight)
    assert model_to_bytes(model) == first_bytes
    assert start == "step" or sum(straight.examples().values()) == CAPACITY


def test_a_lesson_is_in_force_at_once_even_if_the_model_was_right_already(blank):
    model = blank
    for label in CLASSES:
        model = taught(model, label, motion(label, 600))
    after = taught(model, "slow", motion("slow", 150, 1))
    assert after.examples()["slow"] > model.examples()["slow"]
    assert (after.learner.network.readout.weights != model.learner.network.readout.weights).any()


def test_a_very_long_lesson_is_cut_into_no_more_examples_than_can_be_kept(blank):
    clip = clip_of(blank, motion("slow", 40_000))
    roots, _ = clip_examples(blank.learner.network, clip, blank.frontend.window)
    assert CAPACITY <= len(roots) < 1.05 * CAPACITY


def test_a_class_that_was_taught_briefly_holds_while_others_are_taught(blank):
    model = taught(blank, "fast", noisy("fast", 200, 0))
    for seed in range(1, 9):
        label = ("slow", "buzz")[seed % 2]
        model = taught(model, label, noisy(label, 1100, seed))
    for label in CLASSES:
        assert (labels_of(model, noisy(label, 3000, 20))[0] == label).mean() > 0.9, label


def test_segments_that_are_taught_again_do_not_make_fresh_ones_unknown():
    def cases(seeds):
        pairs = ((label, noisy(label, 40, seed, 0.7)) for seed in seeds for label in CLASSES)
        return [Recording.of_segment("", Series.regular(IMU_FIELDS, x, RATE), k) for k, x in pairs]

    model = again = train(cases(range(15)), {})
    for case in cases(range(15))[::-1]:
        again = taught(again, case.intervals[0].label, case.series[0].samples, lead_in=0)
    before, after = (evaluate(m, cases(range(20, 60))).scored["novelty"] for m in (model, again))
    assert np.quantile(after, 0.9) < np.quantile(before, 0.9) + 0.1 and after.max() < 1


@pytest.mark.parametrize("lessons_per_class", [1, 3])
def test_a_stream_that_is_taught_again_does_not_make_fresh_input_unknown(blank, lessons_per_class):
    lessons = [(k, noisy(k, 400, n, 0.7)) for k in CLASSES for n in range(lessons_per_class)]
    model = blank
    for label, samples in lessons:
        model = taught(model, label, samples)
    again = model
    for label, samples in lessons[::-1]:
        again = taught(again, label, samples[:-2], lead_in=103)
    before, after = (labels_of(m, noisy("fast", 4000, 50, 0.7))[1] for m in (model, again))
    assert np.quantile(after, 0.9) < np.quantile(before, 0.9) + 0.1


@pytest.mark.parametrize("ticks", [600, 1800], ids=["remembered", "with a base"])
def test_recall_falls_for_the_class_whose_input_is_taught_as_another(ticks):
    model = train([stream(CLASSES * 2, ticks)], SMALL)
    right = taught(model, "slow", motion("slow", 1000, 9))
    wrong = taught(model, "slow", motion("fast", ticks, 1))  # as in the training stream
    assert min(model.recall().values()) > 0.9 and min(right.recall().values()) > 0.9
    assert wrong.recall()["fast"] < 0.8 and wrong.recall()["buzz"] > 0.9


def test_recall_does_not_count_what_a_base_has_only_learned_by_heart(monkeypatch):
    monkeypatch.setattr("spike_core.learning.memory.CAPACITY", 60)
    noise = (Series.regular(IMU_FIELDS, motion("still", 40, n), RATE) for n in range(100))
    cases = [Recording.of_segment("", series, "ab"[n % 2]) for n, series in enumerate(noise)]
    model = train(cases, {"hidden": [0]})
    assert evaluate(model, cases).accuracy > 0.95
    assert np.mean(list(model.recall().values())) < 0.7


def test_a_class_with_one_example_recalls_it():
    model = train(segments(1), {"neurons": 64})
    assert model.recall() == dict.fromkeys(CLASSES, 1.0)


@pytest.mark.parametrize(("old", "new"), [("buzz", "slow"), ("slow", "odd"), ("odd", "fast")])
def test_classes_of_a_large_training_set_can_be_merged_and_forgotten(old, new):
    model = taught(train([stream(CLASSES * 2, 1800)], SMALL), "odd", motion("odd", 900))
    merged, rest = model.renamed(old, new), model.without(old)
    for label in model.classes:
        samples = motion(label, 300, 5)
        assert set(labels_of(merged, samples)[0]) == {new if label == old else label}
        assert label == old or set(labels_of(rest, samples)[0]) == {label}


def test_a_model_that_has_forgotten_everything_learns_again():
    model = train([stream(CLASSES * 2, 1800)], SMALL)
    for label in CLASSES:
        model = model.without(label)
    model = model_from_bytes(model_to_bytes(model))
    assert model.examples() == {} and model.recall() == {}
    for label in ("odd", "slow"):
        model = taught(model, label, motion(label, 400))
    assert set(labels_of(model, motion("odd", 300, 1))[0]) == {"odd"}
