"""The optimizer behind every SOLSA update."""

import math

import numpy as np

from spike_core.base.arrays import TINY, Array, f32
from spike_core.base.jit import kernel

_MEMORY = f32(0.999)


def new_moments(params: Array) -> Array:
    """A mean square per parameter, then the weight that those means have gathered so far."""
    return np.zeros(params.size + 1, f32)


@kernel
def descend(params: Array, gradient: Array, moments: Array, rate: float) -> None:
    """v = 0.999 v + 0.001 g^2;  w -= rate g / sqrt(v), with v corrected for its zero start."""
    gain = f32(1) - _MEMORY
    moments[-1] += gain * (f32(1) - moments[-1])
    step = f32(rate) * f32(math.sqrt(moments[-1]))
    for n in range(len(params)):
        moments[n] += gain * (gradient[n] * gradient[n] + TINY - moments[n])
        params[n] -= step * gradient[n] / f32(math.sqrt(moments[n]))
        gradient[n] = 0


@kernel
def update_layers(
    sizes: Array, params: Array, gradient: Array, moments: Array, rate: float, filters: bool
) -> None:
    """Descend, and keep every synapse filter stable. With `filters` false they stay fixed."""
    ends = 0
    for layer in range(len(sizes) - 1):
        ends += (sizes[layer] + 1) * sizes[layer + 1] + 2
        if not filters:
            gradient[ends - 2] = gradient[ends - 1] = 0
    descend(params, gradient, moments, rate)
    for layer in range(len(sizes) - 2, -1, -1):
        params[ends - 2] = min(max(params[ends - 2], f32(0)), f32(0.995))
        params[ends - 1] = min(max(params[ends - 1], f32(0.01)), f32(2))
        ends -= (sizes[layer] + 1) * sizes[layer + 1] + 2
