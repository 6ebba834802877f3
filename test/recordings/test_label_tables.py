import json

import numpy as np
import pytest

from bagging import write_imu_bag
from spike_core import Reading, SpikeError, load_data
from spike_core.recordings.recording import SECOND
from support import table_text

PLAIN = "start,end,label\n0,20,still\n25,50,moving\n"
RIGHT = [(0, 20, "still"), (25, 50, "moving")]
REGIONS = json.dumps([{"start": a, "end": b, "timeserieslabels": [n]} for a, b, n in RIGHT])


def write_run(path, start=0):
    path.parent.mkdir(exist_ok=True)
    path.write_text(table_text({"time": start + np.arange(120) / 2, "a": np.sin(np.arange(120))}))
    return path


def label(data, text, **reading):
    (path := data.parent / "l.txt").write_text(text)
    return load_data(data, reading=Reading(labels=str(path), **reading))


def from_first_sample(recording):
    start = recording.extent.start_ns
    return [((a - start) / SECOND, (b - start) / SECOND, n) for a, b, n in recording.intervals]


@pytest.mark.parametrize(
    "text",
    [
        "still,0,20\nmoving,25,50\n",
        "onset\tduration\tlabel\n0\t20\tstill\n25\t25\tmoving\n",
        "start,end,class_id,class_name\n0,20,0,still\n25,50,1,moving\n",
        "Begin Time - msec\tEnd Time - msec\ttier\n0\t20000\tstill\n25000\t50000\tmoving\n",
        "Begin Time - ss.msec\tEnd Time - ss.msec\ttier\n0.0\t20.0\tstill\n25.0\t50.0\tmoving\n",
        "tier\t\t00:00:00.000\t0.0\t00:00:20.000\t20.0\t00:00:20.000\t20.0\tstill\n"
        "tier\t\t00:00:25.000\t25.0\t00:00:50.000\t50.0\t00:00:25.000\t25.0\tmoving\n",
        "0.0\t20.0\tstill\n\\\t-1.0\t633.5\n25.0\t50.0\tmoving\n\\\t148.6\t296.9\n",
        'id,csv,label\n1,/data/upload/1/0a3f9c2e-run.csv,"' + REGIONS.replace('"', '""') + '"\n',
    ],
)
def test_labels_as_annotation_tools_write_them(tmp_path, text):
    assert from_first_sample(label(write_run(tmp_path / "run.csv"), text)[0]) == RIGHT


@pytest.mark.parametrize(
    ("row", "remark"),
    [
        ("22,22,bump", "no length: line 4"),
        ("22,23,", "no label: line 4"),
        ("70,80,late", "1 of the labelled intervals"),
    ],
)
def test_a_row_that_labels_nothing_is_reported(tmp_path, row, remark):
    (recording,) = label(write_run(tmp_path / "run.csv"), f"{PLAIN}{row}\n")
    assert from_first_sample(recording)[:2] == RIGHT
    assert remark in "\n".join(recording.remarks)


@pytest.mark.parametrize("first", [",20,still", "n/a,20,still", "#DIV/0!,20,still", "0,20,a,b"])
def test_a_bad_first_row_is_not_taken_for_a_title(tmp_path, first):
    with pytest.raises(SpikeError, match="line 2"):
        label(write_run(tmp_path / "run.csv"), f"start,end,label\n{first}\n25,40,a\n42,50,b\n")


def test_a_numbered_class_is_not_passed_over_for_the_name_of_its_tier(tmp_path):
    text = "tier\t\t00:00:01.000\t1.0\t00:00:20.000\t20.0\t7\n"
    assert from_first_sample(label(write_run(tmp_path / "run.csv"), text)[0]) == [(1, 20, "7")]


def test_numbers_of_samples_are_not_taken_for_seconds(tmp_path):
    data, text = write_run(tmp_path / "run.csv"), "start_sample,end_sample,label\n0,40,still\n"
    with pytest.raises(SpikeError, match=r"start_sample.*--label-unit"):
        label(data, text)
    assert from_first_sample(label(data, text, label_unit="0.5")[0]) == RIGHT[:1]


def test_rows_that_name_no_recording_are_not_given_to_another(tmp_path):
    with pytest.raises(SpikeError, match="name no recording"):
        label(write_run(tmp_path / "run.csv"), "recording,start,end,label\nrun,0,1,a\n,2,3,b\n")


def test_times_in_another_unit_are_refused_until_it_is_named(tmp_path):
    data, text = write_run(tmp_path / "run.csv"), "0,20000,still\n25000,50000,moving\n"
    with pytest.raises(SpikeError, match=r"far past the 60 s.*--label-unit"):
        label(data, text)
    assert from_first_sample(label(data, text, label_unit="ms")[0]) == RIGHT


@pytest.mark.parametrize("kind", ["table", "bag"])
def test_on_a_clock_that_starts_near_zero_the_reading_that_fits_is_taken(tmp_path, kind):
    if kind == "bag":
        data = write_imu_bag(tmp_path / "bag", np.ones((120, 6)), 15 * SECOND, SECOND // 2)
    else:
        data = write_run(tmp_path / "run.csv", 15)
    for text, remark in [(PLAIN, "first sample"), ("15,35,still\n40,65,moving\n", "own clock")]:
        (recording,) = label(data, text)
        assert from_first_sample(recording) == RIGHT
        assert remark in recording.remarks[-1]
    with pytest.raises(SpikeError, match="--label-times"):
        label(data, "20,30,a\n")
    assert from_first_sample(label(data, "20,30,a\n", label_times="clock")[0]) == [(5, 15, "a")]
    assert from_first_sample(label(data, "20,30,a\n", label_times="start")[0]) == [(20, 30, "a")]


def test_rows_go_to_the_recording_that_they_name_and_strangers_are_reported(tmp_path):
    for folder in ("monday", "tuesday"):
        (tmp_path / "data").mkdir(exist_ok=True)
        write_run(tmp_path / "data" / folder / "run.csv")
    rows = "recording,start,end,label\nmonday/run,0,1,a\n/old/tuesday/run.csv,2,3,b\ngone,0,1,c\n"
    recordings = label(tmp_path / "data", rows)
    assert list(map(from_first_sample, recordings)) == [[(0, 1, "a")], [(2, 3, "b")]]
    assert "also labels gone" in "\n".join(recordings[0].remarks)
