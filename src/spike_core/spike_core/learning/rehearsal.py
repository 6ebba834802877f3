"""The spikes behind remembered examples, which the hidden layer goes over again in each lesson.

An example is known by its serial in the `Memory`, which holds its label. So whatever the memory
forgets or merges is forgotten or merged here too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from spike_core.base.arrays import Array, expect
from spike_core.base.errors import SpikeError
from spike_core.learning.examples import MOST_TICKS, Window
from spike_core.learning.memory import Memory, rank
from spike_core.learning.raster import Clip, Raster


@dataclass(frozen=True)
class Rehearsal:
    serials: Array  # rising
    ticks: Array
    bits: Array  # as in a `Raster`; each example starts a new row

    def __post_init__(self) -> None:
        expect("rehearsal serials", self.serials, len(self), dtype=np.int64)
        expect("rehearsal ticks", self.ticks, len(self), dtype=np.int64)
        if ((self.ticks < 1) | (self.ticks > MOST_TICKS)).any():
            raise SpikeError("an example for rehearsal has an impossible length")
        rows = self._rows.sum()
        expect("rehearsal spikes", self.bits, rows, self.bits.shape[1], dtype=np.uint8)

    @classmethod
    def empty(cls, lines: int) -> "Rehearsal":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, lines), np.uint8))

    def __len__(self) -> int:
        return len(self.serials)

    def check(self, memory: Memory, lines: int) -> None:
        if self.bits.shape[1] != lines or not _remembered(self.serials, memory).all():
            raise SpikeError("the spikes for rehearsal do not fit the memory")

    def spikes(self, example: int) -> Array:
        start = 8 * int(self._first_rows[example])
        return Raster.of_bits(self.bits).read(start, start + int(self.ticks[example]))

    def places_in(self, memory: Memory) -> Array:
        """Each example's row in the memory."""
        return np.searchsorted(memory.serials, self.serials)

    def updated(
        self, memory: Memory, serials: Array, windows: Sequence[Window], most_bytes: int
    ) -> "Rehearsal":
        """With the windows behind these new examples, as far as the memory has kept them.

        The room is shared evenly between the classes.
        """
        every = np.append(self.serials, serials)
        ticks = np.append(self.ticks, np.array([window.ticks for window in windows], np.int64))
        remembered = np.flatnonzero(_remembered(every, memory))
        labels = memory.labels[np.searchsorted(memory.serials, every[remembered])]
        # Fixed for each example, so that old and new ones are kept alike.
        luck = every[remembered] * 0.618034 % 1
        by_claim = remembered[np.argsort(rank(labels, luck) + luck)]
        fits = np.cumsum(_rows_of(ticks[by_claim])) * self.bits.shape[1] <= most_bytes
        kept = np.zeros(len(every), bool)
        kept[by_claim[fits]] = True

        old = self.bits[np.repeat(kept[: len(self)], self._rows)]
        new = [_packed(window) for window in compress(windows, kept[len(self) :])]
        return Rehearsal(every[kept], ticks[kept], np.concatenate([old, *new]))

    def within(self, memory: Memory) -> "Rehearsal":
        return self.updated(memory, self.serials[:0], [], self.bits.size)

    @cached_property
    def _rows(self) -> Array:
        return _rows_of(self.ticks)

    @cached_property
    def _first_rows(self) -> Array:
        return np.cumsum(self._rows) - self._rows


def _remembered(serials: Array, memory: Memory) -> Array:
    """As `np.isin`, which is several times slower."""
    return np.searchsorted(memory.serials, serials) < np.searchsorted(memory.serials, serials + 1)


def _packed(window: Window) -> Array:
    return Clip.of(window.spikes()).raster.bits[: _rows_of(window.ticks)]


def _rows_of(ticks: Array | int) -> Array:
    return (np.asarray(ticks) + 7) // 8
