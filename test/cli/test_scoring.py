"""What `train`, `evaluate` and `advise` say about a model and its data."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from rich.console import Console

from spike_core import evaluate, load_model
from spike_core.network.decision import Label, Status
from spike_core.recordings.corrections import corrected
from spike_core.reports.breakdown import worst_stretches
from spike_core.reports.dashboard import Dashboard
from spike_core.study.margin import margin
from spike_core.study.study import Study
from support import CLASSES, stream, write_csv

QUICK = "--set", "window_s=0.2"


def runs(per_class):
    return [
        replace(stream([name], 150, seed), name=f"{name}{seed}")
        for name in CLASSES
        for seed in range(per_class)
    ]


def test_the_margin_counts_recordings_and_not_ticks():
    right, groups = np.array([1, 1, 1, 0, 1, 0, 0, 0]), np.array([0, 0, 0, 0, 1, 1, 1, 1])
    many = np.tile(right, 5), np.repeat(np.arange(10), 4)
    # Ten recordings of 75% or 25%: t = 2.262, and their mean has a standard error of 1/12.
    assert margin(*many) == pytest.approx(2.262 * 2**0.5 / 12, rel=0.02)
    assert margin(*(np.repeat(x, 100) for x in many)) == pytest.approx(margin(*many))
    assert margin(right, 0 * groups) is None


def test_only_what_holds_in_other_recordings_counts():
    """Each recording has a level of its own, and the labels have nothing to do with it."""
    rng = np.random.default_rng(0)
    data = [
        corrected(stream(["still"], 100, n), [f"{c} offset {rng.normal()}" for c in ("ax", "ay")])
        for n in range(24)
    ]
    data = [run.labelled("ab"[n % 2]) for n, run in enumerate(data)]
    estimate = Study(data, {"window_s": 0.2}).estimate()
    assert abs(estimate.accuracy - 0.5) < estimate.margin < 0.5


def test_train_says_when_there_are_too_few_recordings(spike, tmp_path):
    table = write_csv(tmp_path / "run.csv", stream(CLASSES, 200))
    spike("train", table, "-o", tmp_path / "m", *QUICK, "--set", "fit=random", "--epochs", 0)
    assert re.search(r"Held-out accuracy: [\d.]+%, cross-validated, split by time", spike.notes)
    assert "too few recordings to know: buzz has 1" in spike.notes

    table.rename(copy := tmp_path / "copy.csv")
    assert spike("inspect", tmp_path / "m", "--json")["training_data"] == {
        "recordings": 1,
        "files": ["run.csv"],
        "seconds_per_class": pytest.approx(dict.fromkeys(CLASSES, 2.0)),
    }
    assert "was trained on this data" in spike("evaluate", tmp_path / "m", copy)


def test_advice_names_the_misfiled_run_and_the_channel_that_matters(spike, tmp_path):
    noise = np.random.default_rng(0)
    for run in runs(4):
        run.series[0].samples[:, 1:] = noise.normal(size=(150, 5))
        folder = "slow" if run.name == "fast2" else run.intervals[0].label
        write_csv(tmp_path / "runs" / folder / f"{run.name}.csv", run, labelled=False)
    page = tmp_path / "page.html"
    options = *QUICK, "--topic", ":ax", "--topic", ":ay", "--json", "--report", page
    found = spike("advise", tmp_path / "runs", *options)
    (suspect,) = found["probably_mislabelled"]
    assert [suspect[key] for key in ("recording", "label", "likely", "end_s")] == [
        *("slow/fast2.csv", "slow", "fast", 1.5)
    ]
    assert "The accuracy needs linear_acceleration.x." in " ".join(found["remarks"])
    assert [row["window_s"] for row in found["per_window"]] == [0.1, 0.4, 0.8]
    assert found["learning_curve"][-1] == {"share": 1, "accuracy": found["accuracy"]}
    assert "slow/fast2.csv" in page.read_text()


def test_the_longer_of_two_misfiled_runs_comes_first():
    short = replace(stream(["buzz"], 60, 20).labelled("fast"), name="short")
    long = replace(stream(["fast"], 300, 21).labelled("slow"), name="long")
    suspects = Study([short, *runs(6), long], {"window_s": 0.2}).mislabelled()
    assert [suspect.recording for suspect in suspects] == ["long", "short"]


def test_evaluate_gives_each_class_and_recording_and_names_a_change(spike, stream_model, tmp_path):
    write_csv(tmp_path / "runs" / "good.csv", stream(["fast"], 600, 8))
    write_csv(tmp_path / "runs" / "bad\x1b.csv", stream(["buzz"], 200, 8).labelled("slow"))
    figures = spike("evaluate", stream_model, tmp_path / "runs", "--json")
    assert figures["accuracy_of_commonest"] == 0.75
    published = spike("classify", stream_model, tmp_path / "runs" / "good.csv").count(",fast,ok,")
    assert figures["accuracy_as_published"] == published / 800
    assert figures["accuracy"] > figures["accuracy_as_published"]
    assert [row["count"] for row in figures["per_class"]] == [0, 600, 200]
    assert figures["per_recording"][0]["commonest_mistake"] == "slow taken for buzz"
    assert not figures["remarks"]

    options = "--correct", "angular_velocity scale 57.3", "--report", tmp_path / "page.html"
    text = spike("evaluate", stream_model, tmp_path / "runs", *options)
    for output in (text, (tmp_path / "page.html").read_text()):
        assert "57 times larger than in training: degrees?" in output
        assert "bad\\x1b.csv" in output and "\x1b" not in output


def test_the_worst_mistake_is_the_longest_wrong_stretch(stream_model):
    run = stream(["fast", "buzz", "fast"], 300, 8).labelled("fast")
    result = evaluate(load_model(stream_model), [run])
    worst = worst_stretches(result, 4)[0]
    assert (result.classes[worst.truth], result.classes[worst.best]) == ("fast", "buzz")
    assert (worst.first_ns / 1e9, worst.last_ns / 1e9) == pytest.approx((3.25, 6.25), abs=0.3)


def test_the_view_shows_novelty_recent_labels_and_the_last_lesson():
    board = Dashboard(classes=("ice", "snow"), lesson="learned 'ice' from 3 s")
    for second, status in enumerate([Status.OK, Status.OK, Status.CHANGED], 1):
        name = "ice" if status == Status.OK else "unknown"
        board.show(Label(name, status, "ice", 0.9, 0.4, [0.9, 0.1], second * 10**9, False))
    Console(file=(screen := io.StringIO())).print(board.render(80))
    assert re.search(r"novelty +0\.4", screen.getvalue())
    assert "recent unknown (changed) 0 s ago, ice 2 s ago" in screen.getvalue()
    assert "lesson learned 'ice' from 3 s" in screen.getvalue()
