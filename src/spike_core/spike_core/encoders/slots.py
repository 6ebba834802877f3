"""Spikes through a thin link: each line gets one bit in every `stride` ticks.

The bit stands for a `step` of spikes. What it leaves unsaid is carried over to the next one, so
a line keeps its rate and loses only its fine timing. `gather` is the twin of link.c.
"""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect_integers
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel

MOST_STRIDE, MOST_FRAME_TICKS = 64, 256
BACKLOG = 4  # strides' worth of spikes that a line may carry over


class Slots(NamedTuple):
    """On tick t, slot j belongs to line `t % stride + j * stride`."""

    stride: int
    steps: Array  # for each line, from 1 to `stride`
    frame_ticks: int  # that travel together

    @property
    def per_tick(self) -> int:
        return -(-len(self.steps) // self.stride)

    def check(self, lines: int) -> None:
        if not (1 <= self.stride <= MOST_STRIDE and 1 <= self.frame_ticks <= MOST_FRAME_TICKS):
            raise SpikeError("the link's stride or frame is out of range")
        expect_integers("the link's steps", self.steps, self.stride, lines, low=1)

    def carry(self, spikes: Array, age: int, tally: Array, held: Array) -> None:
        """Replace the spikes by those that the far end of the link would publish."""
        bits = np.zeros((len(spikes), self.per_tick), np.uint8)
        gather(self, spikes, age, tally, bits)
        spread(self, bits, age, held, spikes)


@kernel
def gather(slots: Slots, spikes: Array, age: int, tally: Array, bits: Array) -> None:
    for t in range(len(spikes)):
        for n in range(spikes.shape[1]):
            tally[n] += spikes[t, n]
        for n in range((age + t) % slots.stride, spikes.shape[1], slots.stride):
            bit = 2 * tally[n] >= slots.steps[n]
            tally[n] = min(tally[n] - bit * slots.steps[n], BACKLOG * slots.stride)
            bits[t, n // slots.stride] = bit


@kernel
def spread(slots: Slots, bits: Array, age: int, held: Array, spikes: Array) -> None:
    """A set bit gives its step of spikes, spaced evenly up to the line's next slot."""
    stride = slots.stride
    for t in range(len(bits)):
        for group in range(stride):
            waited = (age + t + stride - group) % stride
            for slot, n in enumerate(range(group, spikes.shape[1], stride)):
                if waited == 0:
                    held[n] = bits[t, slot]
                spikes[t, n] = held[n] != 0 and waited * slots.steps[n] % stride < slots.steps[n]
