"""Noticing data that is taught again.

A repeat must be held out together with what it repeats. Otherwise each vouches for the other,
familiar input seems closer than it is, and fresh input is called unknown.
"""

import math
from dataclasses import replace

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.memory import Memory

_RATES = 256  # enough to tell
# Square distances within which an example is a repeat.
_OF_A_STEP = 0.5  # in a stream, of that from one example to the next
_OF_THE_CLASS = 0.02  # for a lone example, of that to most others of its class


def traced(new: Memory, memory: Memory) -> Memory:
    """The examples of one clip, each with the source and place of the data that it repeats."""
    new = replace(new, places=new.places + memory.next_serial)
    alike = np.flatnonzero((memory.labels == new.labels[0]) & (memory.lessons != new.lessons[0]))
    if not len(alike):
        return new
    some = slice(None, None, math.ceil(new.levels.shape[1] / _RATES))
    own = new.levels[:, some].astype(f32)
    squares = _square_distances(own, memory.levels[alike, some].astype(f32))
    if len(new) > 1:
        limit = _OF_A_STEP * np.median(np.square(np.diff(own, axis=0)).sum(axis=1))
    else:
        limit = _OF_THE_CLASS * np.median(squares)
    found = np.flatnonzero(squares.min(axis=1) <= limit)
    if not len(found):
        return new

    # The memory may have kept few of the originals, so each example follows the nearest find.
    order = np.arange(len(new))
    guides = found[np.abs(order[:, None] - found).argmin(axis=1)]
    originals = alike[squares.argmin(axis=1)[guides]]
    return replace(
        new,
        sources=memory.sources[originals],
        places=memory.places[originals] + order - guides,
        optimism=memory.optimism[originals],
    )


def _square_distances(a: Array, b: Array) -> Array:
    """Exact, since sums of _RATES products of bytes fit in float32."""
    products = a @ b.T
    return (np.square(a).sum(axis=1)[:, None] - products) + (np.square(b).sum(axis=1) - products)
