"""What the reader takes each column and line for, what it says of that, and how to overrule it."""

import json

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from spike_core import Pipeline, Reading, SpikeError, load_data
from spike_core.recordings.recording import SECOND
from spike_core.runtime import offline
from support import motion, table_text

N = np.arange(100)
TIME, EPOCH = N / 50, 1_700_000_000
A, B = np.random.default_rng(0).normal(size=(2, 100)).round(3)
HALVES = np.where(N < 50, "still", "walk")


@pytest.fixture
def read(tmp_path):
    def run(table, name="run.csv", **reading):
        text = table if isinstance(table, str) else table_text(table)
        (tmp_path / name).write_text(text, reading.get("encoding", "utf-8"))
        return load_data(tmp_path / name, reading=Reading(**reading))

    return run


def clock(seconds, form="{h:02}:{m:02}:{s:06.3f}"):
    return [
        form.format(h=int(t // 3600 % 24), m=int(t // 60 % 60), s=t % 60, ms=round(t % 1 * 1000))
        for t in seconds
    ]


def headless(*columns):
    return table_text(dict(enumerate(columns))).partition("\n")[2]


def assert_50_hz(recording):
    (series,) = recording.series
    assert series.samples.T.tolist() == [A.tolist(), B.tolist()]
    assert np.abs(np.diff(series.stamps_ns) - SECOND // 50).max() < 1000


def said(recording):
    return "\n".join(recording.remarks)


def classes(recording):
    start = recording.extent.start_ns
    return [(round((b - start) / SECOND, 3), name) for _, b, name in recording.intervals]


@pytest.mark.parametrize(
    "times",
    [
        {"ts": EPOCH + TIME},
        {"t (ms)": N * 20},
        {"Zeit (s)": TIME},
        {"tempo": TIME},
        {"when": EPOCH * 1000 + N * 20},
        {"timestamp": N * 20},
        {"SampleTimeFine": 880_000 + N * 200},
        {"Time": clock(86_399 + TIME)},
        {"Time": clock(43_199 + TIME, "3/4/2024 {h}:{m:02}:{s:06.3f}")},
        {"time": [f"10:05:{n // 50:02}:{n % 50 * 20:03}" for n in N]},
        {"date": clock(TIME, "2024/03/05/{h:02}:{m:02}:{s:09.6f}")},
        {"stamp": ["1.70E+18"] * 100, "secs": EPOCH + N // 50, "nsecs": N % 50 * 20_000_000},
        {"timestamp": [f"25/03/2024 10:00:0{n // 50}" for n in N], "uptimeNanos": N * 20_000_000},
        {"time": TIME, "packet": N, "ticks": 7 + N * 200, "wrap": N % 64, "subject": [3] * 100},
        {"time": TIME, "window": N // 5, "lap": N // 40, "counter": N % 4},
    ],
    ids=lambda times: "+".join(times),
)
def test_clocks_and_counters_are_never_channels_and_each_is_accounted_for(read, times):
    (recording,) = read(times | {"a": A, "b": B})
    assert_50_hz(recording)
    assert "the time is column" in said(recording)
    assert all(name in said(recording) for name in times)


@pytest.mark.parametrize(
    "channel",
    [
        {"odom_x": TIME},
        {"left_ticks": N * 3},
        {"battery": N},
        {"level": np.cumsum(1 + B / 20).round(3)},
        {"spare": [0] * 100},
        {"raw": (A * 1000).astype(int)},
        {"Counter": np.cumsum(np.sign(B)).astype(int)},
        {"T": 20 + A},
        {"index": A + 1},
        {"target": A + 2},
    ],
    ids=lambda channel: "+".join(channel),
)
def test_measurements_stay_channels_however_they_look(read, channel):
    assert read({"time": TIME, "a": A} | channel)[0].channels == ("a", *channel)


@pytest.mark.parametrize("name", ["odom_x", "shoulder_pan", "J1", "Displacement (mm)"])
def test_a_steady_motion_in_the_first_column_is_no_clock(read, name):
    assert read({name: TIME, "a": A})[0].channels == (name, "a")


def test_a_few_rows_that_rise_are_no_clock(read):
    assert read(headless(N[:5], A[:5]))[0].series[0].samples.shape == (5, 2)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    rate=st.sampled_from([1, 10, 50, 1000]),
    unit=st.sampled_from([1, 1e3, 1e6, 1e9]),
    separator=st.sampled_from(",;\t "),
    place=st.integers(0, 2),
    jitter=st.floats(0, 0.1),
)
def test_times_since_1970_are_found_with_no_header_in_any_unit_and_place(
    tmp_path_factory, rate, unit, separator, place, jitter
):
    seconds = EPOCH + (N + jitter * np.sin(N)) / rate
    columns = [A, B]
    columns.insert(place, [f"{t * unit:.6f}" for t in seconds])
    path = tmp_path_factory.mktemp("table") / "run.txt"
    path.write_text(headless(*columns).replace(",", separator))
    (series,) = load_data(path)[0].series
    assert series.samples.T.tolist() == [A.tolist(), B.tolist()]
    assert np.abs(series.stamps_ns / SECOND - seconds).max() < 1e-5


def test_rows_that_share_a_time_are_spread_out_with_their_labels(read):
    (recording,) = read({"time": EPOCH + N // 4 * 0.08, "a": A, "label": HALVES})
    assert classes(recording) == [(1, "still"), (2, "walk")]


def test_one_sample_a_second_written_with_a_point(read):
    assert read({"time": N * 1.0, "a": A})[0].extent[:2] == (0, 100 * SECOND)


@pytest.mark.parametrize(
    ("extra", "option", "remedy"),
    [
        ({"time": N * 20}, "--time-unit", {"time_unit": "ms"}),
        ({"time": N * 20.0}, "--time-unit", {"time_unit": "ms"}),
        ({"time": 4 * 10**12 + N * 20_000_000}, "--time-unit", {"time_unit": "ns"}),
        ({"k": 500 + N * 20}, "--time 'k'", {"time": "k", "time_unit": "0.001"}),
        ({"time": TIME * 2, "timestamp": TIME}, "--time", {"time": "timestamp"}),
        ({"time": N % 5 * 0.5}, "jumping back", {"rate": 50}),
        ({"time": [0.5] * 100}, "--rate", {"rate": 50}),
        ({"time": np.where(N == 70, 90, TIME)}, "line 72", {"rate": 50}),
        ({"time": TIME, "p": ["3 V"] * 100}, "--drop 'p'", {"drop": ["p"]}),
        ({"time": TIME, "joint": ["hip", "knee"] * 50}, "column joint", {"drop": ["j*"]}),
        ({"time": N // 2 / 25, "I": N % 2}, "column I", {"drop": ["I"], "rate": 50}),
        ({"time": TIME, "sensor_id": N % 2}, "column sensor_id", {"drop": ["2"]}),
        (
            {"time": TIME, "label": HALVES, "terrain": np.where(N < 20, "ice", "mud")},
            "--label-column",
            {"label_column": "terrain"},
        ),
    ],
)
def test_what_can_be_read_in_two_ways_is_refused_until_an_option_settles_it(
    read, extra, option, remedy
):
    with pytest.raises(SpikeError, match=option):
        read(extra | {"a": A, "b": B})
    assert_50_hz(read(extra | {"a": A, "b": B}, **remedy)[0])


def test_a_spreadsheets_days_are_not_taken_for_seconds(read):
    table = {"time": 45_356 + N / 86_400, "a": A}
    with pytest.raises(SpikeError, match="--time-unit 86400"):
        read(table)
    start, end, _ = read(table, time_unit="86400")[0].extent
    assert (end - start) / SECOND == pytest.approx(100, abs=0.01)


def test_signals_one_after_the_other_are_refused(read):
    with pytest.raises(SpikeError, match="column topic"):
        read({"time": N % 50 / 50, "topic": HALVES, "value": A})


def test_a_column_that_is_left_out_can_be_kept_or_chosen_or_wanted_by_a_model(read):
    table = {"time": TIME, "a": A, "subject": N // 50}
    assert read(table)[0].channels == ("a",)
    assert read(table, keep=["subject"])[0].channels == ("a", "subject")
    assert read(table, topics=[":subject"])[0].channels == ("subject",)
    assert read(table, channels=["a", "subject"])[0].channels == ("a", "subject")
    assert len(read(headless(TIME, A), channels=["data.0", "data.1"])[0].channels) == 2
    with pytest.raises(SpikeError, match="did you mean subject"):
        read(table, drop=["subjet"])


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ({"activity_id": 1 + N // 50}, "12"),
        ({"anomaly": N // 50 * 1.0, "changepoint": (N == 50) * 1.0}, "01"),
        ({"target": N // 50, "target_name": HALVES}, ["still", "walk"]),
        ({"label": [*HALVES[:-1], "wa"]}, ["still", "walk"]),
    ],
)
def test_the_label_column_is_found_and_named(read, labels, names):
    (recording,) = read({"time": TIME, "a": A, "b": B} | labels)
    assert_50_hz(recording)
    assert classes(recording) == [(1, names[0]), (2, names[1])]
    assert "the labels are column" in said(recording)


def test_with_no_header_a_devices_name_is_no_class_and_a_number_may_be_one(read):
    assert not read(headless(TIME, ["imu"] * 100, A, B))[0].intervals
    assert classes(read(headless(TIME, A, B, HALVES))[0]) == [(1, "still"), (2, "walk")]
    with pytest.raises(SpikeError, match="--label-column 4 or --keep 4"):
        read(headless(TIME, A, B, N // 50))
    assert classes(read(headless(TIME, A, B, N // 50), label_column="4")[0])[1] == (2, "1")


CLEAN = table_text({"time": TIME, "a": A, "b": B})


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (CLEAN + "2.0", "cut or garbled: line 102"),
        (headless(TIME, A, B).replace("0.0,", "12,9.8\n0.0,", 1), "cut or garbled: line 1"),
        (CLEAN.replace("\n1.0,", "\n1,2,3,4,5\n1.0,"), "cut or garbled: line 52"),
        (CLEAN + "\n% 100 samples, mean 0.0, 0.1\n", "comments: line 103"),
        ("Rate,50,1\nDevice,left,arm\n" + CLEAN, "comments: line 1, 2"),
        ("// Sample rate: 50.0Hz\n" + table_text({"Counter": N, "a": A, "b": B}), "the title"),
        (table_text({"time": ["ms", *N * 20], "a": ["g", *A], "b": ["g", *B]}), "in ms"),
        (table_text({"time": TIME, "a": A, "b": B, "image": [f"{n}.png" for n in N]}), "image"),
        (CLEAN.replace("b\n", "b,note\n").replace("\n1.0,", ',"a,\nb"\n1.0,'), "text: column note"),
        ("".join(map("{} -> {},{}\n".format, clock(TIME), A, B)), "the time is column 1"),
        ("ready\n" + "".join(map("millis: {} a={}, b: {}\n".format, N * 20, A, B)), "line 1"),
    ],
)
def test_lines_and_cells_that_are_no_data_are_left_out_and_named(read, text, remark):
    (recording,) = read(text)
    assert_50_hz(recording)
    assert remark in said(recording)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("b\n", "b,c,d\n"), "line 1 has 5 names, and the rows have 3 cells"),
        (CLEAN.replace("time,", ""), "line 1 has 2 names, and the rows have 3 cells"),
        (CLEAN.replace("\n1.", "\n1,1."), "line 1 has 3 names|line 52 has 4 cells"),
        pytest.param("1" * 2**21, "past the limit", id="one long line"),
        ("a: 1 still\n" * 100 + "a: 2 walk\n" * 100, "line 101 has 2 cells"),
        ('time,a,label\n0,1,up\n0.5,2,"up\n1,3,down\n1.5,2,down\n', "line 3: its quotation"),
        ("acc: 1, 2\ngyro: 3, 4\n" * 20, "lines differ"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "Git LFS"),
    ],
)
def test_rows_that_do_not_fit_are_refused(read, text, cause):
    with pytest.raises(SpikeError, match=cause):
        read(text)


@pytest.mark.parametrize("again", ["", "time,a,label\n"])
def test_runs_in_one_file_are_recordings_of_their_own(read, again):
    first, second = (table_text({"time": TIME, "a": A, "label": [k] * 100}) for k in "pq")
    runs = read(first + again + second.partition("\n")[2])
    assert [classes(run) for run in runs] == [[(2, "p")], [(2, "q")]]
    assert "2 runs" in said(runs[0])


def test_a_frame_that_pandas_wrote_with_no_names(read):
    (recording,) = read(table_text({"": N, 0: A, 1: B}), rate=50)
    assert_50_hz(recording)


def test_spaces_between_thousands(read):
    text = "time;p\n0,0;1\u00a0013,25\n0,5;999,5\n"
    assert read(text)[0].series[0].samples.ravel().tolist() == [1013.25, 999.5]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_by_the_user(read, tmp_path, encoding):
    assert read({"time": TIME, "°C": A}, encoding=encoding)[0].channels == ("°C",)
    with pytest.raises(SpikeError, match="--encoding"):
        load_data(tmp_path / "run.csv")


@pytest.mark.parametrize("labels", [[1, 2, 1], np.arange(24) // 2])
def test_a_row_per_segment_as_in_the_ucr_archive_is_refused(read, labels):
    text = headless(labels, *np.resize(A, (30, len(labels))))
    with pytest.raises(SpikeError, match=r"UCR archive.*\.ts files"):
        read(text)
    assert len(read(text, keep=["1"])[0].channels) == 31


def test_colour_codes_are_no_part_of_a_label_or_a_number(read):
    labels = [f"\x1b[1;32m{name}\x1b[0m\0" for name in HALVES]
    red = [f"\x1b[31m{value}\x1b[m" for value in B]
    (recording,) = read({"time": TIME, "a": A, "b": red, "label": labels})
    assert_50_hz(recording)
    assert classes(recording) == [(1, "still"), (2, "walk")]


def test_one_jump_in_a_second_clock_is_no_disagreement(read):
    (recording,) = read({"time": TIME, "uptime_s": TIME + 25 * (N > 0), "a": A, "b": B})
    assert_50_hz(recording)


def test_a_single_column_that_pandas_wrote_keeps_its_name(read):
    assert read({"": N, "force": A})[0].channels == ("force",)


@pytest.mark.parametrize("separator", ", ")
def test_lines_that_are_no_rows_are_found_far_into_a_large_file(read, separator):
    count = 90_000
    lines = table_text({"time": np.arange(count) / 50, "a": np.resize(A, count)}).splitlines()
    lines[30_000], lines[60_000] = "12", "# paused, again"
    (recording,) = read("\n".join(lines).replace(",", separator))
    assert len(recording.series[0].samples) == count - 2
    assert "garbled: line 30001" in said(recording) and "comments: line 60001" in said(recording)


@pytest.mark.parametrize(
    ("above", "channel"),
    [
        ("Load cell test\nforce", "force"),
        ("Recording\nforce\nmV", "force"),
        ("Device: A7\nforce (N)\nSample count: 100", "force (N)"),
        ("force\n[N]", "force"),
        ("# force", "force"),
        ("force\n-", "force"),
        ("force\nabout 0.5", "force"),
        ("Left foot force", "Left foot force"),
        ("Exported 2024-03-05", "data.0"),
        ("Load cell test on the bench", "data.0"),
        ("# my log", "data.0"),
    ],
)
def test_a_title_above_a_single_column_is_not_its_name(read, above, channel):
    (recording,) = read(f"{above}\n{headless(A)}")
    assert recording.channels == (channel,)
    assert recording.series[0].samples[:, 0].tolist() == A.tolist()


def test_a_single_column_may_end_in_a_separator(read):
    assert read("Test,\nforce,\n" + headless(A).replace("\n", ",\n"))[0].channels == ("force",)


def test_commas_between_thousands_are_blamed_and_not_the_other_columns(read):
    with pytest.raises(SpikeError, match=r"'1,013\.25' in column p"):
        read("time,p,n\n" + "".join(f'{t:.2f},"1,013.25","1,200"\n' for t in TIME))


RECORDS = [{"t": t, "a": a} for t, a in zip(TIME.tolist(), A.tolist(), strict=True)]
NESTED = {
    "JSON in one line": json.dumps(RECORDS),
    "JSON with indents": json.dumps({"samples": RECORDS}, indent=2),
    "JSON records": "\n".join(map(json.dumps, RECORDS)),
    "JSON arrays": "\n".join(json.dumps([*record.values()]) for record in RECORDS),
    "JSON numbers": json.dumps(A.tolist(), indent=1),
    "YAML list": yaml.dump(RECORDS),
    "YAML from ros2 topic echo": yaml.dump_all({"vector": record} for record in RECORDS),
}


@pytest.mark.parametrize("form", NESTED)
def test_json_and_yaml_are_refused_by_name_whatever_the_suffix(read, spike, tmp_path, form):
    kind = form.split()[0]
    for name in ("run.csv", f"run.{kind.lower()}"):
        with pytest.raises(SpikeError, match=f"it is {kind}, not a table"):
            read(NESTED[form], name)
    assert f"it is {kind}, not a table" in spike("inspect", tmp_path / name)


@pytest.mark.parametrize("title", ['{"device": "imu"}', "---\ndevice: imu\nsetup:\n  - left\n---"])
def test_a_tables_title_may_be_json_or_yaml(read, title):
    assert_50_hz(read(f"{title}\n{table_text({'time': TIME, 'a': A, 'b': B})}")[0])


def test_a_list_under_one_name_is_a_header_that_does_not_fit(read):
    with pytest.raises(SpikeError, match="2 names, and the rows have 7 cells"):
        read("unix_timestamp,motors\n" + headless(EPOCH + TIME, A, B, A, B, A, B))


def test_two_whole_numbers_and_a_semicolon_are_not_taken_for_one_number(read):
    with pytest.raises(SpikeError, match="two numbers, or one with a decimal comma"):
        read("".join(f"{n * 7 % 50},{n % 13};\n" for n in N))


def test_a_ts_file_with_even_time_stamps(read):
    text = "@timeStamps true\n@classLabel true a\n@data\n(0,1.5),(1,2),(2,3):(0,4),(1,5),(2,6):a\n"
    assert read(text, "x.ts")[0].series[0].samples.tolist() == [[1.5, 4], [2, 5], [3, 6]]
    with pytest.raises(SpikeError, match="evenly spaced"):
        read(text.replace("(2,", "(7,"), "x.ts")


def test_a_pipeline_takes_a_table_with_its_own_channels_names(read):
    names, samples = ["acc_x", "acc_y", "acc_z"], motion("slow", 300)[:, :3]
    pipeline = Pipeline.untrained(samples, 100, names, window_s=0.5)
    pipeline.feed(samples)
    pipeline.teach("slow", last_s=2)
    recordings = read(dict(zip(names[::-1], samples.T[::-1], strict=True)))
    *_, (_, last) = offline.classify(pipeline.model, recordings)
    assert last.name == "slow"


def test_the_commands_show_the_decisions_and_take_the_options(spike, tmp_path):
    path = tmp_path / "run.csv"
    path.write_text(table_text({"k": N * 20, "a": A, "b\x1b[2J": B, "mode": HALVES, "run": N * 0}))
    options = "--time", "k", "--time-unit", "ms", "--label-column", "mode", "--drop", "3"
    remarks = spike("inspect", path, "--json", *options)["remarks"]
    assert [remark.partition(" (")[0] for remark in remarks] == [
        "the time is column k, in ms",
        "the labels are column mode",
        "left out, as --drop says: column b\x1b[2J",
        "left out, as a counter or an identifier: column run",
    ]
    text = spike("inspect", path, *options)
    spike("train", path, "-o", tmp_path / "m", "--no-holdout", "--set", "window_s=0.2", *options)
    for shown in (text, spike.notes):
        assert remarks[0] in shown and remarks[3] in shown and "\x1b" not in shown
    (tmp_path / "book.xlsx").write_bytes(b"PK")
    assert "save it as CSV" in spike("inspect", tmp_path / "book.xlsx")
    assert "no text encoding" in spike("inspect", path, "--encoding", "hex")
    assert "a unit of time" in spike("inspect", path, "--time-unit", "weeks")
