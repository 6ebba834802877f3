"""Turning a rate of false alarms into a level, from the peaks of held-out background."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError

HOUR_S = 3600.0
_KEPT = 256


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

    def allowed(self, per_hour: float) -> float:
        """The false alarms in this much background. Below 1, it is too little to show the rate."""
        return per_hour * self.seconds / HOUR_S

    def level(self, per_hour: float) -> float:
        """The highest peak if there is too little background."""
        ranks = np.arange(1, len(self.heights) + 2)
        return float(np.interp(self.allowed(per_hour), ranks, np.append(self.heights, 0)))

    def shortfall(self, per_hour: float) -> str:
        """What is missing to promise the rate, if anything."""
        if self.allowed(per_hour) >= 1:
            return ""
        alarms = "1 false alarm" if per_hour == 1 else f"{per_hour:g} false alarms"
        return (
            f"{_duration(self.seconds)} of background is too little to promise {alarms} an hour, "
            f"which takes {_duration(HOUR_S / per_hour)}"
        )


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * HOUR_S else f"{seconds / HOUR_S:.1f} h"
