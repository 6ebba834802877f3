"""An encoder that has gone silent or saturated. This needs no profile, so a cold start has it."""

import numpy as np

from spike_core.base.arrays import Array

# In the encoder's scales. A cold start's levels run from 0.01 to a few hundred of them.
_BEYOND_EVERY_LEVEL, _BELOW_EVERY_LEVEL, _LIVELY = 3000.0, 1e-4, 0.5


def encoder_trouble(ticks: Array, fired: bool) -> str:
    """For the last seconds of standardised ticks[tick, channel], and whether a neuron fired."""
    if np.mean(np.abs(ticks) > _BEYOND_EVERY_LEVEL) > 0.5:
        return "saturated: the input is thousands of times what the encoder was calibrated on"
    spread = ticks.std(axis=0, dtype=np.float64).max()
    if 0 < spread < _BELOW_EVERY_LEVEL:
        return "silent: the input is a tiny part of what the encoder was calibrated on"
    if not fired and spread > _LIVELY:
        return "silent: the input moves, and no neuron fires; is threshold_scale too high?"
    return ""
