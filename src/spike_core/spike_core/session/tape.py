"""Spikes in pages that are written once, so that waiting lessons share them and copy nothing."""

from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.learning.raster import Clip, Raster, store

_PAGE_TICKS = 512


class Excerpt(NamedTuple):
    """A clip that has yet to be copied off the tape. Its ticks are given as places."""

    pages: list[Array]
    start: int
    first: int
    stop: int
    segment: bool
    stamp_ns: int  # of `first`
    end_ns: int
    change: int

    def clip(self) -> Clip:
        origin = self.start - self.start % 8  # a row of bits holds 8 ticks
        first_row = origin % _PAGE_TICKS // 8
        rows = -((origin - self.stop) // 8)
        raster = Raster.of_bits(np.concatenate(self.pages)[first_row : first_row + rows])
        start, first, stop = (place - origin for place in (self.start, self.first, self.stop))
        return Clip(raster, start, first, stop, self.segment, self.stamp_ns, self.change)


class Tape:
    def __init__(self, neurons: int) -> None:
        self._neurons = neurons
        self._pages: deque[Array] = deque()
        self.start = 0  # the place of the first page
        self._room = 0  # the place after the last page

    def write(self, place: int, spikes: Array) -> bool:
        """Add ticks at the end, which is `place`. True if that began a page."""
        if place + len(spikes) < self._room:
            store(spikes, self._pages[-1], place)
            return False
        while len(spikes):
            if place == self._room:
                self._pages.append(np.zeros((_PAGE_TICKS // 8, self._neurons), np.uint8))
                self._room += _PAGE_TICKS
            fitting, spikes = spikes[: self._room - place], spikes[self._room - place :]
            store(fitting, self._pages[-1], place)
            place += len(fitting)
        return True

    def pages(self, start: int, stop: int) -> list[Array]:
        first, last = (start - self.start) // _PAGE_TICKS, (stop - 1 - self.start) // _PAGE_TICKS
        return list(islice(self._pages, first, last + 1))

    def drop_before(self, place: int) -> None:
        while self.start + _PAGE_TICKS <= place:
            self._pages.popleft()
            self.start += _PAGE_TICKS

    def rewind(self, place: int) -> None:
        while self._room - _PAGE_TICKS >= place:
            self._pages.pop()
            self._room -= _PAGE_TICKS
        if self._pages:
            self._pages[-1] = self._pages[-1].copy()  # a waiting lesson may hold the old one
