"""A correction's merit: a running mean of the log of how much nearer it brings the pieces."""

import numpy as np

from spike_core.base.arrays import Array

LEAST_MERIT = 0.1  # that tells of a change
GAIN = 1 / 8
_MOST_MERIT = 0.5  # of one piece, so that one is never enough


def merit_step(merits: Array, log_distances: Array) -> None:
    """The first distance is that of the piece as it is, and the others with each correction."""
    gains = log_distances[0] - log_distances[1:]
    merits += GAIN * (np.minimum(np.maximum(gains, -_MOST_MERIT), _MOST_MERIT) - merits)
