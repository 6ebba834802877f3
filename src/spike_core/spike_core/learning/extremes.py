"""The extremes of a class's pooled rates, kept so that any stretch of it can be held out.

Each rate has two extremes, and each extreme has one stretch that reached it. Without that stretch,
the range would end at the runner-up. So the gaps that a stretch owns say how far it lies outside
all the others, and no data needs to be kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.learning.memory import LEVELS
from spike_core.network.ranges import Ranges

_UNSEEN = -1
_STRETCHES_PER_LESSON = 128


@dataclass(frozen=True)
class Extremes:
    """Arrays are [side, rate]. The sides are the level, and `LEVELS` less the level."""

    firsts: Array
    runners_up: Array  # the best of any other stretch
    owners: Array  # the stretches behind `firsts`
    seconds: float
    lesson: int = 0  # the latest, which may go on in another part
    examples: int = 0  # of that lesson so far

    def __post_init__(self) -> None:
        for values in (self.firsts, self.runners_up):
            expect("extremes", values, 2, self.firsts.shape[1], dtype=np.int16)
        expect("the extremes' stretches", self.owners, *self.firsts.shape, dtype=np.int64)
        if self.seconds < 0:
            raise SpikeError("the extremes have a negative length")

    @classmethod
    def empty(cls, rates: int) -> "Extremes":
        unseen = np.full((2, rates), _UNSEEN, np.int16)
        return cls(unseen, unseen, np.zeros((2, rates), np.int64), 0.0)

    def widened(self, levels: Array, stretches: Array, seconds: float) -> "Extremes":
        """By levels[example, rate], with the number of each example's stretch."""
        extremes = self
        for stretch in np.unique(stretches):
            firsts = _sides(levels[stretches == stretch])
            alone = Extremes(
                firsts, np.full_like(firsts, _UNSEEN), np.full(firsts.shape, stretch), 0
            )
            extremes = extremes.joined(alone)
        return replace(extremes, seconds=self.seconds + seconds * bool(len(levels)))

    def taught(self, levels: Array, lesson: int, seconds: float) -> "Extremes":
        """Each stretch of a lesson is as long as all before it.

        So a new mode vouches for itself, while a long lesson is still held out in long stretches.
        """
        before = self.examples if lesson == self.lesson else 0
        doublings = np.log2(before + 1 + np.arange(len(levels))).astype(np.int64)
        widened = self.widened(levels, lesson * _STRETCHES_PER_LESSON + doublings, seconds)
        return replace(widened, lesson=lesson, examples=before + len(levels))

    def joined(self, other: "Extremes") -> "Extremes":
        losers = np.where(
            self.owners == other.owners, _UNSEEN, np.minimum(self.firsts, other.firsts)
        )
        return replace(
            self,
            firsts=np.maximum(self.firsts, other.firsts),
            runners_up=np.maximum(losers, np.maximum(self.runners_up, other.runners_up)),
            owners=np.where(other.firsts > self.firsts, other.owners, self.owners),
            seconds=self.seconds + other.seconds,
        )

    def stretched(self, levels: Array) -> "Extremes":
        """Widened by examples that are no fair sample, so that every gap stays as it is."""
        growth = np.maximum(_sides(levels) - self.firsts, 0) * (self.firsts != _UNSEEN)
        runners_up = self.runners_up + growth * (self.runners_up != _UNSEEN)
        return replace(self, firsts=self.firsts + growth, runners_up=runners_up)

    def peaks(self, channels: Array) -> Array:
        """The excess of each stretch that owns a gap: [stretch, channel]."""
        gaps = (self.firsts - self.runners_up) * (self.runners_up != _UNSEEN) / LEVELS
        sides, rates = np.nonzero(gaps)
        owners, stretches = np.unique(self.owners[sides, rates], return_inverse=True)
        squares = np.zeros((len(owners), channels.max() + 1))
        np.add.at(squares, (stretches, channels[rates % len(channels)]), gaps[sides, rates] ** 2)
        return np.sqrt(squares).astype(f32)


def ranges_of(
    classes: Sequence[Extremes | None], channels: Array, rates: int, window: int
) -> Ranges:
    """A class has no extremes if it was taught by segments, or saved in format 1."""
    known = [own for own in classes if own is not None and own.seconds]
    if not known or len(known) < len(classes):
        return Ranges.unknown(channels, rates)
    extremes = reduce(Extremes.joined, known)
    high, below = ((extremes.firsts + 0.5) / LEVELS).astype(f32)  # the levels were rounded
    return Ranges(1 - below, high, channels, window, extremes.peaks(channels), extremes.seconds)


def _sides(levels: Array) -> Array:
    return np.array(
        [levels.max(axis=0, initial=0), LEVELS - levels.min(axis=0, initial=LEVELS)], np.int16
    )


def merged(own: Extremes | None, other: Extremes | None) -> Extremes | None:
    return own and other and own.joined(other)
