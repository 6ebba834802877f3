"""Wild samples, such as a driver's 32767, which must not set an encoder's scales and levels."""

from collections.abc import Sequence

import numpy as np

from spike_core.base.arrays import Array

# A sample is wild if it lies this many times the range of nearly all samples outside that range.
# A cold start loses nothing with a true bump, so it is stricter.
_TRAINING_REACH, _TRAINING_TAIL = 30.0, 0.001
_COLD_REACH, _COLD_TAIL = 10.0, 0.02
_SAMPLED = 200_000  # ticks that the range is taken from


def tamed(examples: Sequence[Array], blind: bool = False) -> list[Array]:
    """With the median in place of each wild value. An example with none is not copied."""
    step = 1 + sum(map(len, examples)) // _SAMPLED
    ordered = np.sort(np.concatenate([x[n % step :: step] for n, x in enumerate(examples)]), axis=0)
    reach, tail = (_COLD_REACH, _COLD_TAIL) if blind else (_TRAINING_REACH, _TRAINING_TAIL)
    cut = min(int(tail * len(ordered)) + 1, len(ordered) // 8)
    low, median, high = ordered[[cut, len(ordered) // 2, -1 - cut]].astype(np.float64)
    # A channel that hardly ever moves, such as a switch, has no range to judge by.
    margin = reach * np.where(high > low, high - low, np.maximum(np.abs(median), 100))
    result = []
    for example in examples:
        wild = (example < low - margin) | (example > high + margin)
        result.append(np.where(wild, median, example) if wild.any() else example)
    return result
