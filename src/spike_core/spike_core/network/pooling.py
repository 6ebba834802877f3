"""Pooling: each of the encoder's spike lines becomes one rate, or three.

In a segment, the three are its early, middle and late parts. In a stream they are a short, a
medium and a long mean, so that the readout sees the moment and its context.
"""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import TINY, Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.neurons.lif import pool_gain

POOLS = 3
SHORTEST, LONGEST = 1 / 8, 3.0  # windows, of the means in a stream
_EVENT_SPAN = 50
_MOST_RATES = 3300  # an encoder that would have more says enough with one rate per line


class Pooling(NamedTuple):
    """The rates lie in one row: every line's first pool, then every line's second, and so on."""

    leaks: Array  # for each rate, the weight of a new tick in a stream
    pools: int  # per line
    ordered: bool  # a stream too is pooled as early, middle and late

    @classmethod
    def for_streams(cls, lines: int, window: int, rng: np.random.Generator) -> "Pooling":
        """Each pool covers its share of the times, and each line has a time of its own in it."""
        pools = _pools(lines)
        places = (np.arange(pools)[:, None] + rng.random(lines)) / pools
        return cls(_leaks(_times(window, places)), pools, False)

    @classmethod
    def for_events(cls, lines: int, longest: float, rng: np.random.Generator) -> "Pooling":
        """From a small share of `longest` ticks, so that an event is reported as it starts."""
        pools = _pools(lines)
        places = (np.arange(pools)[:, None] + rng.random(lines)) / pools
        return cls(_leaks(longest * _EVENT_SPAN ** (places - 1)), pools, False)

    @classmethod
    def for_segments(cls, lines: int, window: int, ordered: bool) -> "Pooling":
        """In a stream, what was learned from segments needs about a segment's worth."""
        if not ordered or _pools(lines) == 1:
            return cls(_leaks(np.full(lines, window / 2)), 1, False)
        ticks = window / 2 / np.arange(1, POOLS + 1).repeat(lines)
        return cls(_leaks(ticks), POOLS, True)

    @property
    def lines(self) -> int:
        return len(self.leaks) // self.pools

    def check(self) -> None:
        if self.pools not in (1, POOLS):
            raise SpikeError(f"a line cannot have {self.pools} pools")
        expect("pooling", self.leaks, self.pools * self.lines)


def segment_weights(ticks: int) -> Array:
    """What each tick of a segment counts for in each pool: [pool, tick]."""
    u = np.linspace(0, 1, ticks + 1)
    areas = [1 - (1 - u) ** 3, 3 * u**2 - 2 * u**3, u**3]
    return np.diff(areas).astype(f32)


def stream_weights(ticks: int, window: int) -> Array:
    """The same for the last ticks of a stream, and the middle time of each pool."""
    return leaky_weights(ticks, middle_leaks(window))


def middle_leaks(window: int) -> Array:
    return _leaks(_times(window, (np.arange(POOLS) + 0.5) / POOLS))


def leaky_weights(ticks: int, leaks: Array) -> Array:
    weights = (1 - leaks[:, None]) ** np.arange(ticks)[::-1] + TINY
    return (weights / weights.sum(axis=1, keepdims=True)).astype(f32)


def _times(window: int, places: Array) -> Array:
    return window * SHORTEST * (LONGEST / SHORTEST) ** places


def _pools(lines: int) -> int:
    return POOLS if POOLS * lines <= _MOST_RATES else 1


def _leaks(ticks: Array) -> Array:
    return (1 / np.maximum(ticks, 1)).astype(f32).ravel()


@kernel
def pool(pooling: Pooling, spikes: Array, age: int, segment: bool, rates: Array) -> None:
    """r += g (O - r): the mean of a segment, or a leaky mean in a stream."""
    lines = len(pooling.leaks) // pooling.pools
    if pooling.pools == POOLS and (segment or pooling.ordered):
        gain = pool_gain(age, f32(0) if segment else pooling.leaks[0])
        _pool_in_order(spikes, gain, rates[:lines], rates[lines:], rates[2 * lines :])
        return
    young, streaming = pool_gain(age, f32(0)), f32(not segment)
    for first in range(0, len(pooling.leaks), lines):
        leaks, own = pooling.leaks[first:], rates[first:]
        for n in range(lines):
            own[n] += max(young, streaming * leaks[n]) * (f32(spikes[n]) + TINY - own[n])


@kernel
def _pool_in_order(spikes: Array, g: np.float32, early: Array, middle: Array, late: Array) -> None:
    """
    Means with the weights (1 - u)^2, 2 u (1 - u) and u^2, where u runs from 0 to 1 over the
    segment so far. Each new tick shrinks every earlier u by k = 1 - g, which moves weight from
    late to middle to early. So the segment's length need not be known.
    """
    k = f32(1) - g
    to_early = g * g * g
    to_middle = g * g * (f32(1) + f32(2) * k)
    to_late = g * (f32(1) + k + k * k)
    for n in range(len(early)):
        spike = f32(spikes[n]) + TINY
        early[n] = k * (early[n] + g * middle[n] + g * g * late[n]) + to_early * spike
        middle[n] = k * k * (middle[n] + f32(2) * g * late[n]) + to_middle * spike
        late[n] = k * k * k * late[n] + to_late * spike


@kernel
def pool_block(pooling: Pooling, spikes: Array, age: int, segment: bool, rates: Array) -> None:
    for t in range(len(spikes)):
        pool(pooling, spikes[t], age + t, segment, rates)
