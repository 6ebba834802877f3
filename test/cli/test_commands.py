import csv
import io
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from rich.console import Console

from rig import Rig
from spike_core import Label, Pipeline, Status, load_model
from spike_core.reports.dashboard import Dashboard
from support import CLASSES, ROOT, SHARED, motion, needs_data, segments, stream, write_csv, write_ts


def test_train_inspect_evaluate_and_classify_a_dataset(spike, dataset, tmp_path):
    spike("train", dataset, "-o", model := tmp_path / "m.spike", "--seed", 3)
    assert spike("inspect", model, "--json")["settings"]["seed"] == 3
    assert spike("inspect", model, "--json")["examples"] == dict.fromkeys(CLASSES, 10)
    assert spike("inspect", dataset, "--json")["train"]["segments_per_class"] == dict.fromkeys(
        CLASSES, 10
    )
    figures = spike("evaluate", model, dataset, "--json")
    assert (figures["accuracy"], figures["segments"]) == (1, 15)
    assert figures["accuracy_without_segment_marks"] > 0.8
    assert [
        row["label"] for row in csv.DictReader(io.StringIO(spike("classify", model, dataset)))
    ] == list(CLASSES) * 5


def test_the_papers_config_and_an_option_that_beats_it(spike, dataset, tmp_path):
    config = ROOT / "config" / "paper.yaml"
    spike(
        "train",
        dataset,
        "-o",
        tmp_path / "m",
        "--config",
        config,
        "--encoder",
        "population",
        "--epochs",
        1,
    )
    figures = spike("inspect", tmp_path / "m", "--json")
    assert (figures["encoder"], figures["network"]) == (
        "population",
        "LIF layers 30-100-100-3, per-step loss",
    )


def test_a_stream_from_a_table_to_a_bag(spike, tmp_path):
    spike(
        "train",
        write_csv(tmp_path / "a.csv", stream(CLASSES * 2)),
        "-o",
        model := tmp_path / "m",
        "--set",
        "window_s=0.5",
    )
    assert "split by time" in spike.notes
    unseen = write_csv(tmp_path / "b.csv", stream(CLASSES[::-1], seed=4))
    spike("convert", unseen, "-o", tmp_path / "bag")
    from_table, from_bag = (
        spike("evaluate", model, data, "--json") for data in (unseen, tmp_path / "bag")
    )
    names = [figures["per_recording"][0].pop("recording") for figures in (from_table, from_bag)]
    assert names == ["b.csv", "bag"]
    assert from_table == from_bag and from_bag["ticks"] == 1800 and from_bag["accuracy"] > 0.9
    assert "/imu/data" in spike.notes


def test_adapt_adds_a_class_and_leaves_its_input_alone(spike, segment_model, tmp_path):
    before = segment_model.read_bytes()
    spike(
        "adapt",
        segment_model,
        write_ts(tmp_path / "odd.ts", segments(5, classes=["odd"])),
        "-o",
        tmp_path / "m",
    )
    test = write_ts(tmp_path / "all.ts", segments(3, 1, [*CLASSES, "odd"]))
    assert spike("evaluate", tmp_path / "m", test, "--json")["accuracy"] == 1
    assert segment_model.read_bytes() == before


def test_encode_with_and_without_a_model(spike, stream_model, tmp_path):
    table = write_csv(tmp_path / "a.csv", stream(["slow"]))
    for options in ([], ["--model", stream_model], ["--encoder", "rate"]):
        figures = spike("encode", table, "--json", "-o", tmp_path / "s.npz", *options)
        saved = np.load(tmp_path / "s.npz")
        assert (
            figures["ticks"] == len(saved["stamp_ns"]) == 600
            and figures["spikes"] == len(saved["tick"]) > 0
        )
        assert saved["neuron"].max() < figures["neurons"]
        assert figures["bytes_per_second"] == pytest.approx(
            {
                "spikes": 6000 + 2 * figures["spikes"] / 6,
                "Imu messages": 31600,
                "float32 samples": 2400,
            }
        )


def test_train_and_inspect_tell_the_bytes_that_encode_measures(spike, tmp_path):
    table, model = write_csv(tmp_path / "a.csv", stream(CLASSES)), tmp_path / "m.spike"
    spike("train", table, "-o", model, "--no-holdout", "--set", "neurons=32")
    said = spike.notes
    measured = spike("encode", table, "--model", model, "--json")["bytes_per_second"]
    assert f"spikes {measured['spikes']:,.0f}, Imu messages 31,600" in said
    assert spike("inspect", model, "--json")["bytes_per_second"] == pytest.approx(measured, rel=0.1)


