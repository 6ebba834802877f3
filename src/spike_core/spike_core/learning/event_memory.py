"""What a model of events notes beside each remembered example, and which examples it keeps."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.learning.memory import CAPACITY, Memory
from spike_core.network.peaks import Peaks
from spike_core.network.trigger import Experience

_HARD = 2 / 3  # of the background's room; the rest is for ordinary examples


class Notes(NamedTuple):
    """Each field has a row per example."""

    peaks: Array  # it is a peak in a fair sample of the background
    lengths: Array  # of its event, in ticks
    evidence: Array  # of an event, when its lesson is held out
    misnamed: Array  # another event's class then scores higher than its own

    @classmethod
    def blank(cls, count: int) -> "Notes":
        no, zeros = np.zeros(count, bool), np.zeros(count, f32)
        return cls(no, zeros, zeros, no)

    def check(self, count: int) -> None:
        for column, kind in zip(self, (bool, f32, f32, bool), strict=True):
            expect("a note per example", column, count, dtype=kind)

    def joined(self, other: "Notes") -> "Notes":
        return Notes(*map(np.append, self, other))

    def select(self, rows: Array) -> "Notes":
        return Notes(*(column[rows] for column in self))

    def scored(self, held: Array, labels: Array) -> "Notes":
        own = held[np.arange(len(labels)), labels]
        misnamed = (labels > 0) & (held[:, 1:].max(axis=1, initial=-np.inf) > own)
        return self._replace(evidence=(1 - held[:, 0]).astype(f32), misnamed=misnamed)

    def experience(self, examples: Memory, background_s: float, taught: bool = True) -> Experience:
        """Of the examples from lessons, or else of those from training."""
        counted = (examples.lessons >= 0) == taught
        peaks = Peaks.of(self.evidence[counted & self.peaks], background_s)
        rows = np.flatnonzero(counted & (examples.labels > 0))
        events = np.unique(examples.lessons[rows], return_inverse=True)[1]
        sizes = np.bincount(events)
        highest = np.full(len(sizes), -np.inf, f32)
        np.maximum.at(highest, events, self.evidence[rows])
        lengths = np.bincount(events, self.lengths[rows]) / sizes
        misnamed = np.bincount(events, self.misnamed[rows]) / sizes
        return Experience(peaks, highest, lengths.astype(f32), misnamed.astype(f32))


def kept_rows(memory: Memory, evidence: Array, fresh: int = 0) -> Array:
    """Events get up to half of the room. The last `fresh` examples of background are kept."""
    if len(memory) <= CAPACITY:
        return np.arange(len(memory))
    events, background = np.flatnonzero(memory.labels), np.flatnonzero(memory.labels == 0)
    if len(events):
        events = events[
            memory.select(events).fair_rows(max(CAPACITY // 2, CAPACITY - len(background)))
        ]
    room = CAPACITY - len(events)
    hardness = np.where(background >= len(memory) - fresh, np.inf, evidence[background])
    hard, others = np.split(background[np.argsort(-hardness, kind="stable")], [int(_HARD * room)])
    if len(others):
        others = np.sort(others)
        others = others[memory.select(others).fair_rows(room - len(hard))]
    return np.sort(np.concatenate([events, hard, others]))
