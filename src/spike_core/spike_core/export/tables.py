"""The integer network's numbers. The C source holds the same ones, in narrower types."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, expect_integers
from spike_core.base.errors import SpikeError
from spike_core.encoders.integer_lif import MOST_CURRENT
from spike_core.export.watch_tables import Alarm, Events, Novelty, Ranges

ONE = 2**15  # of a gain, a leak or a probability
FULL_RATE = 2**16 - 1
LOGIT_BITS, GAIN_BITS = 8, 24  # a logit is a power of two, with this many bits of fraction
MOST_WEIGHT, MOST_SCALE, MOST_BATCH = 127, 255, 255
MOST_SCORE = 2**31 - 1
MOST_LOGIT = 2**28
PER_NAT = 2**LOGIT_BITS / math.log(2)


class Layers(NamedTuple):
    """I[t] = alpha I[t-1] + gain (U[t] W) + bias. The rest is as in `neurons/lif.py`."""

    sizes: Array  # the lines that the first layer reads, and then each layer's neurons
    weights: Array  # layer after layer, each [input, neuron]
    gain: Array
    bias: Array
    alpha: Array

    @property
    def outputs(self) -> int:
        return int(self.sizes[1:][-1:].sum())

    def check(self, lines: int) -> None:
        expect_integers("layer sizes", self.sizes, limits.NEURONS, len(self.sizes), low=1)
        if self.sizes[0] > lines:
            raise SpikeError("the first layer reads more lines than the encoder has")
        synapses = sum(a * b for a, b in pairwise(self.sizes.tolist()))
        neurons = int(self.sizes[1:].sum())
        expect_integers("layer weights", self.weights, MOST_WEIGHT, synapses)
        expect_integers("layer gains", self.gain, 2**16 - 1, neurons, low=0)
        expect_integers("layer biases", self.bias, MOST_CURRENT, neurons)
        expect_integers("layer filters", self.alpha, ONE, neurons, low=0)


class Pools(NamedTuple):
    """See `Flat`. The rates are brought up to date once in a batch of ticks."""

    batch: int
    roots: int
    ordered: bool
    leaks: Array  # per batch: [pool, pooled line]

    def check(self, lines: int, outputs: int) -> None:
        pools = len(self.leaks)
        expect_integers("leaks", self.leaks, ONE, pools, self.roots + outputs, low=0)
        shaped = pools in (1, 3) and self.roots in (0, lines) and self.leaks.size
        if not (shaped and 1 <= self.batch <= MOST_BATCH):
            raise SpikeError("the pooling does not fit the encoder")


class Readout(NamedTuple):
    """logit_k = gain_k sum(weight_k (value scale >> shift)) + bias_k"""

    scale: Array  # [pool, pooled line]
    shift: int
    weights: Array  # [pool, pooled line, class]
    gain: Array
    bias: Array

    def check(self, pools: Pools, classes: int) -> None:
        expect_integers("rate scales", self.scale, MOST_SCALE, *pools.leaks.shape, low=0)
        expect_integers("readout weights", self.weights, MOST_WEIGHT, *pools.leaks.shape, classes)
        expect_integers("readout gains", self.gain, 2**31 - 1, classes, low=0)
        expect_integers("readout biases", self.bias, MOST_LOGIT, classes)
        if not 0 <= self.shift < 24:
            raise SpikeError("the readout's shift is out of range")
        scores = largest_scores(self.scale, self.weights) >> self.shift
        if scores.max() > MOST_SCORE or (scores * self.gain >> GAIN_BITS).max() > MOST_LOGIT:
            raise SpikeError("the readout could overflow")


class Decision(NamedTuple):
    smoothing: int  # the weight of a batch's probabilities
    min_confidence: int
    max_novelty: int

    def check(self) -> None:
        if self.smoothing > ONE or self.min_confidence > ONE or self.max_novelty > FULL_RATE:
            raise SpikeError("the decision's settings are out of range")


class IntegerNetwork(NamedTuple):
    layers: Layers
    pools: Pools
    readout: Readout
    novelty: Novelty
    ranges: Ranges
    decision: Decision
    alarm: Alarm
    events: Events

    def check(self, lines: int, classes: int) -> None:
        self.layers.check(lines)
        self.pools.check(lines, self.layers.outputs)
        self.readout.check(self.pools, classes)
        self.novelty.check(self.pools.roots, classes)
        self.ranges.check(self.pools.roots, len(self.pools.leaks))
        self.decision.check()
        self.events.check(classes)


def largest_scores(scale: Array, weights: Array) -> Array:
    """For each class, before the shift."""
    return np.tensordot(FULL_RATE * scale, np.abs(weights))
