"""What is compared with training: a few numbers for each channel of a piece of the signal."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.jit import kernel

TERMS = 2  # enough for a turn about one axis, or by right angles
_PARTNERS = 5  # a channel is correlated with this many after it, so an IMU has every pair
_STILL = 1e-4  # of a channel's scale; less than this counts as no movement
_HUGE = 1e30


class Feature(IntEnum):
    """Each has a value per channel, in this order. The correlations follow them."""

    LEVEL = 0  # the mean, in scales
    SPREAD = 1  # the log of the standard deviation, in scales
    PACE = 2  # the log of the usual step from tick to tick, over the standard deviation
    REPEATS = 3  # the share of ticks that equal the one before


class Readings(NamedTuple):
    """Ways to read a sensor. In each, a channel is a weighted sum, the largest term first."""

    sources: Array  # [way, channel, term]
    factors: Array

    @classmethod
    def of(cls, matrices: Sequence[Array]) -> "Readings":
        """Each matrix has at most `TERMS` numbers in a row that are not 0."""
        padded = np.pad(matrices, ((0, 0), (0, 0), (0, TERMS)))
        places = np.argsort(-np.abs(padded), axis=2, kind="stable")[:, :, :TERMS]
        sources = np.ascontiguousarray(places % len(matrices[0]))
        return cls(sources, np.ascontiguousarray(np.take_along_axis(padded, places, axis=2)))


def feature_count(channels: int) -> int:
    return len(Feature) * channels + len(pairs(channels))


@cache
def pairs(channels: int) -> Array:
    """The channels of each correlation: [pair, 2]."""
    near = [(a, b) for a in range(channels) for b in range(a + 1, min(a + 1 + _PARTNERS, channels))]
    return np.array(near, np.int64).reshape(-1, 2)


def features(piece: Array, scales: Array, readings: Readings) -> Array:
    """[way, feature] for float64 piece[tick, channel], which has at least two ticks."""
    channels = len(scales)
    moments = _Moments(*np.empty((2, channels)), *np.empty((2, channels, channels)))
    centred, steps = np.empty((2, channels, len(piece)))
    _centre(piece, centred, steps, moments)
    np.dot(centred, centred.T, moments.covariance)
    np.dot(steps, steps.T, moments.step_covariance)
    values = np.empty((len(readings.sources), feature_count(channels)))
    _describe(moments, scales, pairs(channels), readings, values)
    return values


class _Moments(NamedTuple):
    """In the sensor's own units. Those of any mix of its channels follow from them."""

    mean: Array
    repeats: Array
    covariance: Array
    step_covariance: Array


@kernel
def _centre(piece: Array, centred: Array, steps: Array, moments: _Moments) -> None:
    """Scaled so that their products with themselves are the covariances."""
    ticks = len(piece)
    shrink = 1 / np.sqrt(ticks)
    for c in range(piece.shape[1]):
        own, total, repeats = centred[c], 0.0, 0
        for t in range(ticks):
            own[t] = min(max(piece[t, c] - piece[0, c], -_HUGE), _HUGE)
            total += own[t]
        steps[c, 0] = 0
        for t in range(1, ticks):
            steps[c, t] = (own[t] - own[t - 1]) * shrink
            repeats += own[t] == own[t - 1]
        for t in range(ticks):
            own[t] = (own[t] - total / ticks) * shrink
        moments.mean[c] = min(max(piece[0, c] + total / ticks, -_HUGE), _HUGE)
        moments.repeats[c] = repeats / (ticks - 1)


@kernel
def _between(covariance: Array, ways: Readings, way: int, a: int, b: int) -> float:
    """The covariance of the channels a and b, as they are read in this way."""
    total = 0.0
    for i in range(TERMS):
        for j in range(TERMS):
            both = ways.factors[way, a, i] * ways.factors[way, b, j]
            total += both * covariance[ways.sources[way, a, i], ways.sources[way, b, j]]
    return total


@kernel
def _describe(moments: _Moments, scales: Array, near: Array, ways: Readings, values: Array) -> None:
    channels = len(scales)
    for way in range(len(values)):
        out = values[way]
        spreads = out[channels:]  # their logs are taken last
        for c in range(channels):
            out[c] = 0
            for i in range(TERMS):
                out[c] += (
                    ways.factors[way, c, i] * moments.mean[ways.sources[way, c, i]] / scales[c]
                )
            still = _STILL * scales[c]
            spreads[c] = np.sqrt(abs(_between(moments.covariance, ways, way, c, c))) + still
            step = np.sqrt(abs(_between(moments.step_covariance, ways, way, c, c))) + still
            out[2 * channels + c] = np.log(step / spreads[c])
            out[3 * channels + c] = moments.repeats[ways.sources[way, c, 0]]
        for pair in range(len(near)):
            a, b = near[pair, 0], near[pair, 1]
            together = _between(moments.covariance, ways, way, a, b)
            out[4 * channels + pair] = together / (spreads[a] * spreads[b])
        for c in range(channels):
            spreads[c] = np.log(spreads[c] / scales[c])
