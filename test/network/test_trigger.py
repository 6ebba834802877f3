import numpy as np
import pytest

from spike_core.network.answers import Event
from spike_core.network.peaks import Peaks
from spike_core.network.trigger import Experience, Rule, Trigger
from spike_core.recordings.recording import SECOND, Interval
from spike_core.reports.event_scores import EventScores

RULE = Rule(level=0.5, release=0.3, rest=2, lead=0.0, patience=9, settling=0)


def reports(rule, rows):
    trigger = Trigger(rule)
    steps = [trigger.step([1 - sum(row), *row]) for row in rows]
    return [(tick, step.label, step.ticks_ago) for tick, step in enumerate(steps) if step]


def test_a_dip_does_not_repeat_an_event_and_a_rest_does():
    evidence = [0.0, 0.4, 0.6, 0.1, 0.9, 0.4, 0.4, 0.9, 0.1, 0.1, 0.7]
    assert reports(RULE, [[value] for value in evidence]) == [(2, 1, 1), (10, 1, 0)]


def test_naming_waits_for_a_lead_or_for_the_end():
    patient, alike = RULE._replace(lead=1.0), [[0.45, 0.4]] * 2
    assert reports(patient, [*alike, *[[0.1, 0.8]] * 3]) == [(3, 2, 3)]
    assert reports(patient, [*alike, [0.1, 0.1]]) == [(2, 1, 2)]


def test_the_level_is_the_peak_that_the_rate_allows():
    peaks = Peaks.of([0.2, 0.9, 0.4, 0.5], 7200)
    assert [peaks.level(rate) for rate in (0.1, 1, 1.5, 2)] == pytest.approx([0.5, 0.5, 0.4, 0.2])
    assert not peaks.shortfall(1) and "2.0 h of background" in peaks.shortfall(0.5)


def test_a_stronger_event_is_never_less_sure():
    events = np.array([0.6, 0.8, 0.9, 1.0], np.float32)
    experience = Experience(Peaks.of([0.7, 0.3], 60), events, events + 1, 0 * events)
    sureness = [experience.precision(level) for level in (0.1, 0.5, 0.75, 3.0)]
    assert sureness == pytest.approx([5 / 8, 5 / 7, 4 / 5, 4 / 5])


def test_a_report_finds_one_event_and_the_rest_are_told_apart():
    truths = [Interval(n * SECOND, (n + 2) * SECOND, "bump") for n in (10, 20, 30)]
    said = [(5, "bump"), (10.5, "bump"), (11, "bump"), (21, "tap"), (32.5, "bump")]
    scores = EventScores()
    scores.add(0, truths, [Event(name, 1, 0, round(s * SECOND)) for s, name in said], 1806)
    assert scores.counts() == {"found": 2, "missed": 1, "false": 2, "repeated": 1}
    assert (scores.summary()["false_per_hour"], scores.summary()["median_delay_s"]) == (4, 1.5)
