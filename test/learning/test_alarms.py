"""Models of normal input alone, and the ranges behind them."""

from itertools import groupby

import numpy as np
import pytest

from spike_core import Pipeline, Status, evaluate, load_model
from spike_core.formats.model_file import model_from_bytes, model_to_bytes
from spike_core.learning.extremes import Extremes
from spike_core.network.ranges import Ranges
from spike_core.recordings.channels import IMU_FIELDS
from support import PERIOD, RATE, motion, stream


def humming(channel, seed=20, ticks=(1000, 2000)):
    samples, time = motion("slow", 4000, seed), np.arange(*ticks) / RATE
    samples[slice(*ticks), channel] += 0.5 * np.sin(2 * np.pi * 23 * time)
    return samples


def taught_live():
    pipeline = Pipeline.untrained(motion("slow", 500), RATE, IMU_FIELDS)
    for seed in range(6):
        pipeline.hold("normal")
        pipeline.feed(motion("slow", 2000, seed))
        pipeline.hold("")
    pipeline.reset()
    pipeline.events()
    return pipeline


def test_every_mode_is_normal_and_another_is_not(alarm_model):
    model = load_model(alarm_model)
    drives = [stream([mode], 2000, seed) for seed in (30, 31) for mode in ("slow", "fast")]
    counts = evaluate(model, [*drives, stream(["slow", "buzz"], 1000, 32)]).scores.counts()
    assert model.classes == ("normal",)
    assert counts == {"found": 1, "missed": 0, "false": 0, "repeated": 0}


@pytest.mark.parametrize("channel", [1, 5])
def test_an_alarm_holds_while_the_fault_lasts_and_names_its_channel(alarm_model, channel):
    pipeline = Pipeline.load(alarm_model)
    labels = pipeline.feed(humming(channel))
    (alarm,) = pipeline.events()
    assert (alarm.name, alarm.channels[0]) == ("unknown", IMU_FIELDS[channel])
    assert 1000 <= alarm.start_ns // PERIOD <= alarm.stamp_ns // PERIOD < 1300
    assert [name for name, _ in groupby(x.name for x in labels)] == ["normal", "unknown", "normal"]
    assert labels[1999].status == Status.UNKNOWN


def test_a_stuck_channel_is_named(alarm_model):
    samples = motion("fast", 1500, 21)
    samples[1000:, 3] = 0
    (pipeline := Pipeline.load(alarm_model)).feed(samples)
    assert [alarm.channels[0] for alarm in pipeline.events()] == [IMU_FIELDS[3]]


def test_a_tick_at_a_time_gives_the_alarm_of_whole_blocks(alarm_model):
    whole, stepped = Pipeline.load(alarm_model), Pipeline.load(alarm_model)
    labels = whole.feed(samples := humming(2)[:1500])
    assert [stepped.step(sample).name for sample in samples] == [label.name for label in labels]
    assert len(alarms := whole.events()) == 1 and stepped.events() == alarms


@pytest.mark.parametrize("live", [False, True])
def test_teaching_a_false_alarm_as_normal_ends_it_and_other_faults_still_show(alarm_model, live):
    pipeline = taught_live() if live else Pipeline.load(alarm_model)
    assert pipeline.feed(motion("slow", 1000, 40))[-1].name == "normal"
    assert pipeline.feed(motion("odd", 2000, 1))[-1].name == "unknown"
    answer = pipeline.teach("normal", last_s=5)
    assert "of normal input is too little to promise 1 false alarm an hour" in answer.message
    assert pipeline.feed(motion("odd", 2500, 1)[2000:])[-1].name == "normal"
    assert pipeline.feed(4 * motion("buzz", 300))[-1].name == "unknown"
    assert len(pipeline.events()) == 2


def test_a_higher_rate_is_more_sensitive_and_a_file_keeps_the_ranges(alarm_model):
    ranges = load_model(alarm_model).learner.network.ranges
    levels = [ranges.levels(rate) for rate in (0.01, 1, 100, 10_000)]
    assert (np.diff(levels, axis=0) < 0).all()
    again = model_from_bytes(model_to_bytes(load_model(alarm_model))).learner.network.ranges
    assert all(map(np.array_equal, ranges, again))


@pytest.mark.parametrize("seed", range(10))
def test_the_peaks_are_those_of_holding_each_stretch_out(seed):
    rng = np.random.default_rng(seed)
    levels, stretches = rng.integers(256, size=(40, 12), dtype=np.uint8), rng.integers(5, size=40)
    channels, extremes = np.array([0, 1, 1, 0]), Extremes.empty(12)
    for part in np.array_split(rng.permutation(40), 3):
        extremes = extremes.widened(levels[part], stretches[part], 1.0)
    expected = []
    for stretch in range(5):
        own, others = levels[stretches == stretch] / 255, levels[stretches != stretch] / 255
        above, below = own.max(0) - others.max(0), others.min(0) - own.min(0)
        squares = above.clip(0) ** 2 + below.clip(0) ** 2
        expected += [np.sqrt(np.bincount(np.tile(channels, 3), squares))] * bool(squares.any())
    assert extremes.peaks(channels) == pytest.approx(np.array(expected), abs=1e-6)
    wider = extremes.stretched(rng.integers(256, size=(9, 12), dtype=np.uint8))
    assert np.array_equal(wider.peaks(channels), extremes.peaks(channels))


def test_an_alarm_is_surer_the_more_normal_stretches_it_passes():
    peaks = np.array([[0.1], [0.2], [0.3]], np.float32)
    ranges = Ranges.unknown(np.zeros(1, np.int64), 1)._replace(peaks=peaks, seconds=3600.0)
    (level,) = ranges.levels(1)
    confidences = [ranges.confidence(1, excess / level) for excess in (0.05, 0.15, 0.25, 0.35)]
    assert confidences == pytest.approx([0.2, 0.4, 0.6, 0.8])
