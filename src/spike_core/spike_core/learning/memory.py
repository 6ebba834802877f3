"""A bounded store of examples. The readout is solved from it, so order cannot erase a class.

It holds the encoder's pooled rates, which lie below every part that a lesson changes. So an
example stays true while the hidden layer learns and the features are scaled anew.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from spike_core.base.arrays import Array, expect, f32

CAPACITY = 768
LEVELS = 255  # a byte is about as fine as a rate that is counted over a window


@dataclass(frozen=True)
class Memory:
    """Each field has a row per example, oldest first."""

    levels: Array  # the square roots of the pooled rates, from 0 to LEVELS: [example, line]
    labels: Array
    lessons: Array  # the labelled spans of a training set count down from -1
    streamed: Array  # from a stream, not from a segment
    serials: Array  # a rising number of its own
    sources: Array  # the lesson or training recording that first showed it; see repeats.py
    places: Array  # where in that lesson, in examples
    optimism: Array  # how much the encoder and the `Base` overrate it, having been fitted to it

    def __post_init__(self) -> None:
        expect("memory", self.levels, len(self), self.levels.shape[1], dtype=np.uint8)
        for column in (self.labels, self.lessons, self.serials, self.sources, self.places):
            expect("a column of the memory", column, len(self), dtype=np.int64)
        expect("memory kinds", self.streamed, len(self), dtype=bool)
        expect("memory optimism", self.optimism, len(self))

    @classmethod
    def of(
        cls, roots: Array, labels: ArrayLike, lessons: ArrayLike, streamed: ArrayLike
    ) -> "Memory":
        """From the square roots of pooled rates. The other arguments may be one for all."""
        count = len(roots)
        return cls(
            levels=np.rint(roots.astype(f32) * LEVELS).astype(np.uint8),
            labels=np.full(count, labels, np.int64),
            lessons=np.full(count, lessons, np.int64),
            streamed=np.full(count, streamed, bool),
            serials=np.arange(count),
            sources=np.full(count, lessons, np.int64),
            places=np.arange(count),
            optimism=np.zeros(count, f32),
        )

    @classmethod
    def empty(cls, lines: int) -> "Memory":
        return cls.of(np.empty((0, lines)), 0, 0, False)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def next_serial(self) -> int:
        return int(self.serials[-1]) + 1 if len(self) else 0

    @property
    def classes(self) -> int:
        """Every class has an example here."""
        return int(self.labels.max(initial=-1)) + 1

    @property
    def rates(self) -> Array:
        return np.square(self.levels / f32(LEVELS))

    @property
    def targets(self) -> Array:
        return np.eye(self.classes, dtype=f32)[self.labels]

    def select(self, which: Array) -> "Memory":
        return Memory(*(column[which] for column in vars(self).values()))

    def placed(self, places: Array) -> "Memory":
        return replace(self, places=places.astype(np.int64))

    def joined(self, *others: "Memory") -> "Memory":
        """With the others' examples after its own, and numbered on from them."""
        parts = [self]
        serial = self.next_serial
        for other in others:
            parts.append(replace(other, serials=serial + np.arange(len(other))))
            serial += len(other)
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Memory(*map(np.concatenate, columns))

    def without(self, label: int) -> "Memory":
        kept = self.select(self.labels != label)
        return replace(kept, labels=kept.labels - (kept.labels > label))

    def bounded(self) -> "Memory":
        return self if len(self) <= CAPACITY else self.select(self.fair_rows(CAPACITY))

    def fair_rows(self, most: int) -> Array:
        """Room is shared evenly between the classes, and then between their lessons."""
        luck = np.random.default_rng(self.next_serial).random(len(self))
        luck[self.lessons == self.lessons[-1]] /= len(self)  # the latest lesson wins ties
        in_lesson = rank(self.lessons * self.classes + self.labels, luck)
        in_class = rank(self.labels, in_lesson + luck)
        return np.sort(np.argsort(in_class + luck, kind="stable")[:most])


def rank(kinds: Array, keys: Array) -> Array:
    """For each item, how many of its kind have a lower key."""
    order = np.lexsort((keys, kinds))
    kinds, keys = kinds[order], keys[order]
    differs = np.append(True, (kinds[1:] != kinds[:-1]) | (keys[1:] != keys[:-1]))
    first_equal = np.maximum.accumulate(np.arange(len(order)) * differs)
    ranks = np.empty(len(order), np.int64)
    ranks[order] = first_equal - np.searchsorted(kinds, kinds)
    return ranks
