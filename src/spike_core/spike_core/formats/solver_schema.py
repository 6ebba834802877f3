"""Format 2: what the readout goes on learning from. The quoted names are the format."""

from typing import Any

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.formats.archive import Tree, number
from spike_core.learning.gram import Gram
from spike_core.learning.memory import Memory
from spike_core.learning.readout import Base
from spike_core.learning.solver import Solver, check_memory
from spike_core.network.pooled import PooledNetwork
from spike_core.network.readout import Scaling


def write_solver(solver: Solver, recalled: Array) -> Tree:
    memory, base = solver.memory, solver.base
    lower = np.tri(len(memory), dtype=bool)
    return {
        "memory": {
            "levels": memory.levels,
            "labels": memory.labels,
            "lessons": memory.lessons,
            "streamed": memory.streamed,
            "serials": memory.serials,
            "sources": memory.sources,
            "places": memory.places,
            "optimism": memory.optimism,
        },
        "base": base and {"weights": base.weights, "bias": base.bias, "sharpness": base.sharpness},
        "penalty": solver.gram.penalty,
        "fit": {
            "mean": solver.scaling.mean,
            "scale": solver.scaling.scale,
            "products": solver.gram.products[lower],
            "inverse": solver.gram.inverse[lower],
            "recall": recalled,
        },
    }


def read_solver(tree: Tree, network: PooledNetwork, window: int) -> tuple[Solver, Array]:
    """Also gives each class's recall. With no `fit`, it is worked out from the memory."""
    memory, base = _read_memory(tree["memory"]), _read_base(tree["base"])
    penalty, fit = number(tree["penalty"]), tree["fit"]
    if fit is None:
        check_memory(memory, base, network.rates, network.shape[1])
        empty = Solver.empty(network.rates, window, penalty, base)
        solver, solution = empty.afresh(memory, network.pooling)
        return solver, solution.recall
    products = _symmetric(fit["products"], len(memory), f32)
    inverse = _symmetric(fit["inverse"], len(memory), np.float64)
    scaling = Scaling(fit["mean"], fit["scale"])
    return Solver(memory, window, scaling, Gram(products, inverse, penalty), base), fit["recall"]


def _read_memory(tree: Tree) -> Memory:
    return Memory(
        levels=tree["levels"],
        labels=tree["labels"],
        lessons=tree["lessons"],
        streamed=tree["streamed"],
        serials=tree["serials"],
        sources=tree["sources"],
        places=tree["places"],
        optimism=tree["optimism"],
    )


def _read_base(tree: Tree | None) -> Base | None:
    return None if tree is None else Base(tree["weights"], tree["bias"], number(tree["sharpness"]))


def _symmetric(triangle: Array, size: int, dtype: Any) -> Array:
    expect("a triangle of the fit", triangle, size * (size + 1) // 2, dtype=dtype)
    matrix, lower = np.empty((size, size), dtype), np.tri(size, dtype=bool)
    matrix[lower] = triangle
    matrix.T[lower] = triangle
    return matrix
