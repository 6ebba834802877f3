"""Format 2: the default network. The quoted names are the format."""

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.formats import layer_schema
from spike_core.formats.archive import Tree, count, flag, number
from spike_core.formats.solver_schema import read_solver, write_solver
from spike_core.learning.extremes import Extremes, ranges_of
from spike_core.learning.hidden import Practice
from spike_core.learning.pooled import PooledLearner
from spike_core.learning.rehearsal import Rehearsal
from spike_core.network.head import Head
from spike_core.network.hidden import HiddenLayer
from spike_core.network.novelty import Novelty
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Readout, Scaling


def write_pooled(learner: PooledLearner) -> Tree:
    network, practice = learner.network, learner.practice
    readout, novelty, head = network.readout, network.novelty, network.head
    groups = zip(network.hidden.groups, practice.layer_moments, strict=True)
    rehearsal = learner.rehearsal
    return {
        "pooling": _write_pooling(network.pooling),
        "readout": {
            "mean": readout.scaling.mean,
            "scale": readout.scaling.scale,
            "weights": readout.weights,
            "bias": readout.bias,
            "gains": readout.gains,
            "sharpness": readout.sharpness,
        },
        "novelty": {
            "means": novelty.means,
            "modes": novelty.modes,
            "usual": novelty.usual,
            "tolerance": novelty.tolerance,
        },
        "hidden": [
            {
                "layers": layer_schema.write_layers(group),
                "optimizer": layer_schema.write_moments(group, moments),
            }
            for group, moments in groups
        ],
        "head": {
            "pooling": _write_pooling(head.pooling),
            "weights": head.weights,
            "bias": head.bias,
            "gain": head.gain,
            "readout_gain": head.readout_gain,
            "usual_rates": practice.usual_rates,
            "learned": practice.learned,
            "optimizer": layer_schema.write_row_moments(practice.head_moments),
        },
        "rehearsal": {
            "serials": rehearsal.serials,
            "ticks": rehearsal.ticks,
            "spikes": rehearsal.bits,
        },
        "line_channels": network.ranges.channels,
        "extremes": [own and _write_extremes(own) for own in learner.extremes],
        **write_solver(learner.solver, learner.recalled),
    }


def read_pooled(tree: Tree, window: int) -> PooledLearner:
    groups, head, kept = tree["hidden"], tree["head"], tree["rehearsal"]
    pooling = _read_pooling(tree["pooling"])
    extremes = tuple(None if own is None else _read_extremes(own) for own in tree["extremes"])
    network = PooledNetwork(
        pooling=pooling,
        readout=_read_readout(tree["readout"]),
        novelty=_read_novelty(tree["novelty"]),
        hidden=HiddenLayer(tuple(layer_schema.read_layers(group["layers"]) for group in groups)),
        head=_read_head(head),
        ranges=ranges_of(extremes, _read_channels(tree), len(pooling.leaks), window),
    )
    practice = Practice(
        layer_moments=tuple(layer_schema.read_moments(group["optimizer"]) for group in groups),
        head_moments=layer_schema.read_row_moments(head["optimizer"]),
        usual_rates=head["usual_rates"],
        learned=number(head["learned"]),
    )
    rehearsal = Rehearsal(kept["serials"], kept["ticks"], kept["spikes"])
    solver, recalled = read_solver(tree, network, window)
    return PooledLearner(network, solver, practice, rehearsal, recalled, extremes)


def _read_channels(tree: Tree) -> Array:
    limits.require("channels", int(tree["line_channels"].max()), limits.CHANNELS)
    return np.asarray(tree["line_channels"])


def _write_extremes(extremes: Extremes) -> Tree:
    return {
        "firsts": extremes.firsts,
        "runners_up": extremes.runners_up,
        "owners": extremes.owners,
        "seconds": extremes.seconds,
        "lesson": extremes.lesson,
        "examples": extremes.examples,
    }


def _read_extremes(tree: Tree) -> Extremes:
    arrays = tree["firsts"], tree["runners_up"], tree["owners"]
    return Extremes(
        *arrays, number(tree["seconds"]), count(tree["lesson"]), count(tree["examples"])
    )


def _write_pooling(pooling: Pooling) -> Tree:
    return {"leaks": pooling.leaks, "pools": pooling.pools, "ordered": pooling.ordered}


def _read_head(tree: Tree) -> Head:
    gains = number(tree["gain"]), number(tree["readout_gain"])
    return Head(_read_pooling(tree["pooling"]), tree["weights"], tree["bias"], *gains)


def _read_pooling(tree: Tree) -> Pooling:
    return Pooling(tree["leaks"], count(tree["pools"]), flag(tree["ordered"]))


def _read_readout(tree: Tree) -> Readout:
    scaling = Scaling(tree["mean"], tree["scale"])
    return Readout(scaling, tree["weights"], tree["bias"], tree["gains"], number(tree["sharpness"]))


def _read_novelty(tree: Tree) -> Novelty:
    return Novelty.of(
        tree["means"], tree["modes"], number(tree["usual"]), number(tree["tolerance"])
    )
