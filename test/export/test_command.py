"""`spike export`, and the commands that take its model files."""

import csv
import io
import json
import zipfile

import numpy as np
import pytest

from benchmarks import firmware_tools as tools
from spike_core import SpikeError, load_model, save_model, train
from spike_core.export.chip_file import chip_to_bytes, load_chip
from spike_core.export.exported import export
from support import CLASSES, bumpy, segments, stream, write_csv

WALK = stream(CLASSES, 300, seed=4)


@pytest.fixture
def model(model_of, tmp_path):
    save_model(model_of("resonator"), path := tmp_path / "walk.spike")
    return path


@pytest.fixture
def no_compiler(monkeypatch):
    """Which also saves the time of measuring the sizes."""
    monkeypatch.setenv("PATH", "")


def test_what_is_printed_and_scored_is_what_the_program_does(spike, model, tmp_path):
    data, folder = write_csv(tmp_path / "walk.csv", WALK), tmp_path / "a folder; $x"
    figures = spike("export", model, "-o", folder, "--data", data, "--json")
    assert 0 < figures["encoder_alone_flash_bytes"] < figures["flash_bytes"] < 12_288
    assert 0 < figures["encoder_alone_ram_bytes"] < figures["ram_bytes"] < 2048

    tools.run(["make", "-C", folder])
    printed = tools.on_host(folder, WALK.series[0].samples).decode().split()
    rows = csv.DictReader(io.StringIO(spike("classify", folder / "chip.spike", data)))
    assert printed == [row["label"] for row in rows]
    sent = tools.on_host(folder, np.tile(WALK.series[0].samples, (2, 1)), "--link")
    assert len(sent) / 18 == pytest.approx(figures["link_bytes_per_second"], rel=0.01)
    for file, lost in (("chip.spike", "on_the_chip"), ("link.spike", "over_the_link")):
        accuracy = spike("evaluate", folder / file, data, "--json")["accuracy"]
        assert accuracy == pytest.approx(figures["accuracy"] - figures[f"accuracy_lost_{lost}"])
    assert "give --set to" in spike("evaluate", folder / "chip.spike", data, "--set", "smoothing=1")
    refusal = spike("evaluate", folder / "link.spike", data, "--set", "threshold_scale=2")
    assert "hardware settings are fixed" in refusal


def test_events_are_scored_and_listed_as_the_chip_reports_them(
    spike, model_of, tmp_path, no_compiler
):
    save_model(model_of("events"), model := tmp_path / "bumps.spike")
    data, chip = (
        write_csv(tmp_path / "drive.csv", bumpy(["bump", "buzz"], 9)),
        tmp_path / "out" / "chip.spike",
    )
    options = ["--data", data, "--set", "false_alarms_per_hour=5", "--json"]
    figures = spike("export", model, "-o", chip.parent, *options)
    expected = {"found": 2, "missed": 0, "false": 0, "repeated": 0}
    assert figures["events_on_the_chip"] == figures["events_over_the_link"] == expected
    (point,) = spike("evaluate", chip, data, "--json")["curve"]
    assert (point["setting"], point["found"]) == (5, 2)
    rows = csv.DictReader(io.StringIO(spike("classify", chip, data)))
    assert [row["label"] for row in rows] == ["bump", "buzz"]


def test_with_no_data_and_no_compiler_it_says_what_it_could_measure(
    spike, model, tmp_path, no_compiler
):
    output = spike("export", model, "-o", tmp_path / "out")
    assert "flash bytes: not measured" in output and "arm-none-eabi-gcc" in spike.notes
    assert "that the model remembers" in output and "accuracy lost on the chip: " in output


def test_nothing_but_an_earlier_export_is_replaced(spike, model, tmp_path, no_compiler):
    (makefile := tmp_path / "Makefile").write_text("mine")
    before = set(tmp_path.iterdir())
    assert "Makefile is not as an export left it" in spike("export", model, "-o", tmp_path)
    assert makefile.read_text() == "mine" and set(tmp_path.iterdir()) == before
    assert "is not a folder" in spike("export", model, "-o", makefile)

    folder = tmp_path / "out"
    for hidden in (3, 4):
        assert f"hidden neurons: {hidden}" in spike(
            "export", model, "-o", folder, "--hidden", hidden
        )
    assert "is an input" in spike("export", folder / "link.spike", "-o", folder)
    save_model(load_model(folder / "link.spike").renamed("slow", "idle"), folder / "link.spike")
    assert "link.spike is not as an export left it" in spike("export", model, "-o", folder)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scale", "1,2"], "each of the 6 channels"),
        (["--scale", "1/131"], "give numbers"),
        (["--scale", "-1"], "above 0"),
        (["--scale", "nan"], "above 0"),
        (["--scale", "16384"], "too coarse for linear_acceleration.x"),
        (["--scale", "1e-12"], "too fine"),
        (["--name", "../x"], "cannot start a name in C"),
        (["--set", "threshold_noise=0.1"], "noisy thresholds"),
        (["--link-bytes", "5"], "cannot be thinner than"),
        (["--data", "absent.csv"], "absent.csv"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(spike, model, tmp_path, options, cause):
    assert cause in spike("export", model, "-o", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("values", "name"),
    [({"encoder": "rate"}, "rate"), ({"encoder": "reservoir", "topology": "esn"}, "esn reservoir")],
)
def test_other_encoders_are_refused(values, name):
    with pytest.raises(SpikeError, match=f"the {name} encoder cannot be exported, only resonator"):
        export(train(segments(2), values | {"hidden": [0]}))


@pytest.mark.parametrize("kind", ["resonator", "events"])
def test_a_chip_file_with_a_wrong_table_is_refused(model_of, kind, tmp_path):
    """Its kernels check no bounds, and its numbers go into C."""
    path, whole = tmp_path / "chip.spike", chip_to_bytes(export(model_of(kind)).chip)
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    tables = [name for name in members if ".chip." in name or ".encoder.neurons." in name]
    assert len(tables) > 20 and "chip" in json.loads(members["spike.json"])["model"]
    for name in tables:
        array = np.load(io.BytesIO(members[name]))
        for wrong in (array[1:], np.full_like(array, -(2**60))) if array.size else ():
            np.save(buffer := io.BytesIO(), wrong)
            with zipfile.ZipFile(path, "w") as archive:
                for own, data in (members | {name: buffer.getvalue()}).items():
                    archive.writestr(own, data)
            with pytest.raises(SpikeError):
                load_chip(path)
