"""A bounded store of examples. The readout is solved from it, so order cannot erase a class."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from spike_core.base.arrays import Array, expect, f32, log_uniform

CAPACITY = 768
_LARGEST_GROUP = 256
_RECAST = 0.2  # the share of examples that get another context
_DELAYS = 0.5, 3.0  # windows since that context


@dataclass(frozen=True)
class Memory:
    features: Array  # square roots of the pooled rates, [example, neuron]
    labels: Array
    lessons: Array  # examples of one lesson are alike; those from training count down from -1
    streamed: Array  # from a stream, not from a segment

    def __post_init__(self) -> None:
        expect("memory", self.features, len(self), self.features.shape[1], dtype=np.float16)
        expect("memory labels", self.labels, len(self), dtype=np.int64)
        expect("memory lessons", self.lessons, len(self), dtype=np.int64)
        expect("memory kinds", self.streamed, len(self), dtype=bool)

    @classmethod
    def of(cls, features: Array, labels: ArrayLike, lessons: ArrayLike, streamed: bool) -> "Memory":
        count = len(features)
        columns = (np.full(count, column, np.int64) for column in (labels, lessons))
        return cls(features, *columns, np.full(count, streamed))  # type: ignore[call-arg]

    @classmethod
    def empty(cls, neurons: int) -> "Memory":
        return cls.of(np.empty((0, neurons), np.float16), 0, 0, False)

    def __len__(self) -> int:
        return len(self.labels)

    def select(self, which: Array) -> "Memory":
        return Memory(*(column[which] for column in vars(self).values()))

    def joined(self, *others: "Memory") -> "Memory":
        parts = [vars(memory).values() for memory in (self, *others)]
        return Memory(*map(np.concatenate, zip(*parts, strict=True)))

    def without(self, label: int) -> "Memory":
        kept = self.select(self.labels != label)
        return replace(kept, labels=kept.labels - (kept.labels > label))

    def in_other_contexts(self, leaks: Array, window: float) -> Array:
        """The features, some as if another example had gone on until shortly before.

        Classes are often taught apart, and then follow each other on the robot. Pools are
        linear, so what is left of the earlier one can be worked out: exp(-delay * leak).
        """
        features, rng = self.features.astype(f32), np.random.default_rng(0)
        streamed = np.flatnonzero(self.streamed)
        for index in streamed[rng.random(len(streamed)) < _RECAST]:
            delay = window * log_uniform(rng, *_DELAYS, 1).item()
            own, earlier = (
                features[index] ** 2,
                self.features[rng.choice(streamed)].astype(f32) ** 2,
            )
            features[index] = np.sqrt(own + (earlier - own) * np.exp(-delay * leaks))
        return features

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
