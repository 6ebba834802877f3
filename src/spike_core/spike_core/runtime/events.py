"""Spikes as events: a count per tick, and the indices that fired."""

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.jit import kernel


@kernel
def to_events(spikes: Array, counts: Array, indices: Array) -> int:
    """Returns the number of spikes. `indices` needs room for one more than could fire."""
    total = np.uint64(0)
    for t in range(len(spikes)):
        before = total
        for n in range(spikes.shape[1]):  # no branch here: spikes are too random to predict
            indices[total] = n
            total += np.uint64(spikes[t, n])
        counts[t] = total - before
    return int(total)


@kernel
def from_events(counts: Array, indices: Array, spikes: Array) -> bool:
    """Fill zeroed `spikes`. False if an index is out of range, or the counts do not add up."""
    at = 0
    for t in range(len(counts)):
        if at + counts[t] > len(indices):
            return False
        for index in indices[at : at + counts[t]]:
            if index >= spikes.shape[1]:
                return False
            spikes[t, index] = 1
        at += counts[t]
    return at == len(indices)
