"""Files that the first release wrote open, give the same labels, and go on learning."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from spike_core import Pipeline, SpikeError, load_model
from spike_core.formats.model_file import frontend_from_bytes, model_from_bytes, model_to_bytes
from spike_core.learning import per_step
from support import CLASSES, motion

FOLDER = Path(__file__).parent / "format1"
RELEASED = json.loads((FOLDER / "labels.json").read_text())
STEP_CHANGES = json.loads((FOLDER / "changes.json").read_text())


def opened(name):
    return load_model(FOLDER / f"{name}.spike")


def answers(model):
    """For the input that format1/write.py gave."""
    pipeline, kinds = Pipeline(model), (*CLASSES, "odd")
    labels = [pipeline.classify(motion(kind, 45, 7)) for kind in kinds]
    pipeline.reset()
    return labels + pipeline.feed(np.vstack([motion(kind, 80, 8) for kind in kinds]))[19::20]


@pytest.mark.parametrize("name", RELEASED)
def test_it_gives_the_labels_that_its_release_gave(name, monkeypatch):
    # That release did not hold back the labels of a stream's first ticks.
    monkeypatch.setattr("spike_core.runtime.classifier.settling_ticks", lambda _: 0)
    model = opened(name)
    labels = answers(model)
    assert [[x.name, x.best] for x in labels] == [row[:2] for row in RELEASED[name]]
    np.testing.assert_allclose(
        [[x.confidence, x.novelty] for x in labels], [row[2:] for row in RELEASED[name]], atol=2e-3
    )
    assert answers(model_from_bytes(model_to_bytes(model))) == labels


@pytest.mark.parametrize("name", STEP_CHANGES)
def test_a_step_learner_learns_as_it_did_in_its_release(name, monkeypatch):
    # At that release's lesson rate, which was the same whether the network was right or wrong.
    monkeypatch.setattr(per_step, "_SHARE_IF_RIGHT", 0.1)
    monkeypatch.setattr(per_step, "_SHARE_IF_WRONG", 0.1)
    pipeline = Pipeline(model := opened(name))
    for label in ("odd", "slow", "odd"):
        pipeline.teach(label, motion(label, 45, 3))
    before, after = (m.learner.network.layers.views()[0][0] for m in (model, pipeline.model))
    assert np.abs(after - before).sum() == pytest.approx(STEP_CHANGES[name], rel=0.01)
    assert pipeline.classes == (*CLASSES, "odd")


@pytest.mark.parametrize("name", [name for name in RELEASED if name not in STEP_CHANGES])
def test_a_pooled_learner_learns_a_new_class(name):
    pipeline = Pipeline(opened(name))
    for seed in range(4):
        pipeline.teach("still", motion("still", 45, seed) - 3)
    assert pipeline.classify(motion("still", 45, 99) - 3).best == "still"


@pytest.mark.parametrize("name", ["autosave-cold", "base", "stream", "imperfect"])
def test_it_keeps_its_classes_through_lessons(name):
    pipeline = Pipeline(opened(name))
    for label in ("odd", "slow"):
        pipeline.feed(motion(label, 400, 3))
        pipeline.teach(label, last_s=3)
    for label in (*CLASSES, "odd"):
        assert pipeline.feed(motion(label, 400, 5))[-1].best == label


@pytest.mark.parametrize("name", ["base", "population-step", "reservoir-pooled"])
def test_an_array_of_another_size_is_refused(name):
    arrays = np.load(FOLDER / f"{name}.spike")
    for cut in set(arrays.files) - {"spike.json"}:
        with zipfile.ZipFile(damaged := io.BytesIO(), "w") as archive:
            archive.writestr("spike.json", arrays["spike.json"])
            for key in set(arrays.files) - {"spike.json"}:
                with archive.open(f"{key}.npy", "w") as member:
                    np.save(member, arrays[key][..., :-1] if key == cut else arrays[key])
        if arrays[cut].size:
            with pytest.raises(SpikeError):
                model_from_bytes(damaged.getvalue())


def test_identities_are_the_same_in_every_release():
    names = "resonator-pooled", "reservoir-step", "population-step", "rate-step"
    assert [f"{opened(name).frontend.identity:x}" for name in names] == [
        "259fac941d0e6795",
        "7a22be7ccbc2ea90",
        "6780aac2e4f857da",
        "50c4d7db73bf023e",
    ]


def test_the_encoder_in_an_old_bag_is_the_one_in_its_model():
    heard = frontend_from_bytes((FOLDER / "encoder_state.bin").read_bytes())
    own = opened("autosave-cold").frontend
    assert (heard.identity, heard.origin) == (own.identity, own.origin)
