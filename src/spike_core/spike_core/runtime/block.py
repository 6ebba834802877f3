"""What passes from the encoder to the classifier."""

from typing import NamedTuple

from spike_core.base.arrays import Array

EPOCHS = 2**28  # in a message, the bits above these carry `change`


class Block(NamedTuple):
    """A run of ticks. `spikes` belongs to its producer, and is good until the next block."""

    encoder: int  # its identity
    epoch: int  # changes whenever the encoder resets
    first: int  # tick
    period_ns: int
    spikes: Array  # uint8 [tick, neuron]
    segment: bool = False
    ends: bool = False  # the segment is over; such a block may have no ticks
    stale: bool = False
    after_loss: bool = False  # the block before this one never arrived
    change: int = 0  # how the sensor differs from training: the bits of a `Change`
