"""The spikes that a model remembers, which stand in for data when it is exported."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.learning.learner import Learner
from spike_core.learning.pooled import PooledLearner


class Remembered(NamedTuple):
    """A segment, or all of a class's windows of a stream, one after another."""

    spikes: Array
    label: int
    segment: bool


def remembered(learner: Learner) -> list[Remembered]:
    """Nothing, unless every line of every class was kept for the hidden layer to rehearse."""
    if not isinstance(learner, PooledLearner):
        return []
    if learner.network.hidden.inputs != learner.network.shape[0]:
        return []
    found = list(_examples(learner))
    return found if len({example.label for example in found}) == learner.network.shape[1] else []


def _examples(learner: PooledLearner) -> Iterator[Remembered]:
    rehearsal, memory = learner.rehearsal, learner.solver.memory
    places = rehearsal.places_in(memory)
    labels, streamed = memory.labels[places], memory.streamed[places]
    for example in np.flatnonzero(~streamed).tolist():
        yield Remembered(rehearsal.spikes(example), int(labels[example]), segment=True)
    for label in np.unique(labels[streamed]):
        windows = map(rehearsal.spikes, np.flatnonzero(streamed & (labels == label)).tolist())
        yield Remembered(np.concatenate(list(windows)), int(label), segment=False)
