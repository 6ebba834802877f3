"""Format 2: LIF layers, and the optimizer's moments for them."""

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.formats.archive import Tree, number
from spike_core.neurons.lif import Layer, Layers


def write_layers(layers: Layers, flat: Array | None = None) -> list[Tree]:
    return [
        {"weights": weights, "bias": bias, "alpha": float(alpha), "beta": float(beta)}
        for weights, bias, (alpha, beta) in layers.views(flat)
    ]


def read_layers(trees: list[Tree]) -> Layers:
    return Layers.of([_read_layer(tree) for tree in trees])


def write_moments(layers: Layers, moments: Array) -> Tree:
    return {"mean_squares": write_layers(layers, moments), "gathered": float(moments[-1])}


def read_moments(tree: Tree) -> Array:
    return np.append(read_layers(tree["mean_squares"]).params, f32(number(tree["gathered"])))


def write_row_moments(moments: Array) -> Tree:
    """For weights of which each row has an optimizer of its own."""
    return {"mean_squares": moments[:, :-1], "gathered": moments[:, -1]}


def read_row_moments(tree: Tree) -> Array:
    expect("gathered moments", tree["gathered"], len(tree["mean_squares"]))
    return np.column_stack([tree["mean_squares"], tree["gathered"]])


def _read_layer(tree: Tree) -> Layer:
    filters = np.array([number(tree["alpha"]), number(tree["beta"])], f32)
    return Layer(tree["weights"], tree["bias"], filters)
