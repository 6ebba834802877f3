"""The range that each pooled rate has had in all that was taught, and how far input is outside.

A fault often shows in one channel only, which a distance over all the rates would hide. So each
channel is judged alone, against what its own held-out stretches have reached.
"""

import math
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.network.peaks import HOUR_S, too_little

_LEAST_LEVEL = 0.65  # a neuron that never fired now fires at nearly every other tick
_AT_ONCE = 0.85  # of a stretch's peak, whose gaps need not all come at the same tick
_CAUTION = 0.15  # the levels grow by this power of the data that is missing


class Ranges(NamedTuple):
    """Of the rates' square roots."""

    low: Array
    high: Array
    channels: Array  # the one that each line reads most
    settling: int  # ticks after a reset, in which nothing is outside
    peaks: Array  # the excess of each held-out stretch, [stretch, channel]
    seconds: float  # of taught input. With none, no range is known.

    @classmethod
    def unknown(cls, channels: Array, rates: int) -> "Ranges":
        peaks = np.zeros((0, channels.max() + 1), f32)
        return cls(np.zeros(rates, f32), np.ones(rates, f32), channels, 0, peaks, 0.0)

    @property
    def known(self) -> bool:
        return self.seconds > 0

    def check(self, lines: int, rates: int) -> None:
        expect("lowest rates", self.low, rates)
        expect("highest rates", self.high, rates)
        expect("the lines' channels", self.channels, lines, dtype=np.int64)
        if not 0 <= self.channels.min() <= self.channels.max() < self.peaks.shape[1]:
            raise SpikeError("a line reads a channel that has no range")

    def levels(self, per_hour: float) -> Array:
        """For each channel, the excess that raises an alarm. Zeros if no range is known.

        All channels are cut at one rank of their peaks: that which leaves `per_hour` stretches
        above the level of any channel.
        """
        if not self.known:
            return np.zeros(self.peaks.shape[1], f32)
        allowed, best_ranks = per_hour * self.seconds / HOUR_S, self._best_ranks()
        rank = int(best_ranks[int(allowed)]) if allowed < len(best_ranks) else len(self.peaks)
        falling = -np.sort(-np.pad(self.peaks, ((0, 1), (0, 0))), axis=0)
        caution = (self._record_holders() / allowed) ** _CAUTION
        seen = _AT_ONCE * max(caution, 1) * falling[rank]
        return np.maximum(seen, caution * _LEAST_LEVEL).astype(f32)

    def confidence(self, per_hour: float, novelty: float) -> float:
        """Of an alarm: the share of the held-out stretches that stayed below its novelty."""
        peaks = (self.peaks / self.levels(per_hour)).max(axis=1)
        return float((np.count_nonzero(peaks < novelty) + 1) / (len(peaks) + 2))

    def shortfall(self, per_hour: float) -> str:
        return too_little("normal input", self.seconds, self._record_holders(), per_hour)

    def excess(self, leaks: Array, rates: Array, age: int, levels: Array) -> Array:
        """Of each channel, in units of its level."""
        squares, channels = np.empty(len(rates), f32), self.channels.astype(f32)
        by_channel = np.empty(len(levels), f32)
        excess(self.low, self.high, channels, levels, leaks, rates, age, squares, by_channel)
        return by_channel

    def _best_ranks(self) -> Array:
        """For each stretch that stands out at all, its best rank in any channel. Best first."""
        ranks = np.argsort(np.argsort(-self.peaks, axis=0, kind="stable"), axis=0)
        standing_out = _AT_ONCE * self.peaks > _LEAST_LEVEL
        best = np.where(standing_out, ranks, len(ranks)).min(axis=1, initial=len(ranks))
        return np.sort(best[best < len(ranks)])

    def _record_holders(self) -> int:
        """As many alarms must be expected of fresh input of the same length."""
        return max(1, int(np.count_nonzero(self._best_ranks() == 0)))


@kernel
def excess(
    low: Array,
    high: Array,
    channels: Array,
    levels: Array,
    leaks: Array,
    rates: Array,
    age: int,
    squares: Array,
    by_channel: Array,
) -> np.float32:
    """
    e_c = sqrt(sum of d_n^2 over the rates of channel c) / level_c, where d_n is the distance of
    sqrt(r_n) from its range. Gives the highest. A pool counts once it has run for its own time.
    """
    total = f32(0)
    for n in range(len(leaks)):
        root = f32(math.sqrt(rates[n]))
        outside = max(root - high[n], low[n] - root, f32(0)) * f32(leaks[n] * f32(age) >= 1)
        squares[n] = outside * outside
        total += outside
    for c in range(len(levels)):
        by_channel[c] = 0
    if total == 0:  # as it mostly is
        return f32(0)
    for first in range(0, len(leaks), len(channels)):
        own = squares[first:]
        for line in range(len(channels)):
            if own[line]:
                by_channel[int(channels[line])] += own[line]
    highest = f32(0)
    for c in range(len(levels)):
        by_channel[c] = f32(math.sqrt(by_channel[c])) / levels[c]
        highest = max(highest, by_channel[c])
    return highest
