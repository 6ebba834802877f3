"""The resonators' tick."""

import math
from functools import lru_cache

import numpy as np

from spike_core.base.arrays import TINY, Array, f32
from spike_core.base.jit import kernel
from spike_core.encoders.encoder import resting_state

# Rows of the bank that the kernels read, in the order of `Resonators._rows`.
POLE_RE, POLE_IM, READ_RE, READ_IM, DIFFERENCE, ENVELOPE, LEVEL, SPREAD, CHARGE = range(9)
# Rows of the state.
SCALE, REAL, IMAG, LAST, VOLTAGE, RESPONSE, STARTED = range(7)


def new_state(neurons: int) -> Array:
    return _at_rest(neurons).copy()


@lru_cache(maxsize=4)
def _at_rest(neurons: int) -> Array:
    state = resting_state(STARTED + 1, neurons)
    # Staggered, so that neurons that are always above their level do not fire in step.
    state[VOLTAGE] = (np.arange(neurons) * 0.618034) % 1
    return state


@kernel
def resonate(tick: Array, mix: Array, bank: Array, state: Array) -> None:
    """
    u[t] = mix . x[t], or its first difference
    z[t] = pole z[t-1] + u[t]
    y[t] = Re(read z[t]), or the envelope |z[t]|
    """
    drive, last, real, imag = state[RESPONSE], state[LAST], state[REAL], state[IMAG]
    for n in range(len(drive)):
        drive[n] = TINY
    for c in range(len(tick)):
        value = tick[c]
        for n in range(len(drive)):
            drive[n] += value * mix[c, n]
    if state[STARTED, 0] == 0:  # the first tick has no difference
        state[STARTED, 0] = 1
        for n in range(len(drive)):
            last[n] = drive[n]
    difference = bank[DIFFERENCE]
    for n in range(len(drive)):
        drive[n], last[n] = drive[n] - difference[n] * last[n] + TINY, drive[n]
    pole_re, pole_im = bank[POLE_RE], bank[POLE_IM]
    for n in range(len(drive)):
        re, im = real[n], imag[n]
        real[n] = pole_re[n] * re - pole_im[n] * im + drive[n]
        imag[n] = pole_im[n] * re + pole_re[n] * im
    read_re, read_im, envelope = bank[READ_RE], bank[READ_IM], bank[ENVELOPE]
    for n in range(len(drive)):
        re, im = real[n], imag[n]
        size = f32(math.sqrt(re * re + im * im))
        drive[n] = read_re[n] * re + read_im[n] * im + envelope[n] * size


@kernel
def run_resonators(ticks: Array, mix: Array, bank: Array, state: Array, spikes: Array) -> None:
    """
    v[t] = v[t-1] + charge (y[t] > level) - O[t-1];  O[t] = v[t] >= 1

    A charge below 1 divides the spike count and keeps its meaning.
    """
    response, voltage, scale = state[RESPONSE], state[VOLTAGE], state[SCALE]
    level, spread, charge = bank[LEVEL], bank[SPREAD], bank[CHARGE]
    for t in range(len(ticks)):
        resonate(ticks[t], mix, bank, state)
        for n in range(len(response)):
            above = response[n] > level[n] + (scale[n] - f32(1)) * spread[n]
            voltage[n] += charge[n] * f32(above)
        out = spikes[t]
        for n in range(len(response)):
            fired = voltage[n] >= f32(1)
            voltage[n] -= f32(fired)
            out[n] = fired


@kernel
def respond(ticks: Array, mix: Array, bank: Array, state: Array, responses: Array) -> None:
    for t in range(len(ticks)):
        resonate(ticks[t], mix, bank, state)
        for n in range(responses.shape[1]):
            responses[t, n] = state[RESPONSE, n]


@kernel
def weigh_spikes(
    ticks: Array, weights: Array, mix: Array, bank: Array, state: Array, rates: Array
) -> None:
    """rates[pool] += sum_t weights[pool, t] (y[t] > level), which is O[t] at a charge of 1."""
    above, level = state[RESPONSE], bank[LEVEL]
    for t in range(len(ticks)):
        resonate(ticks[t], mix, bank, state)
        for n in range(len(above)):
            above[n] = above[n] > level[n]
        for pool in range(len(weights)):
            weight, total = weights[pool, t], rates[pool]
            for n in range(len(above)):
                total[n] += weight * above[n]
