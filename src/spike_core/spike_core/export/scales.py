"""How a sensor's counts become an integer encoder's inputs."""

from collections.abc import Sequence

import numpy as np

from spike_core.base.arrays import Array, rounded
from spike_core.base.errors import SpikeError
from spike_core.encoders.frontend import Frontend
from spike_core.encoders.integer_inputs import COUNT_LIMIT, FULL, Inputs

_FINE_ENOUGH = 500  # counts per deviation


def integer_inputs(frontend: Frontend, scales: Sequence[float], deviation: float) -> Inputs:
    """`deviation` is the input that stands for one deviation from a channel's usual level."""
    usual, spread = frontend.norm
    step = spread / deviation
    units = _given(scales, frontend.channels) if scales else _fitting(usual, spread, step)
    for name, unit, level, size in zip(frontend.channels, units, usual, spread, strict=True):
        if unit > size:
            raise SpikeError(f"a count of {unit:g} is too coarse for {name}: it varies by {size:g}")
        if abs(level) + size > unit * COUNT_LIMIT:
            raise SpikeError(f"a count of {unit:g} is too fine for {name}: 32 bits cannot hold it")
    reach = (FULL - 1) * step
    low = rounded(np.maximum(np.ceil((usual - reach) / units), -COUNT_LIMIT))
    high = rounded(np.minimum(np.floor((usual + reach) / units), COUNT_LIMIT))
    gain = rounded(units / step * 2**32)
    # Measured from the usual level, where the rounding of the gain then does no harm.
    start = rounded((low - usual / units) * gain + 2**31)
    return Inputs(units, low, high, gain, start)


def _given(scales: Sequence[float], channels: Sequence[str]) -> Array:
    if len(scales) not in (1, len(channels)):
        raise SpikeError(f"give one scale, or one for each of the {len(channels)} channels")
    units = np.array(scales, float) * np.ones(len(channels))
    if not (np.isfinite(units) & (units > 0)).all():
        raise SpikeError("a scale must be a number above 0")
    return units


def _fitting(usual: Array, spread: Array, step: Array) -> Array:
    """Powers of ten. It is 1 for data that was recorded in counts."""
    fine = np.minimum(np.floor(np.log10(spread / _FINE_ENOUGH)), 0)
    roomy = np.ceil(np.log10((np.abs(usual) + FULL * step) / COUNT_LIMIT))
    return np.array([float(f"1e{power:.0f}") for power in np.maximum(fine, roomy)])
