"""Format 2: the default network. The quoted names are the format."""

from spike_core.formats import layer_schema
from spike_core.formats.archive import Tree, count, flag, number
from spike_core.formats.solver_schema import read_solver, write_solver
from spike_core.learning.hidden import Practice
from spike_core.learning.pooled import PooledLearner
from spike_core.network.head import Head
from spike_core.network.novelty import Novelty
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Readout, Scaling


def write_pooled(learner: PooledLearner) -> Tree:
    network, practice = learner.network, learner.practice
    pooling, readout, novelty = network.pooling, network.readout, network.novelty
    return {
        "pooling": {"leaks": pooling.leaks, "pools": pooling.pools, "ordered": pooling.ordered},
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
        "hidden": {
            "layers": layer_schema.write_layers(network.layers),
            "optimizer": layer_schema.write_moments(network.layers, practice.layer_moments),
            "examples": practice.examples,
        },
        "head": {
            "weights": network.head.weights,
            "usual_rates": network.head.usual_rates,
            "leak": network.head.leak,
            "optimizer": layer_schema.write_row_moments(practice.head_moments),
        },
        **write_solver(learner.solver, learner.recalled),
    }


def read_pooled(tree: Tree, window: int) -> PooledLearner:
    hidden, head = tree["hidden"], tree["head"]
    network = PooledNetwork(
        pooling=_read_pooling(tree["pooling"]),
        readout=_read_readout(tree["readout"]),
        novelty=_read_novelty(tree["novelty"]),
        layers=layer_schema.read_layers(hidden["layers"]),
        head=Head(head["weights"], head["usual_rates"], number(head["leak"])),
    )
    practice = Practice(
        layer_moments=layer_schema.read_moments(hidden["optimizer"]),
        head_moments=layer_schema.read_row_moments(head["optimizer"]),
        examples=count(hidden["examples"]),
    )
    solver, recalled = read_solver(tree, network, window)
    return PooledLearner(network, solver, practice, recalled)


def _read_pooling(tree: Tree) -> Pooling:
    return Pooling(tree["leaks"], count(tree["pools"]), flag(tree["ordered"]))


def _read_readout(tree: Tree) -> Readout:
    scaling = Scaling(tree["mean"], tree["scale"])
    return Readout(scaling, tree["weights"], tree["bias"], tree["gains"], number(tree["sharpness"]))


def _read_novelty(tree: Tree) -> Novelty:
    return Novelty.of(
        tree["means"], tree["modes"], number(tree["usual"]), number(tree["tolerance"])
    )
