import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from spike_core import Pipeline, SpikeError, load_model, save_model, train
from spike_core.base.settings import ENCODERS, EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.export.exported import export
from spike_core.formats.model_file import (
    HEADER,
    frontend_from_bytes,
    frontend_to_bytes,
    model_from_bytes,
    model_to_bytes,
)
from support import motion, segments

KINDS = [
    {},
    {"encoder": "reservoir", "loss": "step"},
    {"encoder": "population"},
    {"encoder": "rate", "mounting": "any"},  # whose turned copies are enough for a profile
]
EXPORTED = ("chip.spike", "link.spike")


def small(**values):
    return train(segments(2), {"neurons": 24, "hidden": [5], "epochs": 1} | values)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def leaves(tree, path=""):
    """Each plain value in a header, as its dotted name, its parent and its key."""
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{path}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            for item in value:
                yield from leaves(item, f"{path}{key}[].")
        else:
            yield path + key, tree, key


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


@pytest.mark.parametrize("values", KINDS)
def test_an_array_of_another_size_never_reaches_a_kernel(path, values):
    save_model(small(**values), path)
    data = path.read_bytes()
    for name in set(np.load(path).files) - {HEADER}:
        path.write_bytes(data)
        np.save(other := path.with_name("other.npy"), np.load(path)[name][..., :-1])
        rewrite(path, lambda members: members.update({f"{name}.npy": other.read_bytes()}))  # noqa: B023
        with pytest.raises(SpikeError):
            load_model(path)


def test_a_newer_format_is_named(path):
    rewrite(path, lambda members: members.update({HEADER: json.dumps({"version": 3})}))
    with pytest.raises(SpikeError, match="newer release"):
        load_model(path)


def test_a_model_past_the_size_limit_is_refused_unread(path, monkeypatch):
    monkeypatch.setattr("spike_core.base.limits.MODEL_BYTES", 2**20)
    rewrite(path, lambda members: members.update(padding=bytes(2**21)))
    with pytest.raises(SpikeError, match="past the limit"):
        load_model(path)


@pytest.mark.parametrize("values", KINDS)
def test_a_header_value_of_the_wrong_kind_is_refused(path, values):
    save_model(small(**values), path)
    data, header = path.read_bytes(), json.loads(zipfile.Path(path, HEADER).read_text())
    for _, parent, key in leaves(header):
        right = parent[key]
        for wrong in (float("nan"), [[]], {}):
            parent[key] = wrong
            path.write_bytes(data)
            rewrite(path, lambda members: members.update({HEADER: json.dumps(header)}))
            if (key, wrong) != ("hidden", {}):  # as in a parameter file, that is an empty list
                with pytest.raises(SpikeError):
                    load_model(path)
        parent[key] = right


def test_a_member_that_is_no_part_of_the_model_is_ignored(path):
    data = path.read_bytes()
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("notes.json", "{}")
    assert model_to_bytes(model_from_bytes(path.read_bytes())) == data


def test_a_model_and_an_encoder_are_not_taken_for_each_other():
    model = small()
    with pytest.raises(SpikeError, match="holds no encoder"):
        frontend_from_bytes(model_to_bytes(model))
    with pytest.raises(SpikeError, match="holds no model"):
        model_from_bytes(frontend_to_bytes(model.frontend))


def test_every_setting_is_saved(path):
    saved = json.loads(zipfile.Path(path, HEADER).read_text())["model"]
    for group, tree in (
        (NetworkSettings, saved["settings"]),
        (EncoderSettings, saved["encoder"]["settings"]),
        (HardwareSettings, saved["encoder"]["hardware"]),
    ):
        assert set(tree) == {name for name, _ in group.specs()}


def test_the_schema_of_format_2(path, monkeypatch, event_model, alarm_model):
    """If this fails, saved models no longer open: raise VERSION and add a migration."""
    monkeypatch.setattr("spike_core.learning.memory.CAPACITY", 5)  # which gives a base
    lines = set()
    models = [small(**values) for values in KINDS]
    exports = [export(model) for model in models[:2]]
    models += map(load_model, (event_model, alarm_model))
    files = [*map(model_to_bytes, models), *(e.files()[name] for e in exports for name in EXPORTED)]
    for data in files:
        path.write_bytes(data)
        for name, parent, key in leaves(json.loads(zipfile.Path(path, HEADER).read_text())):
            kind = type(parent[key]).__name__
            if key == "array":
                array = np.load(path)[parent[key]]
                name, kind = name.removesuffix(".array"), f"{array.dtype}[{array.ndim}]"
            lines.add(f"{name} {parent[key] if key in ('kind', 'version') else kind}")
    assert sorted(lines) == Path(__file__).with_name("format2.txt").read_text().splitlines()
