"""A bounded store of examples. The readout is solved from it, so order cannot erase a class."""

from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import Array, expect

CAPACITY = 1024
_LARGEST_GROUP = 256


@dataclass(frozen=True)
class Memory:
    features: Array  # square roots of the pooled rates, [example, neuron]
    labels: Array
    lessons: Array  # examples of one lesson are alike; those from training count down from -1

    def __post_init__(self) -> None:
        expect("memory", self.features, len(self), self.features.shape[1], dtype=np.float16)
        expect("memory labels", self.labels, len(self), dtype=np.int64)
        expect("memory lessons", self.lessons, len(self), dtype=np.int64)

    @classmethod
    def empty(cls, neurons: int) -> "Memory":
        return cls(np.empty((0, neurons), np.float16), np.empty(0, np.int64), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, which: Array) -> "Memory":
        return Memory(self.features[which], self.labels[which], self.lessons[which])

    def joined(self, *others: "Memory") -> "Memory":
        parts = [(m.features, m.labels, m.lessons) for m in (self, *others)]
        return Memory(*map(np.concatenate, zip(*parts, strict=True)))

    def without(self, label: int) -> "Memory":
        kept = self.select(self.labels != label)
        return Memory(kept.features, kept.labels - (kept.labels > label), kept.lessons)

    def bounded(self) -> "Memory":
        """At most CAPACITY examples, shared evenly between classes, then between their lessons."""
        if len(self) <= CAPACITY:
            return self
        luck = np.random.default_rng(np.abs(self.lessons).sum()).random(len(self))
        in_lesson = _rank(self.lessons * (self.labels.max() + 1) + self.labels, luck)
        in_class = _rank(self.labels, in_lesson + luck)
        return self.select(np.sort(np.argsort(in_class + luck)[:CAPACITY]))

    def groups(self) -> list[Array]:
        """Sets of examples to hold out together, since neighbours in time give each other away."""
        groups: list[Array] = []
        for label in np.unique(self.labels):
            own = np.flatnonzero(self.labels == label)
            lessons = [own[self.lessons[own] == lesson] for lesson in np.unique(self.lessons[own])]
            for lesson in lessons:
                parts = max(1 + len(lesson) // _LARGEST_GROUP, 4 if len(lessons) == 1 else 1)
                groups += np.array_split(lesson, min(parts, len(lesson)))
        return groups


def _rank(kinds: Array, keys: Array) -> Array:
    """Each item's place, by key, among the items of its kind."""
    order = np.lexsort((keys, kinds))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
    return rank
