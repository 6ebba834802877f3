"""Holding examples out in groups, since neighbours in time give each other away."""

from collections.abc import Callable

import numpy as np

from spike_core.base.arrays import Array
from spike_core.learning.memory import Memory, rank

_LARGEST_GROUP = 256
_PARTS_OF_AN_ONLY_LESSON = 4
_BATCH = 1024  # examples; bounds the memory that a training set needs here


def groups_of(memory: Memory) -> Array:
    """Each example's group: the lesson that first showed its data, or a part of that."""
    sources = _numbered(memory.labels, memory.sources)
    sizes = np.bincount(sources)[sources]
    only = sizes == np.bincount(memory.labels)[memory.labels]
    parts = np.maximum(1 + sizes // _LARGEST_GROUP, only * _PARTS_OF_AN_ONLY_LESSON)
    return _numbered(sources, rank(sources, memory.places) * parts // sizes)


def predictable(labels: Array, groups: Array) -> Array:
    """False for the examples of a group that is all there is of its class."""
    return np.bincount(groups)[groups] < np.bincount(labels)[labels]


def held_out(residuals: Array, groups: Array, complement: Callable[[Array], Array]) -> Array:
    """The residuals that each group would get from a fit that has not seen it.

    With H the hat matrix, they are (I - H_gg)^-1 times the plain ones. `complement` gives
    I - H_gg for each row of its members[group, member].
    """
    held = np.empty_like(residuals)
    sizes = np.bincount(groups)[groups]
    order = np.lexsort((groups, sizes))
    for size in np.unique(sizes):
        members = order[sizes[order] == size].reshape(-1, size)
        step = max(1, _BATCH // size)
        for start in range(0, len(members), step):
            batch = members[start : start + step]
            held[batch] = np.linalg.solve(complement(batch), residuals[batch])
    return held


def _numbered(first: Array, second: Array) -> Array:
    """Equal pairs get equal numbers, from 0 and in the pairs' order."""
    second = second - second.min()
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
