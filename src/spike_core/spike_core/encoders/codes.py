"""The conventional codes, which turn each channel into spikes on its own.

A tick is the shortest time that the network knows. Where a code divides the sampling interval
into slots, each slot is a line of its own.
"""

from dataclasses import dataclass

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.base.settings import EncoderSettings
from spike_core.encoders.encoder import Calibration, Encoder, resting_state

RANGE = f32(2.5)  # standard deviations either side of the mean that the slots cover
TAU = f32(4)  # ticks


@kernel
def run_slots(ticks: Array, slots: int, first_only: bool, state: Array, spikes: Array) -> None:
    """Rate: as many slots fire as the value is high. First spike: one does, sooner if higher."""
    for t in range(len(ticks)):
        for c in range(ticks.shape[1]):
            share = (ticks[t, c] + RANGE) / (f32(2) * RANGE * max(state[0, c], f32(1e-3)))
            count = min(max(int(share * slots + 0.5), 0), slots)
            for slot in range(slots):
                spikes[t, c * slots + slot] = slot == slots - count if first_only else slot < count


@kernel
def run_intervals(ticks: Array, state: Array, spikes: Array) -> None:
    """tau dv/dt = -v + w x + b, with w = 1 and b = 2.5; v > Vth fires and sets v to 0."""
    for t in range(len(ticks)):
        for c in range(ticks.shape[1]):
            voltage = state[1, c] + (ticks[t, c] + RANGE - state[1, c]) / TAU
            spikes[t, c] = voltage > state[0, c]
            state[1, c] = 0 if spikes[t, c] else voltage


@dataclass(frozen=True)
class Code(Encoder):
    """`rate`, `first-spike`, `interval`, or `skip`, which leaves all to the skip connection."""

    code: str
    channels: int
    slots: int

    def __post_init__(self) -> None:
        if self.code not in ("rate", "first-spike", "interval", "skip") or self.slots < 1:
            raise SpikeError(f"there is no code {self.code!r} with {self.slots} slots")
        limits.require("neurons", self.shape[1], limits.NEURONS)

    @classmethod
    def build(
        cls, settings: EncoderSettings, calibration: Calibration, rng: np.random.Generator
    ) -> "Code":
        return cls(settings.encoder, calibration.channels, settings.slots)

    @property
    def shape(self) -> tuple[int, int]:
        return self.channels, self.channels * {"skip": 0, "interval": 1}.get(self.code, self.slots)

    def content(self) -> tuple[str, list[Array]]:
        return self.code, [np.array(self.shape)]

    def new_state(self) -> Array:
        return resting_state(2, self.channels)

    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        if self.code == "interval":
            run_intervals(ticks, state, spikes)
        elif self.code != "skip":
            run_slots(ticks, self.slots, self.code == "first-spike", state, spikes)
