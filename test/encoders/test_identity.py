"""An encoder's identity is a hash of its content, and its origin stays."""

from dataclasses import replace

import pytest

from spike_core import train
from spike_core.base.settings import ENCODERS, HardwareSettings
from spike_core.formats.model_file import frontend_from_bytes, frontend_to_bytes
from support import segments


def frontend(**values):
    return train(segments(2), {"neurons": 8, "hidden": [3], "epochs": 1} | values).frontend


def test_encoders_that_were_trained_differently_differ_in_identity_but_not_in_origin():
    short, long = (frontend(encoder="population-optimized", epochs=epochs) for epochs in (1, 2))
    assert len({short.identity, long.identity, short.origin}) == 3
    assert short.origin == long.origin


@pytest.mark.parametrize("name", ENCODERS)
def test_identity_outlasts_tuning_and_saving(name):
    built = frontend(encoder=name, epochs=0)
    tuned = built.tuned(HardwareSettings(threshold_scale=2.0, weight_bits=4), 50.0)
    loaded = frontend_from_bytes(frontend_to_bytes(tuned))
    assert loaded.identity == loaded.origin == built.identity < 2**63
    assert loaded.revision == built.revision + 1


@pytest.mark.parametrize("name", ["resonator", "reservoir", "population"])
def test_any_change_of_content_changes_identity(name):
    built = frontend(encoder=name)
    others = [
        replace(built, channels=built.channels[::-1]),
        replace(built, window=built.window + 1),
        replace(built, norm=built.norm * 2),
        replace(built, settings=replace(built.settings, skip=False)),
        replace(built, encoder=built.encoder.with_weights(lambda weights: weights * 2)),
    ]
    assert len({other.identity for other in (built, *others)}) == 6
    assert {other.origin for other in others} == {built.origin}
