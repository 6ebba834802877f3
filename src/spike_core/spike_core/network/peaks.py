"""Turning a rate of false alarms into a level, from the peaks of held-out background."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError

HOUR_S = 3600.0
_KEPT = 256
_LEAST_RANK = 2  # the highest peak alone may be an event that nobody labelled


class Peaks(NamedTuple):
    """Fresh background of the same length passes the n-th highest peak about n times."""

    heights: Array  # highest first
    seconds: float  # of background

    @classmethod
    def of(cls, heights: Array | Sequence[float], seconds: float) -> "Peaks":
        return cls(np.sort(np.asarray(heights, f32))[::-1][:_KEPT].copy(), seconds)

    def check(self) -> None:
        expect("peaks", self.heights, len(self.heights))
        if self.seconds < 0 or (np.diff(self.heights) > 0).any():
            raise SpikeError("the background's peaks are out of order")

    def joined(self, other: "Peaks") -> "Peaks":
        return Peaks.of(np.append(self.heights, other.heights), self.seconds + other.seconds)

    def share_of_enough(self, per_hour: float) -> float:
        """Of the background that it takes to show this rate. At most 1."""
        return min(per_hour * self.seconds / HOUR_S / _LEAST_RANK, 1.0)

    def level(self, per_hour: float) -> float:
        rank = max(per_hour * self.seconds / HOUR_S, _LEAST_RANK)
        ranks = np.arange(1, len(self.heights) + 2)
        return float(np.interp(rank, ranks, np.append(self.heights, 0)))

    def shortfall(self, per_hour: float) -> str:
        return too_little("background", self.seconds, _LEAST_RANK, per_hour)


def too_little(what: str, seconds: float, expected: int, per_hour: float) -> str:
    """What is missing, if data of this length must be `expected` to give more than `per_hour`."""
    needed_s = expected * HOUR_S / per_hour
    if seconds >= needed_s:
        return ""
    return (
        f"{_duration(seconds)} of {what} is too little to promise {alarms_an_hour(per_hour)}, "
        f"which takes about {_duration(needed_s)}"
    )


def alarms_an_hour(count: float) -> str:
    return f"{count:.3g} false alarm{'s' * (count != 1)} an hour"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * HOUR_S else f"{seconds / HOUR_S:.1f} h"
