"""The hidden layer's head: its pooled spikes give logits, which are mixed with the readout's."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.network.pooling import Pooling
from spike_core.network.readout import dot


class Head(NamedTuple):
    """logit_k = readout_gain logit_k + gain (w_k . h + b_k), for the pooled hidden rates h."""

    pooling: Pooling
    weights: Array  # [class, hidden rate]
    bias: Array
    gain: float
    readout_gain: float

    @classmethod
    def blank(cls, pooling: Pooling) -> "Head":
        return cls(pooling, np.zeros((0, len(pooling.leaks)), f32), np.zeros(0, f32), 0.0, 1.0)

    def check(self, neurons: int, classes: int) -> None:
        self.pooling.check()
        if self.pooling.lines != neurons:
            raise SpikeError("the head does not fit the hidden layer")
        expect("head weights", self.weights, classes, len(self.pooling.leaks))
        expect("head bias", self.bias, classes)


@kernel
def mix_in(head: Head, rates: Array, logits: Array) -> None:
    for k in range(len(head.bias)):
        own = dot(rates, head.weights[k]) + head.bias[k]
        logits[k] = head.readout_gain * logits[k] + head.gain * own
