"""Spikes kept for learning, at a bit each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.jit import kernel


@kernel
def store(spikes: Array, bits: Array, at: int) -> None:
    for t in range(len(spikes)):
        row, source = bits[((at + t) >> 3) % len(bits)], spikes[t]
        bit = np.uint8(1 << ((at + t) & 7))
        for n in range(len(row)):
            row[n] = row[n] | bit if source[n] else row[n] & ~bit


@kernel
def fetch(bits: Array, at: int, spikes: Array) -> None:
    for t in range(len(spikes)):
        row, out = bits[((at + t) >> 3) % len(bits)], spikes[t]
        bit = np.uint8(1 << ((at + t) & 7))
        for n in range(len(out)):
            out[n] = (row[n] & bit) != 0


class Raster:
    """A ring of ticks. A byte holds 8 ticks of one neuron, which lets the kernels vectorise."""

    def __init__(self, ticks: int, neurons: int) -> None:
        self.bits = np.zeros((ticks // 8 + 2, neurons), np.uint8)

    @classmethod
    def of_bits(cls, bits: Array) -> "Raster":
        raster = cls(0, 0)
        raster.bits = bits
        return raster

    def write(self, at: int, spikes: Array) -> None:
        """Keep the first columns of `spikes`, as many as there are neurons."""
        store(spikes, self.bits, at)

    def read(self, start: int, stop: int, neurons: int | None = None) -> Array:
        spikes = np.empty((stop - start, self.bits.shape[1] if neurons is None else neurons), "u1")
        fetch(self.bits, start, spikes)
        return spikes

    def blocks(self, start: int, stop: int) -> Iterator[Array]:
        for at in range(start, stop, limits.TICKS_PER_BLOCK):
            yield self.read(at, min(at + limits.TICKS_PER_BLOCK, stop))


class Clip(NamedTuple):
    """Ticks `first` to `stop` are the example. From `start` they lead up to it."""

    raster: Raster
    start: int
    first: int
    stop: int
    segment: bool
    stamp_ns: int = 0  # of the tick `first`
    change: int = 0  # how the sensor differed from training

    @classmethod
    def of(cls, spikes: Array, segment: bool = True) -> "Clip":
        raster = Raster(*spikes.shape)
        raster.write(0, spikes)
        return cls(raster, 0, 0, len(spikes), segment)
