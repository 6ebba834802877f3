import gc
import tracemalloc

import numpy as np
import pytest

from spike_core import Pipeline, SpikeError, Status
from spike_core.learning import memory
from support import CLASSES, RATE, motion


def cold(**settings):
    return Pipeline.untrained(motion("still", 500), RATE, **settings)


def hold(pipeline, label, ticks, seed=0):
    pipeline.hold(label)
    pipeline.feed(motion(label, ticks, seed))
    pipeline.hold("")


def name_of(pipeline, label):
    return pipeline.feed(motion(label, 1200, seed=9))[-1].name


def test_samples_one_by_one_give_the_labels_of_a_block(stream_model):
    samples = np.vstack([motion("slow", 700), motion("fast", 700)])
    stepper = Pipeline.load(stream_model)
    labels = Pipeline.load(stream_model).feed(samples)
    assert [stepper.step(sample) for sample in samples] == labels
    assert (labels[699].name, labels[-1].name) == ("slow", "fast")


def test_a_segment_gets_one_label_whatever_came_before(segment_model):
    pipeline = Pipeline.load(segment_model)
    first = pipeline.classify(motion("fast", 40, 5))
    pipeline.feed(motion("slow", 99))
    assert first.final and first.name == "fast"
    assert pipeline.classify(motion("fast", 40, 5)).scores == first.scores


def test_unfamiliar_or_unsure_input_is_unknown(stream_model):
    for samples in (motion("slow", 400)[:, ::-1], 30 * motion("slow", 400), motion("still", 400)):
        assert Pipeline.load(stream_model).feed(samples)[-1][:2] == ("unknown", Status.UNKNOWN)
    unsure = Pipeline.load(stream_model, min_confidence=1).feed(motion("slow", 400))[-1]
    assert (unsure.name, unsure.best) == ("unknown", "slow")


def test_smoothing_delays_a_change(stream_model):
    samples = np.vstack([motion("slow", 300), motion("fast", 500)])
    quick, steady = (
        [x.best for x in Pipeline.load(stream_model, smoothing=s).feed(samples)] for s in (0, 1)
    )
    assert 300 <= quick.index("fast", 100) < steady.index("fast", 100) - 30


def test_a_cold_start_at_rest_learns_a_minute_of_each_class_and_keeps_them_all():
    pipeline = cold()
    assert pipeline.step(motion("slow", 1)[0]).status == Status.UNTRAINED
    for label in CLASSES:
        hold(pipeline, label, 6000)
    assert [name_of(pipeline, label) for label in CLASSES] == list(CLASSES)


def test_a_lesson_may_lie_in_the_past_but_not_beyond_the_history():
    pipeline = cold()
    for label in ("slow", "fast"):
        pipeline.feed(motion(label, 7000))
        pipeline.teach(label, last_s=30)
    with pytest.raises(SpikeError, match="before the oldest spikes"):
        pipeline.teach("buzz", last_s=61)
    assert pipeline.classes == ("slow", "fast") and name_of(pipeline, "slow") == "slow"


@pytest.mark.parametrize("loss", ["pooled", "step"])
def test_undo_takes_back_a_whole_lesson_and_a_forgetting(tmp_path, loss):
    pipeline = cold(loss=loss, neurons=64)
    hold(pipeline, "slow", 500)
    hold(pipeline, "fast", 500)
    pipeline.save(tmp_path / "before")
    hold(pipeline, "buzz", 900)
    pipeline.forget("slow")
    assert pipeline.classes == ("fast", "buzz") and len(pipeline.step(np.zeros(6)).scores) == 2
    assert [pipeline.undo(), pipeline.undo()] == ["forgetting 'slow'", "the lesson 'buzz'"]
    pipeline.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_forgetting_leaves_the_others_and_can_leave_none(stream_model):
    pipeline = Pipeline.load(stream_model)
    pipeline.forget("buzz")
    assert [name_of(pipeline, label) for label in CLASSES] == ["unknown", "fast", "slow"]
    pipeline.forget("fast")
    pipeline.forget("slow")
    assert pipeline.step(np.zeros(6)).status == Status.UNTRAINED


@pytest.mark.parametrize("sample", [[np.nan] * 6, [np.inf] * 6, [1.0], [1.0] * 7])
def test_a_bad_sample_is_refused_and_changes_nothing(stream_model, sample):
    pipeline, untouched = Pipeline.load(stream_model), Pipeline.load(stream_model)
    for one in (pipeline, untouched):
        one.feed(motion("slow", 20))
    with pytest.raises(SpikeError):
        pipeline.step(sample)
    assert pipeline.step(np.ones(6)) == untouched.step(np.ones(6))


def test_a_wild_reading_is_survived(stream_model):
    pipeline = Pipeline.load(stream_model)
    assert np.isfinite(pipeline.step(np.full(6, 1e300)).scores).all()
    assert name_of(pipeline, "fast") == "fast"


def test_memory_stops_growing_while_it_learns(monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 64)
    pipeline, sizes = cold(neurons=128), []
    tracemalloc.start()
    for lesson in range(60):
        hold(pipeline, CLASSES[lesson % 3], 1000, lesson)
        if lesson in (29, 59):
            gc.collect()  # which also empties the interpreter's lists of spare tuples
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < sizes[0] + 50_000


def test_lessons_are_answered_and_classes_renamed_and_merged(stream_model):
    pipeline = Pipeline.load(stream_model)
    with pytest.raises(SpikeError, match="differs from the class 'slow'"):
        pipeline.hold("SLOW")
    pipeline.hold("odd")
    pipeline.feed(motion("odd", 300))
    pipeline.rename("buzz", "hum")  # the label is still held afterwards
    pipeline.feed(motion("odd", 400))
    answer = pipeline.hold("")
    assert answer.seconds == pytest.approx(4) and answer.effects.keys() == {"hum", "fast", "slow"}
    pipeline.rename("fast", "hum")
    assert [name_of(pipeline, label) for label in ("buzz", "fast", "odd")] == ["hum", "hum", "odd"]
    assert pipeline.undo() == "merging 'fast' into 'hum'"
