"""The integer network's numbers for `unknown`, alarms and events. Their C files explain them."""

from typing import NamedTuple

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, expect_integers
from spike_core.base.errors import SpikeError

NOVEL = 2**12  # a novelty of 1
MODES, MOST_NOVELTY_LINES = 8, 1024
MOST_RANGE_GAIN, MOST_SURE, MOST_SUM = 2**23, 2**20, 2**23
PRECISIONS = 17  # for evidence from 0 to 2, in eighths
OLDEST = 2**24  # ticks


def _nothing(*shape: int) -> Array:
    return np.zeros((0, *shape), np.int64)


class Novelty(NamedTuple):
    """With no lines, nothing is strange."""

    scale: Array
    means: Array  # [line, class]
    modes: Array  # [line, mode]
    mode_gain: int
    lead_gain: int
    most_lead: int
    usual: int
    gain: int

    @classmethod
    def none(cls, classes: int) -> "Novelty":
        return cls(_nothing(), _nothing(classes), _nothing(MODES), 0, 0, 0, 0, 0)

    def check(self, roots: int, classes: int) -> None:
        lines = min(len(self.scale), roots, MOST_NOVELTY_LINES)
        expect_integers("novelty scales", self.scale, 255, lines, low=0)
        expect_integers("class means", self.means, 255, lines, classes, low=0)
        expect_integers("novelty modes", self.modes, 127, lines, MODES)
        if max(self.mode_gain, self.most_lead, self.usual, self.gain, self.lead_gain >> 7) >= 2**16:
            raise SpikeError("the novelty's constants are out of range")


class Ranges(NamedTuple):
    """With no gains, nothing is outside."""

    channels: Array  # of each line
    low: Array  # [line, pool]
    high: Array
    gains: Array  # of each channel
    settling: int

    @classmethod
    def none(cls, pools: int) -> "Ranges":
        return cls(_nothing(), _nothing(pools), _nothing(pools), _nothing(), 0)

    def check(self, roots: int, pools: int) -> None:
        groups = min(len(self.gains), limits.CHANNELS + 1)
        lines = roots if groups else 0
        expect_integers("range gains", self.gains, MOST_RANGE_GAIN, groups, low=0)
        expect_integers("the lines' channels", self.channels, groups - 1, lines, low=0)
        for bound in (self.low, self.high):
            expect_integers("ranges", bound, 255, lines, pools, low=0)


class Alarm(NamedTuple):
    """With no hold, there is none."""

    release: int = 0
    hold: int = 0
    confidence: int = 0


class Events(NamedTuple):
    """With no precisions, there are none."""

    precisions: Array = _nothing()
    sure: int = 1
    level: int = 0
    release: int = 0
    rest: int = 0
    lead: int = 0
    patience: int = 0
    faded: int = 0
    settling: int = 0
    shift: int = 0

    def check(self, classes: int) -> None:
        count = PRECISIONS if len(self.precisions) and classes > 1 else 0
        expect_integers("precisions", self.precisions, 2**15, count, low=0)
        if not (0 < self.sure <= MOST_SURE and self.faded <= 256 and self.shift < 31):
            raise SpikeError("the events' constants are out of range")
