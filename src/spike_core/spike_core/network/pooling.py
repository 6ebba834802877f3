"""Pooling: each of the encoder's spike lines becomes a rate."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import TINY, Array, f32, log_uniform
from spike_core.base.jit import kernel
from spike_core.neurons.lif import pool_gain


class Pooling(NamedTuple):
    leaks: Array  # for each line, the weight of a new tick in a stream

    @classmethod
    def random(cls, lines: int, window: int, rng: np.random.Generator) -> "Pooling":
        """Each line gets a time of its own, so the readout sees the moment and its context."""
        return cls._over(log_uniform(rng, window / 8, 3 * window, lines))

    @classmethod
    def for_segments(cls, lines: int, window: int) -> "Pooling":
        """In a stream, what was learned from segments needs about a segment's worth."""
        return cls._over(np.full(lines, window / 2))

    @classmethod
    def _over(cls, ticks: Array) -> "Pooling":
        return cls((1 / np.maximum(ticks, 1)).astype(f32))


@kernel
def pool(spikes: Array, leaks: Array, age: int, segment: bool, rates: Array) -> None:
    """r += g (O - r): the mean of a segment, or a leaky mean in a stream."""
    young = pool_gain(age, f32(0))
    streaming = f32(not segment)
    for n in range(len(leaks)):
        rates[n] += max(young, streaming * leaks[n]) * (f32(spikes[n]) + TINY - rates[n])


@kernel
def pool_block(spikes: Array, leaks: Array, age: int, segment: bool, rates: Array) -> None:
    for t in range(len(spikes)):
        pool(spikes[t], leaks, age + t, segment, rates)