def test_bad_input_gets_one_line_and_writes_nothing(spike, dataset, stream_model, tmp_path):
    out, table = tmp_path / "out", tmp_path / "t.csv"
    table.write_text("time,a\n0,1\n0.1,2\n")
    (tmp_path / "cut.spike").write_bytes(stream_model.read_bytes()[:5000])
    for arguments, cause in [
        (["train", tmp_path / "absent", "-o", out], "absent: no such file"),
        (["train", table, "-o", out], "t.csv: it has no labels"),
        (["train", dataset, "-o", out, "--set", "nuerons=3"], "did you mean neurons"),
        (["train", dataset, "-o", out, "--set", "neurons=10000000"], "neurons must be from"),
        (["train", dataset, "-o", out, "--encoder", "magic"], "must be one of"),
        (["train", dataset, "-o", table / "out"], "cannot write"),
        (["classify", stream_model, table], "t.csv: the model needs linear_acceleration.x"),
        (
            ["adapt", tmp_path / "cut.spike", dataset, "-o", out],
            "cut.spike: not a model, or truncated",
        ),
        (["evaluate", stream_model, dataset, "--set", "seed=1"], "cannot be set here"),
    ]:
        message = spike(*arguments)
        assert cause in message and "\n" not in message and not out.exists()


def test_class_names_stay_text_everywhere(spike, tmp_path):
    names = {
        "slow": "=cmd|'/c calc'!A1",
        "fast": "<script>alert(1)</script>",
        "buzz": "\x1b[2J[bold]$\\x$",
    }
    pipeline = Pipeline.untrained(motion("still", 500), 100, window_s=0.5)
    for label, name in names.items():
        pipeline.feed(motion(label, 500))
        pipeline.teach(name, last_s=4)
    pipeline.save(model := tmp_path / "m")
    table = write_csv(tmp_path / "a.csv", stream(CLASSES, 300))
    text = spike("classify", model, table) + spike("inspect", model)
    assert "\x1b" not in text and ",'=cmd" in text and ",=cmd" not in text

    spike("evaluate", model, table, "--report", tmp_path / "r.html")
    parser, tags = HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: tags.append(
        (tag, dict(attributes).get("src", "data:")[:5])
    )
    parser.feed(page := (tmp_path / "r.html").read_text())
    assert (
        "&lt;script&gt;" in page
        and "script" not in dict(tags)
        and {source for _, source in tags} == {"data:"}
    )
    assert tags.count(("img", "data:")) > 1

    label = Label(names["buzz"], Status.OK, names["buzz"], 0.9, 0, [0.05, 0.05, 0.9], 0, False)
    Console(file=(screen := io.StringIO())).print(
        Dashboard(classes=load_model(model).classes, label=label).render(80)
    )
    assert "\\x1b[2J[bold]" in screen.getvalue()


def test_help_loads_no_numerical_library():
    code = "import sys, spike_core.cli.main; print({'numpy', 'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@needs_data
@pytest.mark.parametrize(("name", "least"), [("BasicMotions", 0.95), ("JapaneseVowels", 0.95)])
def test_real_datasets_are_learned(spike, tmp_path, name, least):
    spike("train", SHARED / "uea" / name, "-o", tmp_path / "m")
    assert spike("evaluate", tmp_path / "m", SHARED / "uea" / name, "--json")["accuracy"] >= least


def test_the_history_is_listed_and_a_state_is_restored_or_written(spike, stream_model, tmp_path):
    options = "--model-dir", tmp_path
    assert "nothing has been taught" in spike("history", *options)
    rig = Rig(tmp_path, stream_model)
    good = rig.teach("odd").state
    rig.teach("slow\x1b[2J", like="fast")
    listed = spike("history", *options).splitlines()
    assert listed[0] == "classifier/stream" and "\x1b" not in listed[-1]
    assert listed[2].startswith(f"  {good}: 20") and listed[2].endswith("stream.spike: 1 of 'odd'")
    assert "service `restore`" in spike("restore", good, *options)
    assert "no state 99" in spike("restore", 99, *options)
    spike("restore", good, *options, "-o", tmp_path / "good.spike")
    assert load_model(tmp_path / "good.spike").classes == (*CLASSES, "odd")
    assert "exists" in spike("restore", good, *options, "-o", tmp_path / "good.spike")

    rig.kill()
    Rig(tmp_path, stream_model, name="/other").teach("still")
    assert "several histories" in spike("restore", good, *options)
    spike("restore", good, *options, "--history", "classifier/stream")
    rig.start()
    assert rig.model.classes == (*CLASSES, "odd")
    assert rig.do("undo").success and len(rig.model.classes) == 5


def test_classes_are_renamed_and_merged_into_a_new_file(spike, segment_model, tmp_path):
    assert "is an input" in spike("rename", segment_model, "buzz", "hum", "-o", segment_model)
    spike("rename", segment_model, "buzz", "fast", "-o", tmp_path / "m")
    assert load_model(tmp_path / "m").classes == ("fast", "slow")


def test_adapt_moves_to_another_encoder_and_tells_of_lessons_with_no_data(
    spike, stream_model, tmp_path
):
    data, other = write_csv(tmp_path / "run.csv", stream(CLASSES), False), tmp_path / "other"
    (labels := tmp_path / "l.csv").write_text("start,end,label\n0,6,buzz\n6,12,fast\n50,60,late\n")
    spike("train", write_csv(tmp_path / "t.csv", stream(CLASSES)), "--seed", 3, "-o", other)
    assert "is an input" in spike("adapt", other, data, "-o", other)
    spike("adapt", stream_model, data, "--labels", labels, "--move-to", other, "-o", tmp_path / "m")
    assert "'late' was not taught" in spike.notes
    moved = load_model(tmp_path / "m")
    assert moved.classes == ("buzz", "fast")
    assert moved.frontend.identity == load_model(other).frontend.identity
