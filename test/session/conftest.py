import shutil

import pytest

from rig import SMALL, Rig
from spike_core import save_model, train
from support import CLASSES, stream


@pytest.fixture(scope="session")
def small_models(tmp_path_factory):
    """Two models, each with an encoder of its own."""
    folder = tmp_path_factory.mktemp("small")
    for seed, name in enumerate(("yard", "other")):
        model = train([stream(CLASSES * 2, 300)], SMALL | {"seed": seed})
        save_model(model, folder / f"{name}.spike")
    return folder


@pytest.fixture
def folder(tmp_path, small_models):
    return shutil.copytree(small_models, tmp_path / "models")


@pytest.fixture
def rig(folder):
    return Rig(folder, folder / "yard.spike")
