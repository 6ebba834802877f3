import json
import zipfile

import numpy as np
import pytest

from spike_core import Pipeline, SpikeError, load_model, save_model, train
from spike_core.base.settings import ENCODERS
from spike_core.formats.model_file import HEADER
from support import motion, segments


def small(**values):
    return train(segments(2), {"neurons": 24, "hidden": [5], "epochs": 1} | values)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.fixture
def path(tmp_path):
    save_model(small(), tmp_path / "m.spike")
    return tmp_path / "m.spike"


@pytest.mark.parametrize("seed", range(2 * len(ENCODERS)))
def test_a_loaded_model_labels_and_goes_on_learning_like_the_saved_one(tmp_path, seed):
    model = small(encoder=ENCODERS[seed // 2], loss=("auto", "step")[seed % 2], seed=seed)
    save_model(model, tmp_path / "m.spike")
    results = []
    for pipeline in (Pipeline(model), Pipeline.load(tmp_path / "m.spike")):
        for label in ("odd", "slow", "odd"):
            pipeline.teach(label, motion(label, 40, seed))
        pipeline.save(tmp_path / "n.spike")
        results.append((pipeline.feed(motion("fast", 30)), (tmp_path / "n.spike").read_bytes()))
    assert results[0] == results[1]


def test_any_cut_or_flipped_byte_is_refused_or_harmless(path, tmp_path):
    data, rng, refused = path.read_bytes(), np.random.default_rng(0), 0
    for at in rng.integers(len(data), size=150):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]):
            path.write_bytes(damaged)
            try:
                save_model(load_model(path), tmp_path / "again.spike")
                assert (tmp_path / "again.spike").read_bytes() == data
            except SpikeError as error:
                refused += str(error).startswith(f"{path}: ")
    assert refused > 250


def test_an_array_of_another_size_never_reaches_a_kernel(path):
    data = path.read_bytes()
    for name in set(np.load(path).files) - {HEADER}:
        path.write_bytes(data)
        np.save(other := path.with_name("other.npy"), np.load(path)[name][..., :-1])
        rewrite(path, lambda members: members.update({f"{name}.npy": other.read_bytes()}))  # noqa: B023
        with pytest.raises(SpikeError):
            load_model(path)


def test_a_newer_format_is_named(path):
    rewrite(path, lambda members: members.update({HEADER: json.dumps({"version": 2})}))
    with pytest.raises(SpikeError, match="newer release"):
        load_model(path)


def test_a_model_past_the_size_limit_is_refused_unread(path, monkeypatch):
    monkeypatch.setattr("spike_core.base.limits.MODEL_BYTES", 2**20)
    rewrite(path, lambda members: members.update(padding=bytes(2**21)))
    with pytest.raises(SpikeError, match="past the limit"):
        load_model(path)


def test_the_fields_of_format_1(tmp_path):
    """If this fails, saved models no longer open: raise VERSION and add a migration."""
    parts = {}

    def visit(value):
        if isinstance(value, dict) and "part" in value:
            parts[value["part"]] = " ".join(list(value)[1:])
            list(map(visit, value.values()))

    for values in (
        {},
        {"encoder": "reservoir", "loss": "step"},
        {"encoder": "population"},
        {"encoder": "rate"},
    ):
        save_model(small(**values), tmp_path / "m.spike")
        visit(json.loads(zipfile.Path(tmp_path / "m.spike", HEADER).read_text())["content"])
    assert parts == {
        "Model": "frontend settings classes learner segments lessons",
        "Frontend": "settings hardware channels window norm encoder origin revision",
        "EncoderSettings": "encoder tick_rate window_s neurons density skip topology slots seed",
        "HardwareSettings": "threshold_scale weight_mismatch threshold_noise weight_bits",
        "NetworkSettings": (
            "loss hidden learning_rate epochs updates early_stop learn_filters regularise"
        ),
        "Resonators": "mix bank",
        "Reservoir": "weights delays squash",
        "Population": "layers moments",
        "Code": "code channels slots",
        "Layers": "sizes params",
        "PooledLearner": "network memory penalty base moments head_moments",
        "PooledNetwork": "lines readout constants layers head",
        "Memory": "features labels lessons streamed",
        "StepLearner": "network moments schedule",
        "LayeredNetwork": "layers leak sharpness",
    }
