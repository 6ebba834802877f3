"""Events: trained or taught live, from rough labels or exact ones."""

from dataclasses import replace

import numpy as np
import pytest

from spike_core import Pipeline, SpikeError, Status, evaluate, load_model, train
from spike_core.base.settings import LabelSettings
from spike_core.formats.model_file import model_from_bytes, model_to_bytes
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.recording import SECOND, Interval
from spike_core.session.local import adapt
from support import PERIOD, RATE, bumpy, motion, segments, stream

SMALL = {"events": True, "neurons": 128}
FRESH = bumpy(["bump"] * 12, seed=50)


def samples_of(recording):
    return recording.series[0].samples


def rough(recording):
    """Labels of 3 s, with the event anywhere inside."""
    leads = np.random.default_rng(0).uniform(0.3, 2.4, len(recording.intervals)) * SECOND
    starts = [round(i.start_ns - lead) for i, lead in zip(recording.intervals, leads, strict=True)]
    names = [interval.label for interval in recording.intervals]
    labels = (Interval(a, a + 3 * SECOND, name) for a, name in zip(starts, names, strict=True))
    return replace(recording, intervals=tuple(labels))


def taught_live(kinds):
    pipeline = Pipeline.untrained(motion("slow", 500), RATE, IMU_FIELDS, events=True)
    drive, at = bumpy(kinds, seed=7), 0
    for _, end_ns, name in rough(drive).intervals:
        pipeline.feed(samples_of(drive)[at : end_ns // PERIOD])
        pipeline.answer, at = pipeline.teach(name, last_s=3), end_ns // PERIOD
    pipeline.reset()
    pipeline.events()
    return pipeline


@pytest.fixture(scope="module")
def live_model():
    return taught_live(["bump"] * 10).model


def check_each_is_found_once(model, recording=FRESH, within_s=0.1):
    scores = evaluate(model, [recording]).scores
    assert scores.counts() == {
        "found": len(recording.intervals),
        "missed": 0,
        "false": 0,
        "repeated": 0,
    }
    assert all(0 <= outcome.delay_s <= within_s for outcome in scores.outcomes)


def test_exact_labels(event_model):
    check_each_is_found_once(load_model(event_model))


def test_rough_labels_teach_the_event_and_not_the_time_around_it():
    check_each_is_found_once(train([rough(bumpy(["bump"] * 12))], SMALL))


def test_ten_rough_lessons_from_a_cold_start(live_model):
    check_each_is_found_once(live_model)


def test_a_lessons_answer_says_where_the_event_was_and_what_is_missing():
    message = taught_live(["bump"]).answer.message
    truth, label = bumpy(["bump"], 7).intervals[0], rough(bumpy(["bump"], 7)).intervals[0]
    said_s = float(message.split("the event began ")[1].split()[0])
    assert said_s == pytest.approx((label.end_ns - truth.start_ns) / SECOND, abs=0.06)
    assert "too little to promise 1 false alarm an hour, which takes about 2.0 h" in message


@pytest.mark.parametrize("live", [False, True])
def test_two_kinds_share_a_model(live):
    kinds = ["bump", "buzz"] * 8
    model = taught_live(kinds).model if live else train([bumpy(kinds)], {"events": True})
    assert model.classes == ("none", "bump", "buzz")
    check_each_is_found_once(model, bumpy(kinds[:8], seed=51), within_s=0.3)


def test_labels_named_none_are_background():
    drive = bumpy(["bump"] * 8)
    calm = replace(drive, intervals=(Interval(0, SECOND, "None"), *drive.intervals))
    assert model_to_bytes(train([calm], SMALL)) == model_to_bytes(train([drive], SMALL))


def test_an_event_has_its_times_and_labels_the_ticks_while_it_lasts(event_model):
    pipeline, truth = Pipeline.load(event_model), FRESH.intervals[0]
    labels = pipeline.feed(samples_of(FRESH)[:700])
    (event,) = pipeline.events()
    assert event.name == "bump" and event.confidence > 0.9 and not pipeline.events()
    assert truth.start_ns <= event.start_ns <= event.stamp_ns <= truth.start_ns + SECOND // 10
    named = [label.stamp_ns for label in labels if label.name == "bump"]
    assert named == list(range(event.stamp_ns, named[-1] + 1, PERIOD)) and len(named) < 60
    assert (labels[-1].name, labels[-1].status) == ("none", Status.OK)


def test_a_tick_at_a_time_gives_the_events_of_whole_blocks(live_model):
    whole, stepped = Pipeline(live_model), Pipeline(live_model)
    labels = whole.feed(samples_of(FRESH)[:2000])
    assert [stepped.step(sample).name for sample in samples_of(FRESH)[:2000]] == [
        x.name for x in labels
    ]
    assert len(events := whole.events()) == 4 and stepped.events() == events


def test_a_long_push_is_one_event(event_model):
    samples = motion("slow", 1200, 3)
    samples[400:800, 0] += 10 * np.minimum(np.arange(400) / 8, 1)
    (pipeline := Pipeline.load(event_model)).feed(samples)
    assert [
        400 <= e.stamp_ns // PERIOD < 410 for e in pipeline.events() if e.stamp_ns < 800 * PERIOD
    ] == [True]


@pytest.mark.parametrize("trained", [False, True])
def test_that_was_nothing_ends_that_kind_of_false_alarm(trained, event_model, live_model):
    pipeline = Pipeline(load_model(event_model) if trained else live_model)

    def door(seed):
        samples = motion("slow", 900, seed)
        samples[600:620, 0] += 9 * np.sin(np.pi * np.arange(20) / 20)
        samples[600:620, 3:] += 6 * np.tile([[1], [1], [-1], [-1]], (5, 3))
        pipeline.reset()
        pipeline.feed(samples[:750])
        return pipeline.events()

    assert door(1)
    pipeline.teach("none", last_s=3)
    assert not door(1) and not door(2)
    check_each_is_found_once(pipeline.model, within_s=0.15)


def test_the_sensitivity_is_live(live_model):
    faint = motion("slow", len(samples_of(FRESH)), 50)
    faint += np.linspace(0.1, 0.6, len(faint))[:, None] * (samples_of(FRESH) - faint)
    pipeline, counts = Pipeline(live_model), []
    for rate in (0.001, 1, 1000):
        pipeline.configure(false_alarms_per_hour=rate)
        pipeline.reset()
        pipeline.feed(faint)
        counts.append(len(pipeline.events()))
    assert counts == sorted(counts) and counts[0] < counts[-1]


def test_the_rate_that_is_set_is_the_rate_on_fresh_background():
    def noisy(seed, count):
        """The background has bumps of its own, mostly smaller."""
        drive, rng = bumpy(["bump"] * count, seed, every=3000), np.random.default_rng(seed)
        for first in range(150, len(samples_of(drive)) - 100, 200):
            samples_of(drive)[first : first + 20, rng.integers(3)] += rng.uniform(
                0, 7
            ) * np.hanning(20)
        return drive

    model = train([noisy(seed, 5) for seed in range(5)], SMALL)
    fresh = [noisy(seed, 5) for seed in range(10, 15)]
    measured = evaluate(model, fresh, LabelSettings(false_alarms_per_hour=200)).summary()
    assert 100 < measured["false_per_hour"] < 400 and measured["missed"] == 0


def test_a_saved_model_goes_on_learning_as_the_running_one_does(live_model):
    results = []
    for model in (live_model, model_from_bytes(model_to_bytes(live_model))):
        (pipeline := Pipeline(model)).feed(samples_of(FRESH)[:550])
        pipeline.teach("bump", last_s=3)
        results.append((pipeline.events(), model_to_bytes(pipeline.model)))
    assert results[0] == results[1] and len(results[0][0]) == 1


def test_a_full_memory_keeps_the_events(live_model):
    pipeline = Pipeline(live_model)
    pipeline.hold("none")
    pipeline.feed(motion("slow", 25_000, 9))
    pipeline.hold("")
    assert sum(pipeline.model.examples().values()) == 768
    assert pipeline.model.examples()["bump"] == live_model.examples()["bump"]
    check_each_is_found_once(pipeline.model)


def test_what_cannot_be_an_event_is_refused(live_model):
    pipeline = Pipeline(live_model)
    pipeline.feed(motion("slow", 1500))
    for attempt, reason in (
        (lambda: pipeline.teach("bump", last_s=3), "nothing in it stands out"),
        (lambda: pipeline.hold("bump"), "teach each event with last_s"),
        (lambda: pipeline.forget("none"), "background"),
        (lambda: pipeline.rename("none", "calm"), "background"),
        (lambda: pipeline.teach("None", last_s=3), "only in case"),
    ):
        with pytest.raises(SpikeError, match=reason):
            attempt()
    assert pipeline.model is live_model
    pipeline.rename("bump", "none")
    assert pipeline.feed(samples_of(FRESH))[-1].name == "none" and not pipeline.events()


def test_events_in_quick_succession_can_be_taught_by_exact_labels():
    drive, refused = bumpy(["bump"] * 20, 3, every=70), []
    blank = Pipeline.untrained(motion("slow", 500), RATE, IMU_FIELDS, events=True).model
    model = adapt(blank, [drive], on_answer=lambda answer: refused.append(answer.verdict))
    assert not any(refused) and evaluate(model, [FRESH]).summary()["found"] >= 11


def test_a_label_that_starts_within_its_event_teaches_the_events_start():
    pipeline = Pipeline.untrained(motion("slow", 500), RATE, IMU_FIELDS, events=True)
    first = FRESH.intervals[0].start_ns // PERIOD
    pipeline.feed(samples_of(FRESH)[: first + 312])
    said_s = float(pipeline.teach("bump", last_s=3).message.split("began ")[1].split()[0])
    assert said_s == pytest.approx(3.12, abs=0.06)


def test_the_background_may_be_taught_first():
    pipeline = Pipeline.untrained(motion("slow", 500), RATE, IMU_FIELDS, events=True)
    pipeline.feed(motion("slow", 1000))
    pipeline.teach("none", last_s=10)
    pipeline.feed(samples_of(FRESH)[:550])
    pipeline.teach("bump", last_s=3)
    assert pipeline.classes == ("none", "bump")


@pytest.mark.parametrize(
    ("data", "values", "normal", "reason"),
    [
        ([bumpy(["bump"] * 3)], {}, False, "only the class 'bump'.*--events.*--normal"),
        ([stream(["slow"])], SMALL, False, "leave no background"),
        ([bumpy(["bump"])], SMALL, False, "one event is too few"),
        ([bumpy([])], SMALL, False, "no labelled events"),
        (segments(2), SMALL, False, "needs streams"),
        ([bumpy(["bump"])], SMALL, True, "choose --events or --normal"),
        ([bumpy(["bump"])], SMALL | {"loss": "step"}, False, "loss `pooled`"),
        ([stream(["slow"], 50)], {}, True, "longer than `window_s`"),
    ],
)
def test_training_that_cannot_work_is_refused(data, values, normal, reason):
    with pytest.raises(SpikeError, match=reason):
        train(data, values, normal=normal)
