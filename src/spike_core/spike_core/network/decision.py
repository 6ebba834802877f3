"""Logits to labels: probabilities, smoothing, and when to say unknown."""

import math
from enum import IntEnum
from typing import NamedTuple

from spike_core.base.arrays import Array, f32
from spike_core.base.jit import kernel

UNKNOWN_NAME = "unknown"


class Status(IntEnum):
    OK = 0
    UNKNOWN = 1  # unlike anything taught, or below min_confidence
    UNTRAINED = 2
    STALE = 3  # a sensor or the encoder has gone quiet
    FOREIGN = 4  # the spikes are not from the encoder that the network learned
    CHANGED = 5  # the sensor does not read as it did in training


class Label(NamedTuple):
    name: str  # `best` if the status is OK, else "unknown"
    status: Status
    best: str
    confidence: float  # the probability that `best` is right, if the input is of a known class
    novelty: float
    scores: list[float]  # a probability for each of the model's classes
    stamp_ns: int
    final: bool  # the one label of a segment


@kernel
def decide(scores: Array, smoothed: Array, age: int, gain: float) -> None:
    """
    Turn rows of logits and novelty, in place, into smoothed probabilities and novelty:
    p[t] = p[t-1] + g (softmax(logits[t]) - p[t-1]), with g = 1 at the first tick.
    """
    classes = scores.shape[1] - 1
    for t in range(len(scores)):
        top, total = f32(-math.inf), f32(0)
        for k in range(classes):
            top = max(top, scores[t, k])
        for k in range(classes):
            scores[t, k] = math.exp(max(scores[t, k] - top, f32(-60)))
            total += scores[t, k]
        step = max(f32(gain), f32(1) / f32(age + t + 1))
        for k in range(classes + 1):
            value = scores[t, k] / total if k < classes else scores[t, k]
            smoothed[k] = value if step == 1 else smoothed[k] + step * (value - smoothed[k])
            scores[t, k] = smoothed[k]
