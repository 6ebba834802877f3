"""A sensor that no longer reads as it did in training."""

import numpy as np
import pytest

from rig import SMALL, Rig
from spike_core import Pipeline, load_model, save_model, train
from spike_core.checks.activity import encoder_trouble
from spike_core.checks.causes import Change
from spike_core.network.decision import Status
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.corrections import corrected, correctors
from spike_core.runtime.encoding import Encoding
from spike_core.sampling.ticks import Ticks
from support import CLASSES, PERIOD, bumpy, motion, segments, stream

DEGREES, DEAD = "angular_velocity scale 57.2958", "angular_velocity.y scale 0"
NO_NOVELTY = {"max_novelty": 1e6}


def changed(samples, *texts):
    return np.array(list(map(*correctors(texts, [IMU_FIELDS]), samples.tolist())))


def statuses(labels):
    return {label.status for label in labels}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (DEGREES, "angular_velocity is 57 times larger than in training: degrees?"),
        ("linear_acceleration scale 0.102", "'linear_acceleration scale 9.80665'"),
        (DEAD, "angular_velocity.y does not move"),
        ("rotate 90 0 0", "Try the correction 'rotate -90 0 0'"),
        ("rotate 0 0 90", "Try the correction 'rotate 0 0 -90'"),
        ("linear_acceleration.x offset 5", "linear_acceleration.x has a higher level"),
        ("angular_velocity.z scale 1000", "angular_velocity.z moves about 1000 times more"),
    ],
)
def test_a_change_is_named_and_no_label_is_ok(stream_model, change, cause):
    samples, model = changed(motion("fast", 600, 9), change), load_model(stream_model)
    encoding = Encoding(model.frontend)
    list(encoding.feed(Ticks(0, PERIOD, samples, restart=True)))
    assert cause in encoding.checks.cause.text
    assert statuses(Pipeline(model, **NO_NOVELTY).feed(samples)[200:]) == {Status.CHANGED}
    unchecked = Pipeline(model, check_sensor=False, **NO_NOVELTY)
    assert statuses(unchecked.feed(samples)[200:]) == {Status.OK}


def test_a_slower_sensor_is_named(stream_model):
    encoding = Encoding(load_model(stream_model).frontend)
    list(encoding.feed(Ticks(0, PERIOD, motion("slow", 400)[::4].repeat(4, axis=0), True)))
    assert "a lower rate?" in encoding.checks.cause.text


def test_new_sound_data_and_a_bump_stay_ok_and_a_mended_sensor_recovers(stream_model):
    samples = stream(CLASSES * 2, 400, seed=7).series[0].samples
    samples[1000:1005] += 30
    pipeline = Pipeline.load(stream_model, **NO_NOVELTY)
    assert statuses(pipeline.feed(samples)[25:]) == {Status.OK}
    assert pipeline.feed(changed(motion("fast", 2000), DEGREES))[-1].status == Status.CHANGED
    assert pipeline.feed(motion("fast", 500))[-1].name == "fast"


def test_batching_changes_no_status(stream_model):
    samples = np.vstack([motion("fast", 150), changed(motion("fast", 350), DEAD)])
    whole, single = (Pipeline.load(stream_model, **NO_NOVELTY) for _ in range(2))
    labels = whole.feed(samples)
    assert [single.step(sample) for sample in samples] == labels
    assert statuses(labels) == {Status.UNKNOWN, Status.OK, Status.CHANGED}


def test_a_segment_is_judged_at_its_end(segment_model):
    pipeline = Pipeline.load(segment_model, **NO_NOVELTY)
    assert pipeline.classify(changed(motion("fast", 44, 9), DEGREES)).status == Status.CHANGED
    sound = [pipeline.classify(segment.series[0].samples) for segment in segments(10, seed=3)]
    assert statuses(sound) == {Status.OK}


