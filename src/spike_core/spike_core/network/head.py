"""The hidden layer's head: its pooled spikes correct the readout's logits."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import TINY, Array, expect, f32
from spike_core.base.jit import kernel
from spike_core.network.readout import dot
from spike_core.neurons.lif import pool_gain


class Head(NamedTuple):
    """logit_k += w_k . (h - usual h)"""

    weights: Array  # [class, hidden neuron]
    usual_rates: Array
    leak: float  # of the hidden rates in a stream

    @classmethod
    def blank(cls, neurons: int, window: int) -> "Head":
        return cls(np.zeros((0, neurons), f32), np.zeros(neurons, f32), min(2 / window, 1.0))

    def check(self, neurons: int, classes: int) -> None:
        expect("head weights", self.weights, classes, neurons)
        expect("usual hidden rates", self.usual_rates, neurons)


@kernel
def pool_hidden(head: Head, spikes: Array, age: int, segment: bool, excess: Array) -> None:
    """Pool how far the hidden spikes are above their usual rates."""
    gain = pool_gain(age, f32(0) if segment else f32(head.leak))
    for j in range(len(head.usual_rates)):
        excess[j] += gain * (spikes[j] - head.usual_rates[j] + TINY - excess[j])


@kernel
def correct(head: Head, excess: Array, logits: Array) -> None:
    for k in range(len(head.weights)):
        logits[k] += dot(excess, head.weights[k])
