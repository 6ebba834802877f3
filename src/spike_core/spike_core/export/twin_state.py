"""What the integer network's twin keeps from tick to tick."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.export.tables import IntegerNetwork

# The fields of `spike_model_label` and of the rest of `spike_model_classifier`, in model.h.
LABEL_FIELDS = 8
BEST, CONFIDENCE, NOVELTY, KNOWN, CHANNEL, EVENT, EVENT_CONFIDENCE, EVENT_AGE = range(LABEL_FIELDS)
AGE, WAITING, DITHER, STIRRED, QUIET, LASTING, EVIDENCE = range(7)


class TwinState(NamedTuple):
    label: Array
    counters: Array
    current: Array
    voltage: Array
    fired: Array
    tally: Array
    rates: Array
    logits: Array
    scores: Array
    sums: Array
    squares: Array  # scratch, for each channel

    @classmethod
    def new(cls, network: IntegerNetwork) -> "TwinState":
        def zeros(*shape: int) -> Array:
            return np.zeros(shape, np.int64)

        neurons, classes = len(network.layers.bias), len(network.readout.bias)
        pools, pooled = network.pools.leaks.shape
        return cls(
            label=zeros(LABEL_FIELDS),
            counters=zeros(EVIDENCE + 1),
            current=zeros(neurons),
            voltage=zeros(neurons),
            fired=zeros(neurons),
            tally=zeros(pooled),
            rates=zeros(pools, pooled),
            logits=zeros(classes),
            scores=zeros(classes),
            sums=zeros(classes),
            squares=zeros(len(network.ranges.gains)),
        )
