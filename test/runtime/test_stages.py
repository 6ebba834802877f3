import os

import numpy as np
import pytest

from spike_core import SpikeError, load_model, train
from spike_core.base.node_settings import KeepingSettings
from spike_core.base.settings import LabelSettings
from spike_core.learning.learner import Feedback
from spike_core.runtime.classifier import Classifier
from spike_core.runtime.encoding import Encoding
from spike_core.runtime.keeper import Keeper
from spike_core.runtime.lessons import Lessons
from spike_core.sampling.ticks import Ticks
from support import CLASSES, PERIOD, motion, segments

SAMPLES = np.vstack([motion(label, 40) for label in CLASSES])


def play(model, marks):
    """Each mark is (the tick before which it arrives, start, stop). Gives final labels, lessons."""
    encoding, classifier, lessons = (
        Encoding(model.frontend),
        Classifier(model, LabelSettings()),
        Lessons(60),
    )
    labels = []

    def take(blocks):
        for block in blocks:
            labels.extend(label for label in classifier.process(block) if label.final)
            lessons.record(block)

    for tick in range(len(SAMPLES) + 30):
        for _, start, stop in (mark for mark in marks if mark[0] == tick):
            encoding.mark(start * PERIOD, stop and stop * PERIOD)
        take(encoding.catch_up())
        if tick < len(SAMPLES):
            take(encoding.feed(Ticks(tick, PERIOD, SAMPLES[tick : tick + 1])))
    return labels, lessons


@pytest.mark.parametrize("seed", range(6))
def test_a_late_mark_gives_the_label_and_the_lesson_of_a_timely_one(segment_model, seed):
    model, delays = load_model(segment_model), np.random.default_rng(seed).integers(65, size=3)
    arrivals = np.maximum.accumulate(np.array([0, 40, 80]) + delays).tolist()
    timely, _ = play(model, [(0, start, start + 40) for start in (0, 40, 80)])
    labels, lessons = play(
        model, [(at, start, start + 40) for at, start in zip(arrivals, (0, 40, 80), strict=True)]
    )
    assert labels == timely and [label.name for label in labels] == list(CLASSES)
    lessons.request("fast", 40 * PERIOD, 80 * PERIOD, 0)
    ((clip,),) = (lesson.clips for lesson in lessons.due(40))
    assert (
        clip.segment
        and (
            clip.raster.read(clip.first, clip.stop)
            == Encoding(model.frontend).device.raster(SAMPLES[40:80])
        ).all()
    )


def test_an_open_segment_ends_at_the_next_start_or_when_told(segment_model):
    model = load_model(segment_model)
    labels, _ = play(model, [(0, 0, None), (40, 40, None), (90, 40, 80)])
    assert labels == play(model, [(0, 0, 40), (0, 40, 80)])[0]


def test_a_lesson_waits_for_its_spikes_and_skips_stale_ones(stream_model):
    encoding, lessons = Encoding(load_model(stream_model).frontend), Lessons(60)
    lessons.request("a", 10 * PERIOD, 110 * PERIOD, 0)
    for first in (0, 40, 80):
        assert not lessons.due(50)
        for block in encoding.feed(
            Ticks(first, PERIOD, SAMPLES[first : first + 40], stale=first == 40)
        ):
            lessons.record(block)
    assert [(clip.first, clip.stop) for clip in lessons.due(50)[0].clips] == [(10, 40), (80, 110)]


def test_late_foreign_or_broken_feedback_changes_nothing():
    frontend = train(segments(2), {"encoder": "population-optimized", "epochs": 1}).frontend
    encoding, signal = Encoding(frontend), np.ones((20, frontend.neurons), np.float32)
    for first in range(0, 12_000, 120):
        list(encoding.feed(Ticks(first, PERIOD, SAMPLES)))
    good = Feedback(frontend.origin, 11_000 * PERIOD, 0.01, signal)
    for change in (
        {"stamp_ns": 0},
        {"encoder": 1},
        {"signal": signal * np.nan},
        {"signal": signal[:, 1:]},
        {"learning_rate": 9.0},
    ):
        assert not encoding.apply(good._replace(**change))
    assert encoding.device.frontend is frontend
    assert encoding.apply(good) and encoding.device.frontend.revision == frontend.revision + 1


@pytest.mark.parametrize("name", ["../out", "/etc/x", "a/b", "", ".", "link"])
def test_names_cannot_leave_the_model_folder(tmp_path, segment_model, name):
    (tmp_path / "link.spike").symlink_to(segment_model)
    keeper = Keeper(KeepingSettings(model_dir=str(tmp_path)), "", "/classifier")
    with pytest.raises(SpikeError):
        keeper.load(name)
    with pytest.raises(SpikeError):
        keeper.save(load_model(segment_model), name, overwrite=True)


def test_starting_afresh_sets_the_old_autosave_aside(tmp_path, segment_model, stream_model):
    def keeper(resume):
        return Keeper(KeepingSettings(model_dir=str(tmp_path), resume=resume), "", "/classifier")

    keeper(True).keep(load_model(segment_model))
    assert keeper(True).model.segments and keeper(False).model is None
    abandoned = keeper(True).autosave.with_name(f".cold.spike.{2**22 + os.getpid()}.partial")
    abandoned.touch()
    keeper(False).keep(load_model(stream_model))
    assert sorted(load_model(path).segments for path in tmp_path.rglob("*.spike")) == [False, True]
    assert not abandoned.exists()
