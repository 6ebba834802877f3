"""Holding examples out in groups, since neighbours in time give each other away."""

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.matrices import solve_blocks
from spike_core.learning.memory import Memory, rank

_LARGEST_GROUP = 256
_PARTS_OF_AN_ONLY_LESSON = 4


def groups_of(memory: Memory) -> Array:
    """Each example's group: the lesson that first showed its data, or a part of that."""
    sources = _numbered(memory.labels, memory.sources)
    sizes = np.bincount(sources)[sources]
    only = sizes == np.bincount(memory.labels)[memory.labels]
    parts = np.maximum(1 + sizes // _LARGEST_GROUP, only * _PARTS_OF_AN_ONLY_LESSON)
    return _numbered(sources, rank(sources, memory.places) * parts // sizes)


def fewest_lessons(memory: Memory) -> int:
    """Or labelled spans, of the class that has the fewest. A repeat does not count."""
    lessons = np.where(memory.lessons < 0, memory.lessons, memory.sources)
    firsts = np.unique(_numbered(memory.labels, lessons), return_index=True)[1]
    return int(np.bincount(memory.labels[firsts]).min())


def recordings_of(examples: Memory) -> Array:
    """The groups of a training set: whole recordings, numbered class by class.

    A class that only one recording shows is cut into parts, or nothing could predict it.
    """
    labels, sources = examples.labels, examples.sources
    pairs = _numbered(labels, sources)
    sizes = np.bincount(pairs)[pairs]
    only = sizes == np.bincount(labels)[labels]
    parts = 1 + rank(pairs, examples.places) * _PARTS_OF_AN_ONLY_LESSON // sizes
    groups = _numbered(sources, parts * only)
    first_labels = labels[np.unique(groups, return_index=True)[1]]
    return _numbered(first_labels[groups], groups)


def predictable(labels: Array, groups: Array) -> Array:
    """False for the examples of a group that is all there is of its class."""
    return np.bincount(groups)[groups] < np.bincount(labels)[labels]


def held_out(residuals: Array, groups: Array, complement: Array) -> Array:
    """The residuals that each group would get from a fit that has not seen it.

    `complement` is I - H, with H the hat matrix. They are (I - H_gg)^-1 times the plain ones.
    """
    sizes, members = np.bincount(groups), np.argsort(groups, kind="stable")
    sides = np.ascontiguousarray(residuals[members].T, np.float64)
    solve_blocks(complement, members, np.cumsum(sizes), np.empty((sizes.max() + 1,) * 2), sides)
    held = np.empty(residuals.shape, f32)
    held[members] = sides.T
    return held


def _numbered(first: Array, second: Array) -> Array:
    """Equal pairs get equal numbers, from 0 and in the pairs' order."""
    second = second - second.min()
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
