"""SOLSA for resonators. The filter is linear and each neuron stands alone, so the traces are exact.

The only approximation is the surrogate, which stands in for the slope of the threshold.
"""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import TINY, Array, aligned, f32
from spike_core.base.jit import kernel
from spike_core.encoders import resonator_kernel as rows
from spike_core.encoders.resonator_kernel import resonate

WIDTH = f32(0.25)  # of the surrogate, in spreads


class Gradient(NamedTuple):
    """Of the loss. The pole is exp(log_radius + i angle), and the read is exp(i phase)."""

    mix: Array
    log_radius: Array
    angle: Array
    phase: Array
    level: Array

    @classmethod
    def within(cls, table: Array) -> "Gradient":
        """Views of a table with a row per channel, and four more."""
        return cls(table[:-4], *table[-4:])


class Traces(NamedTuple):
    """Of the complex state z. Their size does not depend on the number of ticks."""

    by_mix_real: Array  # dz/dmix, [channel, neuron]
    by_mix_imag: Array
    by_pole_real: Array  # dz/dlog(pole)
    by_pole_imag: Array
    signal_real: Array  # dloss/dz at this tick
    signal_imag: Array

    @classmethod
    def blank(cls, channels: int, neurons: int) -> "Traces":
        table = aligned(np.zeros((2 * channels + 4, neurons), f32))
        return cls(table[:channels], table[channels:-4], *table[-4:])


@kernel
def add_gradient(
    ticks: Array,
    weights: Array,
    errors: Array,
    mix: Array,
    bank: Array,
    state: Array,
    traces: Traces,
    gradient: Gradient,
) -> None:
    """For rates[pool, neuron] = sum_t weights[pool, t] O[t], and errors = dloss/drates."""
    for t in range(len(ticks)):
        resonate(ticks[t], mix, bank, state)
        _signal(weights[:, t], errors, bank, state, traces, gradient)
        _follow_pole(bank, state, traces, gradient)
        for c in range(len(mix)):
            _follow_mix(c, ticks[t, c], ticks[max(t - 1, 0), c], bank, traces, gradient)


@kernel
def _signal(
    weights: Array, errors: Array, bank: Array, state: Array, traces: Traces, gradient: Gradient
) -> None:
    """
    dO/dy = 1 / (2 w (1 + |y - level| / w)^2), with w = WIDTH spread
    dy/dz = read, or z / |z| for an envelope
    """
    by_real, by_imag = traces.signal_real, traces.signal_imag
    real, imag, response = state[rows.REAL], state[rows.IMAG], state[rows.RESPONSE]
    level, spread, envelope = bank[rows.LEVEL], bank[rows.SPREAD], bank[rows.ENVELOPE]
    read_real, read_imag = bank[rows.READ_RE], bank[rows.READ_IM]
    by_response = by_real  # until it is spread over both parts
    for n in range(len(real)):
        by_response[n] = 0
    for pool in range(len(weights)):
        weight, error = weights[pool], errors[pool]
        for n in range(len(real)):
            by_response[n] += weight * error[n]
    for n in range(len(real)):
        width = WIDTH * spread[n]
        by_response[n] *= f32(0.5) * width / (width + abs(response[n] - level[n])) ** 2
    for n in range(len(real)):
        gradient.level[n] -= by_response[n]
    for n in range(len(real)):
        unit = envelope[n] / (abs(response[n]) + TINY)
        by_imag[n] = by_response[n] * (read_imag[n] + unit * imag[n])
        by_real[n] = by_response[n] * (read_real[n] + unit * real[n])
    for n in range(len(real)):
        gradient.phase[n] += by_real[n] * imag[n] - by_imag[n] * real[n]


@kernel
def _follow_pole(bank: Array, state: Array, traces: Traces, gradient: Gradient) -> None:
    """e[t+1] = pole (e[t] + z[t]), where e = dz/dlog(pole)."""
    trace_real, trace_imag = traces.by_pole_real, traces.by_pole_imag
    by_real, by_imag = traces.signal_real, traces.signal_imag
    for n in range(len(by_real)):
        gradient.log_radius[n] += by_real[n] * trace_real[n] + by_imag[n] * trace_imag[n]
    for n in range(len(by_real)):
        gradient.angle[n] += by_imag[n] * trace_real[n] - by_real[n] * trace_imag[n]
    pole_real, pole_imag = bank[rows.POLE_RE], bank[rows.POLE_IM]
    real, imag = state[rows.REAL], state[rows.IMAG]
    for n in range(len(by_real)):
        re, im = trace_real[n] + real[n], trace_imag[n] + imag[n]
        trace_real[n] = pole_real[n] * re - pole_imag[n] * im
        trace_imag[n] = pole_imag[n] * re + pole_real[n] * im


@kernel
def _follow_mix(
    channel: int, now: np.float32, last: np.float32, bank: Array, traces: Traces, gradient: Gradient
) -> None:
    """e[t] = pole e[t-1] + x[t], where e = dz/dmix: the neuron's own filter, on one channel."""
    trace_real, trace_imag = traces.by_mix_real[channel], traces.by_mix_imag[channel]
    by_real, by_imag, total = traces.signal_real, traces.signal_imag, gradient.mix[channel]
    pole_real, pole_imag = bank[rows.POLE_RE], bank[rows.POLE_IM]
    difference = bank[rows.DIFFERENCE]
    for n in range(len(total)):
        drive = now - difference[n] * last
        re = pole_real[n] * trace_real[n] - pole_imag[n] * trace_imag[n] + drive
        im = pole_imag[n] * trace_real[n] + pole_real[n] * trace_imag[n]
        trace_real[n] = re + TINY
        trace_imag[n] = im + TINY
        total[n] += by_real[n] * re + by_imag[n] * im
