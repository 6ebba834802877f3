import csv
import io
from dataclasses import replace

from support import bumpy, segments, stream, write_csv, write_ts


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_events_from_a_table_to_a_report(spike, tmp_path):
    name = "=<b>$bump"
    drives = [bumpy(["bump"] * count, seed) for seed, count in enumerate((10, 3))]
    named = [
        replace(d, intervals=tuple(i._replace(label=name) for i in d.intervals)) for d in drives
    ]
    data, fresh = (write_csv(tmp_path / f"${n}$.csv", drive) for n, drive in enumerate(named))
    assert (
        "--events" in (refusal := spike("train", data, "-o", tmp_path / "no"))
        and "--normal" in refusal
    )
    spike("train", data, "--events", "--set", "neurons=96", "-o", model := tmp_path / "m.spike")
    assert "of 10 events pass the level" in spike.notes and "too little to promise" in spike.notes
    assert (
        "accuracy" not in spike.notes and spike("inspect", model, "--json")["answers"] == "events"
    )

    events = rows(spike("classify", model, fresh))
    assert list(events[0]) == ["recording", "time", "label", "confidence"]
    for event, truth in zip(events, drives[1].intervals, strict=True):
        assert (
            event["label"] == f"'{name}" and 0 <= float(event["time"]) - truth.start_ns / 1e9 <= 0.1
        )
    figures = spike("evaluate", model, fresh, "--json", "--report", page := tmp_path / "r.html")
    assert (figures["found"], figures["missed"], figures["false_per_hour"]) == (3, 0, 0)
    assert len(figures["curve"]) > 3 and "found 3, missed 0" in spike("evaluate", model, fresh)
    assert "<b>" not in page.read_text() and page.read_text().count("<img") == 2


def test_an_alarm_needs_no_labels(spike, tmp_path):
    normal = write_csv(tmp_path / "normal.csv", stream(["slow"] * 6, 1000), labelled=False)

    model = tmp_path / "m.spike"
    assert "--normal" in spike("train", normal, "-o", model)
    spike("train", normal, "--normal", "-o", model)
    assert "of normal input is too little to promise 1 false alarm an hour" in spike.notes

    drive = stream(["slow", "buzz"], 800, seed=3)
    faulty = write_csv(tmp_path / "faulty.csv", replace(drive, intervals=drive.intervals[1:]))
    ticks = rows(spike("classify", model, faulty))
    assert (ticks[790]["label"], ticks[790]["channels"]) == ("normal", "")
    assert ticks[-1]["label"] == "unknown" and ticks[-1]["channels"]
    assert spike("evaluate", model, faulty, "--json")["by_name"]["buzz"]["found"] == 1
    assert spike("evaluate", model, normal, "--json")["false_per_hour"] == 0


def test_segments_of_one_class_may_be_normal(spike, tmp_path):
    data = write_ts(tmp_path / "good.ts", segments(30, classes=["slow"]))
    fresh = write_ts(tmp_path / "fresh.ts", segments(10, seed=1, classes=["slow", "buzz"]))
    assert "--normal" in spike("train", data, "-o", tmp_path / "m.spike")
    spike("train", data, "--normal", "-o", model := tmp_path / "m.spike")
    assert "accuracy" not in spike.notes
    unknown = spike("evaluate", model, fresh, "--json")["unknown_by_label"]
    assert unknown["buzz"] == 1 and unknown["normal"] <= 0.1
