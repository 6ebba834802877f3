import os
import resource
import shutil
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import CLASSES, stream, write_csv


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def inputs(spike, stream_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(stream_model, "m.spike")
    write_csv(Path("run.csv"), stream(CLASSES, 100))
    write_csv(Path("runs/slow/a.csv"), stream(["slow"], 100))
    for name in ("l.csv", "run.labels.csv", "runs/slow/a.labels.csv"):
        Path(name).write_text("start,end,label\n0,1,slow\n")
    Path("c.yaml").write_text("/**:\n  ros__parameters:\n    seed: 1\n")
    spike("convert", "run.csv", "-o", "bag")
    os.symlink("run.csv", "soft.csv")
    os.symlink("bag", "door")
    os.link("run.csv", "hard.csv")
    os.link("bag/metadata.yaml", "hard.yaml")
    return tmp_path


def test_no_command_writes_over_or_into_its_input(spike, inputs):
    before = contents(inputs)
    for line in [
        "train run.csv -o run.csv",
        "train run.csv -o runs/../run.csv",
        "train run.csv -o absent/../run.csv",
        "train soft.csv -o run.csv",
        "train run.csv -o soft.csv",
        "train run.csv -o hard.csv",
        "train run.csv -o run.labels.csv",
        "train run.csv --labels l.csv -o l.csv",
        "train run.csv --config c.yaml -o c.yaml",
        "train run.csv --encoder-from m.spike -o m.spike",
        "train runs -o runs/slow/a.csv",
        "train runs -o runs/slow/a.labels.csv",
        "train bag -o bag/new.spike",
        "train bag -o door/deeper/new.spike",
        "train bag -o hard.yaml",
        "train bag/bag.db3 -o bag/metadata.yaml",
        "train . -o bag/new.spike",
        "evaluate m.spike run.csv --report run.csv",
        "evaluate m.spike run.csv --report m.spike",
        "evaluate m.spike run.csv --labels l.csv --report l.csv",
        "encode run.csv -o run.csv",
        "encode run.csv --model m.spike -o m.spike",
        "adapt m.spike run.csv --labels l.csv -o l.csv",
        "convert bag -o bag/again",
        "rename m.spike slow calm -o ./m.spike",
    ]:
        assert "input" in spike(*line.split()), line
    assert contents(inputs) == before


def test_an_earlier_output_beside_the_data_is_replaced(spike, inputs):
    Path("runs/page.html").write_text("old")
    spike("evaluate", "m.spike", "runs", "--report", "runs/page.html")
    assert "<html" in Path("runs/page.html").read_text()


@contextmanager
def no_room_past(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("line", ["rename m.spike slow calm -o l.csv", "convert run.csv -o new"])
def test_a_write_that_runs_out_of_room_gets_one_line_and_loses_nothing(spike, inputs, line):
    before = contents(inputs)
    with no_room_past(2000):
        message = spike(*line.split())
    assert "cannot write" in message and "\n" not in message
    assert contents(inputs) == before


@pytest.mark.parametrize("line", ["classify m.spike run.csv", "inspect run.csv"])
def test_printing_to_a_full_disk_gets_one_line(spike, inputs, line, monkeypatch):
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        assert spike(*line.split()) == "spike: cannot write the output: No space left on device"
