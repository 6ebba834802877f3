"""The readout: a linear score for each class, from the pooled rates."""

import math
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.jit import kernel


class Scaling(NamedTuple):
    """Makes features of pooled rates: z = (sqrt(r) - mean) scale."""

    mean: Array
    scale: Array

    @classmethod
    def none(cls, lines: int) -> "Scaling":
        return cls(np.zeros(lines, f32), np.ones(lines, f32))

    def check(self, lines: int) -> None:
        expect("feature means", self.mean, lines)
        expect("feature scales", self.scale, lines)


class Readout(NamedTuple):
    """score_k = w_k . z + b_k, and logit_k = sharpness gain_k score_k."""

    scaling: Scaling
    weights: Array  # [class, line]
    bias: Array
    gains: Array  # above 1 for a class with few examples
    sharpness: float

    @classmethod
    def blank(cls, lines: int) -> "Readout":
        nothing = np.zeros(0, f32)
        return cls(Scaling.none(lines), np.zeros((0, lines), f32), nothing, nothing, 1.0)

    def check(self, lines: int, classes: int) -> None:
        self.scaling.check(lines)
        expect("readout weights", self.weights, classes, lines)
        expect("readout bias", self.bias, classes)
        expect("class gains", self.gains, classes)

    def logits(self, roots: Array) -> Array:
        """For the square roots of one example's rates."""
        features = (roots - self.scaling.mean) * self.scaling.scale
        return self.sharpness * self.gains * (self.weights @ features + self.bias)


@kernel
def dot(a: Array, b: Array) -> np.float32:
    """`b` may be longer."""
    total = f32(0)
    for n in range(len(a)):
        total += a[n] * b[n]
    return total


@kernel
def read_out(readout: Readout, rates: Array, features: Array, logits: Array) -> float:
    """Write the features and the logits, and return the best score."""
    mean, scale = readout.scaling
    for n in range(len(mean)):
        features[n] = (f32(math.sqrt(rates[n])) - mean[n]) * scale[n]
    best = -math.inf
    for k in range(len(readout.bias)):
        score = dot(features, readout.weights[k]) + readout.bias[k]
        logits[k] = readout.sharpness * readout.gains[k] * score
        best = max(best, score)
    return best
