"""Clocks that are set while a bag is recorded, that disagree, or that have no header."""

import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg

from bagging import FIELD, MS, SECOND, START, STORE, field, pack, time_of, write
from spike_core import Reading, load_data
from spike_core.recordings.bag_types import TEACH
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import joined

PERIOD, YEAR = 50 * MS, 365 * 86_400 * SECOND


def labelled_values(recording, channel):
    found = {}
    for run in joined(lay_on_grid(recording, [channel], 20)):
        for first, stop, label in run.spans(recording.intervals):
            found.setdefault(label, []).extend(run.samples[first:stop, 0].tolist())
    return found


@pytest.fixture
def halves(tmp_path):
    (tmp_path / "halves.csv").write_text("start,end,label\n0,10,calm\n10,20,rough\n")
    return Reading(labels=str(tmp_path / "halves.csv"))


HALVES = {"calm": list(range(200)), "rough": list(range(200, 400))}


@pytest.mark.parametrize("at", [20, 390])
@pytest.mark.parametrize(
    ("jump", "recorder_too"),
    [(YEAR, False), (YEAR, True), (30 * SECOND, False), (-3 * SECOND, False)],
)
def test_a_clock_that_is_set_leaves_labels_and_length_right(
    tmp_path, halves, jump, recorder_too, at
):
    messages = []
    for n in range(400):
        now, wrong = START + n * PERIOD, jump * (n < at)
        messages.append(("/m", FIELD, now - wrong * recorder_too, field(now - wrong, n)))
    (recording,) = load_data(write(tmp_path / "bag", messages), reading=halves)
    assert recording.extent.end_ns - recording.extent.start_ns == 20 * SECOND
    assert labelled_values(recording, "/m:magnetic_field.x") == HALVES
    assert any("/m: the time jumps by" in text and "was set" in text for text in recording.remarks)
    # The state is reset at the jump, as it is live.
    runs = joined(lay_on_grid(recording, recording.channels, 20))
    assert [len(run.samples) for run in runs] == [at, 400 - at]


def test_a_pause_of_the_recorder_stays_and_is_named(tmp_path):
    times = [START + n * PERIOD + (60 * SECOND - PERIOD) * (n >= 100) for n in range(400)]
    (recording,) = load_data(
        write(tmp_path / "bag", [("/m", FIELD, t, field(t, 0)) for t in times])
    )
    assert recording.series[0].times_ns.tolist() == times
    assert "jumps by +60.0 s after 5.0 s" in recording.remarks[0]


def test_lessons_from_before_the_clock_was_set_move_with_the_samples(tmp_path):
    stamps = [START + n * PERIOD - YEAR * (n < 100) for n in range(400)]
    messages = [("/m", FIELD, START + n * PERIOD, field(t, n)) for n, t in enumerate(stamps)]
    for label, first, stop in [("early", 10, 90), ("late", 200, 300)]:
        lesson = pack(TEACH, label, time_of(stamps[first]), time_of(stamps[stop]), 0.0)
        messages.append(("/teach", TEACH, START + (stop + 30) * PERIOD, lesson))
    (recording,) = load_data(write(tmp_path / "bag", messages))
    assert labelled_values(recording, "/m:magnetic_field.x") == {
        "early": list(range(10, 90)),
        "late": list(range(200, 300)),
    }


@pytest.mark.parametrize("topic", ["/a", "/b"])
def test_labels_fit_either_of_two_sensors_on_different_clocks(tmp_path, halves, topic):
    messages = [
        (name, FIELD, START + n * PERIOD, field(origin + n * PERIOD, n))
        for name, origin in [("/a", 900 * SECOND), ("/b", START)]
        for n in range(400)
    ]
    (recording,) = load_data(write(tmp_path / "bag", messages), reading=halves)
    assert labelled_values(recording, f"{topic}:magnetic_field.x") == HALVES


@pytest.mark.parametrize(
    ("kind", "first", "step", "trusted"),
    [
        ("px4_msgs/msg/Gyro", 5_000_000, 10_000, True),
        ("my_msgs/msg/Gyro", START // 1000, 10_000, True),
        ("my_msgs/msg/Gyro", START // MS, 10, False),
        ("my_msgs/msg/Gyro", START, 10 * MS, False),
    ],
)
def test_a_timestamp_field_in_microseconds_is_a_stamp(tmp_path, kind, first, step, trusted):
    STORE.register(get_types_from_msg("uint64 timestamp\nfloat32 rate", kind))
    arrivals = [START + n // 10 * 100 * MS + n % 10 * 50_000 for n in range(600)]
    messages = [("/g", kind, t, pack(kind, first + n * step, n)) for n, t in enumerate(arrivals)]
    (recording,) = load_data(write(tmp_path / "bag", messages), reading=Reading(["/g:rate"]))
    assert (recording.series[0].times_ns[0] == first * 1000) == trusted
    ticks = np.vstack([block.samples for block in lay_on_grid(recording, ["/g:rate"], 100)])
    assert ticks[:, 0].tolist() == list(range(600))
