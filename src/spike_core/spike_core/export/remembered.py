"""The spikes that a model remembers, which stand in for data when it is exported."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.learner import Learner
from spike_core.learning.pooled import PooledLearner
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import pool_block
from spike_core.neurons.lif import run_stack

_SAMPLES = 4000  # of the streams' rates
_TRIMS = np.array([[0, 0], [2, 0], [0, 2], [1, 1], [1, 0], [0, 1]]) / 10  # of a segment's ends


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


def pooled_values(network: PooledNetwork, examples: Sequence[Remembered]) -> Array:
    """The roots of the lines' rates, and then the hidden rates: [sample, pool, pooled line]."""
    return np.array(list(_pooled_values(network, examples)), float)


def _examples(learner: PooledLearner) -> Iterator[Remembered]:
    rehearsal, memory = learner.rehearsal, learner.solver.memory
    places = rehearsal.places_in(memory)
    labels, streamed = memory.labels[places], memory.streamed[places]
    for example in np.flatnonzero(~streamed).tolist():
        yield Remembered(rehearsal.spikes(example), int(labels[example]), segment=True)
    for label in np.unique(labels[streamed]):
        windows = map(rehearsal.spikes, np.flatnonzero(streamed & (labels == label)).tolist())
        yield Remembered(np.concatenate(list(windows)), int(label), segment=False)


def _pooled_values(network: PooledNetwork, examples: Sequence[Remembered]) -> Iterator[Array]:
    every = 1 + sum(len(example.spikes) for example in examples) // _SAMPLES
    for spikes, _, segment in examples:
        if not segment:
            yield from _pooled(network, spikes, every, segment=False)
            continue
        for before, after in (_TRIMS * len(spikes)).astype(int):
            yield from _pooled(network, spikes[before : len(spikes) - after], len(spikes), True)


def _pooled(network: PooledNetwork, spikes: Array, every: int, segment: bool) -> Iterator[Array]:
    """After each `every` ticks."""
    groups = []
    for group in network.hidden.groups:
        groups.append(np.empty((len(spikes), group.sizes[1]), np.uint8))
        run_stack(spikes, group.sizes, group.params, group.new_state(), groups[-1])
    hidden, pools = np.hstack(groups), network.pooling.pools
    rates, hidden_rates = np.zeros(network.rates, f32), np.zeros(pools * hidden.shape[1], f32)
    for age in range(0, len(spikes), every):
        pool_block(network.pooling, spikes[age : age + every], age, segment, rates)
        pool_block(network.head.pooling, hidden[age : age + every], age, segment, hidden_rates)
        yield np.hstack([np.sqrt(rates).reshape(pools, -1), hidden_rates.reshape(pools, -1)])
