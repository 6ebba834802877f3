"""How far a score may be from the next one. Recordings vary; the ticks within one hardly do."""

import math

import numpy as np

from spike_core.base.arrays import Array


def standard_error(values: Array, groups: Array) -> float | None:
    """Of the mean of the values, where only whole groups are independent. None for one group."""
    numbers = np.unique(groups, return_inverse=True)[1]
    sums = np.bincount(numbers, values - values.mean())
    if len(sums) < 2:
        return None
    return math.sqrt(np.square(sums).sum() * len(sums) / (len(sums) - 1)) / len(values)


def margin(right: Array, groups: Array) -> float | None:
    """As many other groups would score within this of these, 19 times in 20."""
    error, count = standard_error(right, groups), len(np.unique(groups))
    if error is None:
        return None
    student = 1.96 + 2.4 / (count - 1) + 8.3 / (count - 1) ** 3  # within 2% of Student's t
    # A few groups with no mistake do not show that there never is one.
    return min(max(student * math.sqrt(2) * error, 1 / (2 * count)), 1.0)
