"""Writes this folder's files. It runs only with the release that wrote format 1:

mkdir old && git archive cc41b3a | tar -x -C old
PYTHONPATH=old/src/spike_core:old/test python test/formats/format1/write.py
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from spike_core import Pipeline, load_model, save_model, train
from spike_core.base.node_settings import KeepingSettings
from spike_core.base.settings import ENCODERS
from spike_core.learning.model_file import frontend_to_bytes
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.runtime.keeper import Keeper
from support import CLASSES, RATE, motion, segments, stream

FOLDER = Path(__file__).parent
SMALL = {"neurons": 48, "hidden": [6], "window_s": 0.5}
STEP = {"loss": "step", "hidden": [12], "epochs": 60, "learning_rate": 0.01}
IMPERFECT = {"weight_mismatch": 0.2, "threshold_noise": 0.1, "weight_bits": 4}


def models():
    for encoder in ENCODERS:
        if encoder != "population-optimized":
            yield f"{encoder}-pooled", train(segments(6), SMALL | {"encoder": encoder})
        yield f"{encoder}-step", train(segments(6), SMALL | STEP | {"encoder": encoder})
    yield (
        "cyclic-pooled",
        train(segments(6), SMALL | {"encoder": "reservoir", "topology": "cyclic"}),
    )
    yield "no-hidden-layer", train(segments(6), SMALL | {"hidden": [0], "neurons": 8})
    yield "imperfect", train(segments(6), SMALL | IMPERFECT)
    yield "stream", train([stream(CLASSES * 2)], SMALL)
    yield "base", train([stream(CLASSES * 2, 1800)], SMALL)


def cold_start():
    calibration = motion("still", 500)
    pipeline = Pipeline.untrained(calibration, RATE, IMU_FIELDS, **SMALL | {"neurons": 128})
    save_model(pipeline.model, FOLDER / "blank.spike")
    for seed, label in enumerate(CLASSES * 2):
        pipeline.feed(motion(label, 400, seed))
        pipeline.teach(label, last_s=3)
    return pipeline.model


def answers(path):
    """For a segment of each kind of motion, then for every 20th tick of a stream of them."""
    pipeline, kinds = Pipeline(load_model(path)), (*CLASSES, "odd")
    labels = [pipeline.classify(motion(kind, 45, 7)) for kind in kinds]
    pipeline.reset()
    labels += pipeline.feed(np.vstack([motion(kind, 80, 8) for kind in kinds]))[19::20]
    return [[x.name, x.best, round(x.confidence, 4), round(x.novelty, 4)] for x in labels]


def change_after_lessons(path):
    """How far three lessons move the first layer's weights."""
    pipeline = Pipeline(model := load_model(path))
    for label in ("odd", "slow", "odd"):
        pipeline.teach(label, motion(label, 45, 3))
    before, after = (m.learner.network.layers.views()[0][0] for m in (model, pipeline.model))
    return float(np.abs(after - before).sum())


for name, model in models():
    save_model(model, FOLDER / f"{name}.spike")
with tempfile.TemporaryDirectory() as folder:
    keeper, cold = Keeper(KeepingSettings(model_dir=folder), "", "/classifier"), cold_start()
    keeper.keep(cold)
    shutil.copy(keeper.autosave, FOLDER / "autosave-cold.spike")
(FOLDER / "encoder_state.bin").write_bytes(frontend_to_bytes(cold.frontend))
rows = [f'"{path.stem}": {json.dumps(answers(path))}' for path in sorted(FOLDER.glob("*.spike"))]
(FOLDER / "labels.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
changes = {path.stem: change_after_lessons(path) for path in sorted(FOLDER.glob("*-step.spike"))}
(FOLDER / "changes.json").write_text(json.dumps(changes, indent=1) + "\n")