def test_a_class_that_is_taught_under_a_change_is_ok_under_it_after_a_crash_too(
    stream_model, tmp_path
):
    rig = Rig(tmp_path, stream_model)

    def last_label(change):
        rig.deliver(rig.sensor.messages(changed(motion("fast", 600), change)))
        rig.settle()
        return rig.labels[-1]

    assert last_label("rotate 90 0 0").status != Status.OK
    rig.session.teach("fast", None, None, 3.0)
    rig.settle()
    rig.restart(killed=True)
    assert last_label("rotate 90 0 0").name == "fast"
    assert rig.model.accepted == {"fast": Change.TURNED | Change.RANGE}
    assert last_label(DEAD).status != Status.OK
    assert list(rig.model.renamed("fast", "quick").accepted) == ["quick"]
    assert not rig.model.without("fast").accepted
    save_model(rig.model, tmp_path / "m.spike")
    assert load_model(tmp_path / "m.spike").accepted == rig.model.accepted


def test_a_second_classifier_knows_its_own_training_data(stream_model):
    louder = corrected(stream(("slow", "fast") * 2), ["angular_velocity scale 20"])
    model = train([louder], {"hidden": [0]}, encoder=load_model(stream_model))
    samples = changed(motion("fast", 400, 9), "angular_velocity scale 20")
    assert Pipeline(model, **NO_NOVELTY).feed(samples)[-1].name == "fast"


def test_a_cold_start_flags_nothing():
    pipeline = Pipeline.untrained(motion("still", 500), 100, IMU_FIELDS, **SMALL)
    for name in ("slow", "fast"):
        pipeline.feed(motion(name, 300))
        pipeline.teach(name, last_s=2)
    assert Status.CHANGED not in statuses(pipeline.feed(changed(motion("fast", 400), DEGREES)))


def test_the_first_ticks_of_a_stream_are_not_confident(stream_model):
    labels = Pipeline.load(stream_model, **NO_NOVELTY).feed(motion("fast", 60))
    assert labels[0].scores == pytest.approx([1 / 3] * 3)
    assert max(label.confidence for label in labels[:6]) < 0.5
    assert [label.name for label in labels] == ["unknown"] * 25 + ["fast"] * 35


@pytest.mark.parametrize(
    ("size", "fired", "trouble"),
    [
        (1, True, ""),
        (0, False, ""),
        (1, False, "silent"),
        (1e-6, True, "silent"),
        (1e4, True, "saturated"),
    ],
)
def test_a_silent_or_saturated_encoder_is_told_from_a_sound_one(size, fired, trouble):
    ticks = size * np.random.default_rng(0).normal(size=(500, 6))
    assert encoder_trouble(ticks, fired).partition(":")[0] == trouble


@pytest.mark.parametrize(
    ("mounting", "turn"), [("any-heading", "rotate 0 0 130"), ("any", "rotate 70 20 130")]
)
def test_training_for_any_mounting_holds_when_the_sensor_is_turned(mounting, turn):
    data = [stream(CLASSES, 200, seed) for seed in range(2)]
    values = SMALL | {"mounting": mounting, "fit": "selected", "hidden": [0]}
    pipeline = Pipeline(train(data, values))
    names = [pipeline.feed(changed(motion(name, 300, 9), turn))[-1].name for name in CLASSES]
    assert names == list(CLASSES)


def test_a_change_hides_no_event_and_no_alarm(event_model, alarm_model):
    samples = changed(bumpy(["bump"] * 3, seed=4).series[0].samples, "angular_velocity.y scale 0")
    for path, most in ((event_model, 1e6), (alarm_model, 1.0)):
        checked, plain = (
            Pipeline.load(path, check_sensor=on, max_novelty=most) for on in (True, False)
        )
        labels = [pipeline.feed(samples) for pipeline in (checked, plain)]
        events = checked.events()
        assert events
        assert events == plain.events()
        assert (Status.CHANGED in statuses(labels[0])) == (path == event_model)
