"""The default encoder's neurons in integers. The twin of resonators.c."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect_integers
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.encoders.integer_inputs import FULL

ONE = 2**31  # of a pole or a read
CHARGED = 2**15
MOST_MIX = 2**16 - 1  # the sum of a neuron's weights' sizes, so that its drive fits 32 bits
MOST_STATE = 2**30
_STAGGER = 20252  # 0.618 of a full charge
_LAST, _REAL, _IMAG, _VOLTAGE = range(4)  # rows of the state


class IntegerResonators(NamedTuple):
    """See `Resonators`. Each neuron has a unit of its own, so that no input can overflow it."""

    mix: Array  # [neuron, channel]
    pole_real: Array
    pole_imag: Array
    read_real: Array
    read_imag: Array
    difference: Array
    envelope: Array
    below: Array  # 1 for an envelope that fires unless it is above its level
    level: Array
    charge: Array
    shift: int  # of the drive, which makes room for the slowest pole's gain

    def check(self, channels: int) -> None:
        neurons = len(self.mix)
        expect_integers("resonator weights", self.mix, FULL, neurons, channels)
        for row in (self.pole_real, self.pole_imag, self.read_real, self.read_imag):
            expect_integers("a resonator's filter", row, ONE - 1, neurons)
        for row in (self.difference, self.envelope, self.below):
            expect_integers("a resonator's kind", row, 1, neurons, low=0)
        expect_integers("resonator levels", self.level, MOST_STATE, neurons)
        expect_integers("resonator charges", self.charge, CHARGED, neurons, low=0)
        damping = 1 - np.hypot(self.pole_real, self.pole_imag) / ONE
        stable = 0 <= self.shift < 32 and largest_step(self.shift) <= damping.min() * MOST_STATE
        if not stable or np.abs(self.mix).sum(axis=1).max() > MOST_MIX:
            raise SpikeError("a resonator could overflow")

    def run(self, inputs: Array, age: int, state: Array, spikes: Array) -> None:
        _run(self, inputs, age, state, spikes)


def largest_step(shift: int) -> float:
    """The most that a tick's drive and its rounding can add to a state."""
    return 2.0 ** (31 - shift) + 4


@kernel
def _run(bank: IntegerResonators, inputs: Array, age: int, state: Array, spikes: Array) -> None:
    last, real, imag, voltage = state[_LAST], state[_REAL], state[_IMAG], state[_VOLTAGE]
    for t in range(len(inputs)):
        now = inputs[t]
        for c in range(len(now)):  # `last` holds the change until the tick is over
            last[c] = min(max(now[c] - last[c], -FULL - 1), FULL) if age + t else 0
        for n in range(len(bank.mix)):
            source, drive = last if bank.difference[n] else now, 0
            for c in range(len(now)):
                drive += bank.mix[n, c] * source[c]
            re = 2 * ((bank.pole_real[n] * real[n] - bank.pole_imag[n] * imag[n]) >> 32)
            im = 2 * ((bank.pole_imag[n] * real[n] + bank.pole_real[n] * imag[n]) >> 32)
            re += drive >> bank.shift
            real[n], imag[n] = re, im
            if bank.envelope[n]:
                above = (re * re + im * im > bank.level[n] * bank.level[n]) != bank.below[n]
            else:
                above = (bank.read_real[n] * re + bank.read_imag[n] * im) >> 32 > bank.level[n]
            charge = bank.charge[n] * above
            spikes[t, n] = (voltage[n] + n * _STAGGER) % CHARGED + charge >= CHARGED
            voltage[n] = (voltage[n] + charge) % CHARGED
        for c in range(len(now)):
            last[c] = now[c]
