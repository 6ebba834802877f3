from functools import cache

import pytest

from benchmarks.firmware_tools import build
from spike_core import train
from spike_core.export.exported import export
from support import CLASSES, bumpy, segments, stream

SANITIZED = "CFLAGS=-O1 -Werror -fsanitize=address,undefined -fno-sanitize-recover=all"
SMALL = {"neurons": 21, "window_s": 0.5, "epochs": 2}
KINDS = {
    "resonator": SMALL | {"hidden": [40], "fit": "selected"},
    "slowed": SMALL | {"hidden": [0], "fit": "random", "density": 0.1, "skip": False},
    "reservoir": {"encoder": "reservoir", "hidden": [8], "epochs": 2},
    "population": {"encoder": "population", "loss": "step", "hidden": [20, 12], "epochs": 8},
}
ANSWERS = {
    "events": lambda: train(
        [bumpy(["bump", "buzz"] * 4, seed) for seed in range(2)],
        {"events": True, "neurons": 48},
    ),
    "alarms": lambda: train(
        [stream(["slow"], 3000, n) for n in range(3)], {"neurons": 60}, normal=True
    ),
}


@cache
def trained(kind):
    """The paper's encoders are trained on segments."""
    if kind in ANSWERS:
        return ANSWERS[kind]()
    data = segments(6) if "encoder" in KINDS[kind] else [stream(CLASSES * 2, 300)]
    return train(data, KINDS[kind])


@pytest.fixture(scope="session", params=[*KINDS, *ANSWERS])
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def model_of():
    return trained


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives a kind's export, and its folder, in which `host` has the sanitizers."""

    @cache
    def exported_and_built(kind):
        exported = export(trained(kind))
        return exported, build(exported, tmp_path_factory.mktemp(kind), SANITIZED)

    return exported_and_built
