import json
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

import pytest

from spike_core import load_data, save_model, train
from spike_core.cli.main import main
from support import CLASSES, bumpy, segments, stream, write_ts


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Made")
    write_ts(folder / "Made_TRAIN.ts", segments(10))
    write_ts(folder / "Made_TEST.ts", segments(5, seed=1))
    return folder


@pytest.fixture(scope="session")
def segment_model(dataset):
    save_model(train(load_data(dataset, "TRAIN"), {}), path := dataset.parent / "segments.spike")
    return path


@pytest.fixture(scope="session")
def stream_model(tmp_path_factory):
    model = train([stream(CLASSES * 2), stream(CLASSES[::-1] * 2, seed=1)], {"window_s": 0.5})
    save_model(model, path := tmp_path_factory.mktemp("models") / "stream.spike")
    return path


@pytest.fixture(scope="session")
def event_model(tmp_path_factory):
    model = train(
        [bumpy(["bump"] * 8, seed) for seed in range(3)], {"events": True, "neurons": 128}
    )
    save_model(model, path := tmp_path_factory.mktemp("models") / "events.spike")
    return path


@pytest.fixture(scope="session")
def alarm_model(tmp_path_factory):
    modes = [stream([mode], 3000, seed) for seed in range(4) for mode in ("slow", "fast")]
    save_model(
        train(modes, {}, normal=True), path := tmp_path_factory.mktemp("models") / "alarm.spike"
    )
    return path


@pytest.fixture
def spike(capsys, monkeypatch):
    """Gives the exit status, or its message, and the output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["spike", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        run.notes, output = capsys.readouterr()[::-1]
        return ending.value.code or (json.loads(output) if "--json" in arguments else output)

    return run
