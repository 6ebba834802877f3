import gzip

import numpy as np
import pytest

from spike_core import Reading, SpikeError, load_data
from spike_core.recordings.channels import match_channels
from spike_core.recordings.recording import SECOND
from spike_core.recordings.splits import hold_out
from support import CLASSES, segments, stream, write_csv

CLEAN = "time,ax,force\n0.0,1.5,-2\n0.5,2.25,3\n1.0,-0.125,4\n1.5,1e-3,5\n"
VALUES = [[1.5, -2], [2.25, 3], [-0.125, 4], [0.001, 5]]


def read(tmp_path, text, name="run.csv", **reading):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    (recording,) = load_data(tmp_path / name, reading=Reading(**reading))
    return recording


def times(text):
    return "".join(
        f"{t},{line.partition(',')[2]}\n" for t, line in zip(text, CLEAN.splitlines(), strict=True)
    )


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "Run 3 on gravel,,\n,,\n" + CLEAN,
        "# logged 2024\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
        CLEAN.replace("force\n", "force\ns,m/s2,N\n"),
        CLEAN.replace("\n", ",\n"),
        "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
        CLEAN.replace("time,ax", '"Time (s)","Acc X [m/s2]"'),
        times(["time_ms", 0, 500, 1000, 1500]),
        times(["%time", *(1_700_000_000 * SECOND + n * SECOND // 2 for n in range(4))]),
        times(["timestamp", *(f"2024-03-01 10:00:0{n / 2}" for n in range(4))]),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    (series,) = read(tmp_path, text).series
    assert series.channels == ("linear_acceleration.x", "force")
    assert series.samples.tolist() == VALUES
    assert np.diff(series.stamps_ns).tolist() == [SECOND // 2] * 3


def test_gzip_and_no_header_and_no_time(tmp_path):
    recording = read(tmp_path, gzip.compress(b"1\t2\n3\t4\n"), "run.txt.gz", rate=50)
    assert recording.channels == ("data.0", "data.1")
    assert recording.series[0].stamps_ns.tolist() == [0, SECOND // 50]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("2.25", "oops"), "line 3: 'oops' in column ax"),
        (CLEAN.replace("force", "ax"), "two columns are named 'ax'"),
        (times(["time", 0, 10, 20, 30]), "no known unit"),
        (times(["time", 1.5, 1.0, 0.5, 0.0]), "run backwards"),
        ("a;b\n1.234,5;2,5\n3,5;1,5\n", "line 2"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("0.5", "#DIV/0!"), "line 3"),
        ("a,label\n1,snow\n2,Snow\n", "look like one class"),
        ("", "no rows"),
        ("1," * 5000 + "\n", "limit"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(SpikeError, match=f"run.csv: .*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "table",
    [
        "start,end,label\n0,0.5,a\n1,1.5,None\n",
        "Class;End (ms);Start (ms)\nNone;1500;1000\na;500;0\n",
    ],
)
@pytest.mark.parametrize("start", [0, 1_700_000_000])
def test_labels_come_from_a_table_on_either_clock(tmp_path, table, start):
    (tmp_path / "run.labels.csv").write_text(table)
    recording = read(tmp_path, times(["time", *(start + n / 2 for n in range(4))]))
    assert [
        (a / SECOND - start, b / SECOND - start, name) for a, b, name in recording.intervals
    ] == [(0, 0.5, "a"), (1, 1.5, "None")]


@pytest.mark.parametrize(
    ("rows", "cause"), [("0,1,a\n0.5,2,b", "overlap"), ("1,1,a", "line 2"), ("8,9,a", "none of")]
)
def test_a_bad_label_table_is_refused(tmp_path, rows, cause):
    (tmp_path / "l.csv").write_text(f"start,end,label\n{rows}\n")
    with pytest.raises(SpikeError, match=f"l.csv: .*{cause}"):
        read(tmp_path, CLEAN, labels=str(tmp_path / "l.csv"))


def test_a_folder_per_class_with_a_file_per_sensor(tmp_path):
    for label in CLASSES:
        write_csv(tmp_path / label / "imu_1.csv", stream([label], 50), labelled=False)
        (tmp_path / label / "wheel_1.csv").write_text("t,speed\n0,1\n0.25,2\n")
    assert [(r.intervals[0].label, len(r.channels)) for r in load_data(tmp_path)] == [
        (k, 6) for k in CLASSES
    ]
    assert load_data(tmp_path, reading=Reading(["imu", "wheel"]))[0].channels[-1] == "wheel:speed"


def test_columns_can_be_chosen(tmp_path):
    assert read(tmp_path, CLEAN, topics=[":force"]).series[0].samples.ravel().tolist() == [
        -2,
        3,
        4,
        5,
    ]


def test_channels_match_by_name_then_by_field_then_by_position():
    assert match_channels(["/a:x", "/b:x"], ["/b:x", "/a:y", "/a:x"]) == [2, 0]
    assert match_channels(["y", "x"], ["/a:x", "/a:y"]) == [1, 0]
    assert match_channels(["data.0", "data.1"], ["b", "a"]) == [0, 1]
    for wanted, offered, cause in [
        (["x"], ["/a:x", "/b:x"], "more than one way"),
        (["x", "z"], ["x", "y"], "needs z"),
        (["data.0"], ["data.0", "data.1"], "takes 1 channels"),
    ]:
        with pytest.raises(SpikeError, match=cause):
            match_channels(wanted, offered)


def test_changing_the_answer_of_a_match_does_not_change_the_next():
    match_channels(["a", "b"], ["b", "a"]).clear()
    assert match_channels(["a", "b"], ["b", "a"]) == [1, 0]


def test_data_is_held_out_by_recording_or_by_time():
    kept, held, how = hold_out(segments(8))
    assert (len(kept), how) == (18, "by recording") and {r.name[-1] for r in held} == {"6", "7"}
    (kept,), (held,), how = hold_out([stream(["slow", "fast"], 400)])
    assert how == "by time"
    assert [i[:2] for i in held.intervals] == [(3 * SECOND, 4 * SECOND), (7 * SECOND, 8 * SECOND)]
    assert [i[:2] for i in kept.intervals] == [(0, 3 * SECOND), (4 * SECOND, 7 * SECOND)]
