"""The filter that keeps a fast sensor from aliasing onto a slower tick grid."""

import math

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.jit import kernel

CUTOFF = 0.4  # of the tick rate
_DAMPINGS = (1.931852, 1.414214, 0.517638)  # the three sections of a sixth-order Butterworth


def settled_on(values: Array) -> Array:
    """The state after a long time at these values."""
    state = np.zeros((len(_DAMPINGS), 2, len(values)))
    state[:, 1] = values
    return state


@kernel
def lowpass(values: Array, state: Array, samples_per_tick: float) -> None:
    """Filter one sample in place. State-variable sections stay stable while the rate drifts."""
    g = math.tan(math.pi * CUTOFF / samples_per_tick)
    for section in range(len(_DAMPINGS)):
        gain = 1 / (1 + g * (g + _DAMPINGS[section]))
        for c in range(len(values)):
            band = gain * (state[section, 0, c] + g * (values[c] - state[section, 1, c]))
            values[c] = state[section, 1, c] + g * band
            state[section, 0, c] = 2 * band - state[section, 0, c]
            state[section, 1, c] = 2 * values[c] - state[section, 1, c]
