"""Format 2: a model. The quoted names are the format; changing one needs a new version."""

from spike_core.base.settings import NetworkSettings
from spike_core.formats.archive import Tree, count, flag, names, number
from spike_core.formats.encoder_schema import read_frontend, write_frontend
from spike_core.formats.event_schema import read_events, write_events
from spike_core.formats.layer_schema import read_layers, read_moments, write_layers, write_moments
from spike_core.formats.pooled_schema import read_pooled, write_pooled
from spike_core.formats.settings_schema import read_settings, write_settings
from spike_core.learning.events import EventLearner
from spike_core.learning.learner import Learner
from spike_core.learning.model import Model
from spike_core.learning.per_step import StepLearner
from spike_core.learning.pooled import PooledLearner
from spike_core.learning.provenance import Provenance
from spike_core.network.layered import LayeredNetwork


def write_model(model: Model) -> Tree:
    return {
        "classes": model.classes,
        "segments": model.segments,
        "lessons": model.lessons,
        "shares_encoder": model.shares_encoder,
        "also_normal": model.also_normal,
        "accepted_changes": [model.accepted.get(name, 0) for name in model.classes],
        "training_data": _write_provenance(model.provenance),
        "settings": write_settings(model.settings),
        "encoder": write_frontend(model.frontend),
        "network": _write_network(model.learner),
    }


def read_model(tree: Tree) -> Model:
    frontend = read_frontend(tree["encoder"])
    classes = names(tree["classes"])
    accepted = zip(classes, tree.get("accepted_changes", [0] * len(classes)), strict=True)
    return Model(
        frontend=frontend,
        settings=read_settings(tree["settings"], NetworkSettings),
        classes=classes,
        learner=_read_network(tree["network"], frontend.window),
        segments=flag(tree["segments"]),
        lessons=count(tree["lessons"]),
        shares_encoder=flag(tree["shares_encoder"]),
        accepted={name: bits for name, bits in accepted if count(bits)},
        provenance=_read_provenance(tree.get("training_data")),
        also_normal=names(tree["also_normal"]),
    )


def _write_provenance(provenance: Provenance) -> Tree:
    return {
        "recordings": len(provenance.fingerprints),
        "names": provenance.names,
        "fingerprints": provenance.fingerprints,
        "labels": provenance.labels,
        "seconds": provenance.seconds,
    }


def _read_provenance(tree: Tree | None) -> Provenance:
    if tree is None:
        return Provenance()
    if len(tree["fingerprints"]) != count(tree["recordings"]):
        raise ValueError("a recording has no fingerprint")
    return Provenance(
        names=names(tree["names"]),
        fingerprints=tree["fingerprints"],
        labels=names(tree["labels"]),
        seconds=tree["seconds"],
    )


def _write_network(learner: Learner) -> Tree:
    if isinstance(learner, EventLearner):
        return {"kind": "events", **write_events(learner)}
    if isinstance(learner, PooledLearner):
        return {"kind": "pooled", **write_pooled(learner)}
    assert isinstance(learner, StepLearner)
    network = learner.network
    return {
        "kind": "step",
        "layers": write_layers(network.layers),
        "leak": network.leak,
        "sharpness": network.sharpness,
        "optimizer": write_moments(network.layers, learner.moments),
        "schedule": learner.schedule,
        "updates": learner.updates,
    }


def _read_network(tree: Tree, window: int) -> Learner:
    if tree["kind"] == "events":
        return read_events(tree, window)
    if tree["kind"] == "pooled":
        return read_pooled(tree, window)
    if tree["kind"] != "step":
        raise ValueError(f"there is no kind of network {tree['kind']!r}")
    layers = read_layers(tree["layers"])
    return StepLearner(
        network=LayeredNetwork(layers, number(tree["leak"]), number(tree["sharpness"])),
        moments=read_moments(tree["optimizer"]),
        schedule=tree["schedule"],
        updates=count(tree["updates"]),
    )
