"""Naming, renaming and merging classes."""

from dataclasses import replace

import pytest

from spike_core import SpikeError, evaluate, train
from spike_core.encoders.device import Device
from spike_core.formats.model_file import model_from_bytes, model_to_bytes
from spike_core.learning.raster import Clip
from support import motion, segments


@pytest.fixture(scope="module")
def model():
    return train(segments(6), {"neurons": 96})


def taught(model, name, kind="odd"):
    clip = Clip.of(Device(model.frontend).raster(motion(kind, 40)))
    return model.taught(name, [clip], True)[0]


def relabelled(recordings, **names):
    return [
        replace(
            r, intervals=tuple(i._replace(label=names.get(i.label, i.label)) for i in r.intervals)
        )
        for r in recordings
    ]


@pytest.mark.parametrize("name", ["SLOW", " slow", "s low", "\uff53low", "slow\u200b"])
def test_a_name_that_looks_like_a_class_is_refused(model, name):
    for change in (lambda: taught(model, name), lambda: model.renamed("fast", name)):
        with pytest.raises(SpikeError, match="differs from the class 'slow' only in case"):
            change()
    with pytest.raises(SpikeError, match="only in case"):
        train(relabelled(segments(2), fast=name), {})


@pytest.mark.parametrize("name", ["unknown", "Unknown "])
def test_no_class_can_be_named_unknown(model, name):
    with pytest.raises(SpikeError, match="fits no class"):
        taught(model, name)
    with pytest.raises(SpikeError, match="fits no class"):
        train(relabelled(segments(2), fast=name), {})


def test_a_dataset_may_have_letters_that_differ_in_case():
    assert train(relabelled(segments(2), fast="a", slow="A"), {"neurons": 8}).classes == (
        "A",
        "a",
        "buzz",
    )


def test_a_released_model_with_such_names_can_be_taught_and_mended(model):
    old = model_from_bytes(model_to_bytes(replace(model, classes=("unknown", "SNOW", "snow"))))
    assert taught(taught(old, "unknown"), "snow").examples() == {"unknown": 7, "SNOW": 6, "snow": 7}
    mended = old.renamed("unknown", "ice").renamed("SNOW", "snow")
    assert mended.examples() == {"ice": 6, "snow": 12}


def test_a_class_can_change_its_own_case(model):
    renamed = model.renamed("fast", "Fast")
    assert renamed.classes == ("buzz", "Fast", "slow") and renamed.learner is model.learner


@pytest.mark.parametrize(("old", "new"), [("buzz", "slow"), ("slow", "buzz")])
def test_merged_classes_get_one_name(model, old, new):
    merged = model.renamed(old, new)
    assert merged.examples() == {new: 12, "fast": 6}
    assert evaluate(merged, relabelled(segments(4, seed=1), **{old: new})).accuracy == 1


def test_the_step_learner_renames_but_does_not_merge():
    model = train(segments(2), {"encoder": "reservoir", "loss": "step", "epochs": 1})
    assert model.renamed("buzz", "hum").classes == ("hum", "fast", "slow")
    assert model.examples() == {} and model.recall() == {}
    with pytest.raises(SpikeError, match="cannot merge"):
        model.renamed("buzz", "slow")


def test_a_missing_class_cannot_be_renamed(model):
    with pytest.raises(SpikeError, match="no class 'hum', only buzz, fast, slow"):
        model.renamed("hum", "whirr")
