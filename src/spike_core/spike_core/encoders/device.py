"""A front end at work: its state, on hardware that may be imperfect."""

from collections.abc import Iterator

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, aligned, f32
from spike_core.base.errors import SpikeError
from spike_core.encoders.encoder import Encoder
from spike_core.encoders.frontend import Frontend, standardise
from spike_core.encoders.integer import IntegerEncoder


class Device:
    def __init__(self, frontend: Frontend) -> None:
        self._resting = frontend.encoder.new_state()
        self._state = aligned(self._resting)
        self.load(frontend)
        self._noise = np.random.default_rng(frontend.origin)
        self._noise_size = frontend.hardware.threshold_noise
        self._skip_at = frontend.encoder.shape[1]
        self._resize(1)

    def load(self, frontend: Frontend) -> None:
        """Take another revision of the same front end, and keep running."""
        self.frontend = frontend
        self._encoder = on_hardware(frontend)
        self._scales_itself = isinstance(self._encoder, IntegerEncoder)
        self._resting[0] = self._state[0] = frontend.hardware.threshold_scale

    def reset(self) -> None:
        self._state[:] = self._resting

    def encode(self, samples: Array) -> Array:
        """Spikes[tick, neuron] for float64 samples[tick, channel], good until the next call."""
        if samples.shape != self._shape:
            self._resize(len(samples))
            if samples.shape != self._shape:
                raise SpikeError(
                    f"the model takes {self._ticks.shape[1]} channels, not {samples.shape[1:]}"
                )
        ticks, spikes = self._ticks, self._spikes
        if not standardise(samples, self.frontend.norm, self._skip_at, ticks, spikes):
            raise SpikeError("a sample is NaN or infinite")
        if not self._noise_size:
            self._encoder.run(samples if self._scales_itself else ticks, self._state, spikes)
            return spikes
        for t in range(len(ticks)):
            noise = self._noise.normal(1, self._noise_size, self._state.shape[1])
            self._state[0] = self._resting[0] * noise
            self._encoder.run(ticks[t : t + 1], self._state, spikes[t : t + 1])
        return spikes

    def blocks(self, samples: Array) -> Iterator[Array]:
        """Encode a whole recording from rest, in blocks of bounded size."""
        self.reset()
        for start in range(0, len(samples), limits.TICKS_PER_BLOCK):
            block = samples[start : start + limits.TICKS_PER_BLOCK]
            yield self.encode(np.ascontiguousarray(block, np.float64))

    def raster(self, samples: Array) -> Array:
        """All the spikes of one segment."""
        return np.concatenate([block.copy() for block in self.blocks(samples)])

    def _resize(self, ticks: int) -> None:
        self._shape = ticks, len(self.frontend.channels)
        self._ticks = np.empty(self._shape, f32)
        self._spikes = np.empty((ticks, self.frontend.neurons), np.uint8)


def on_hardware(frontend: Frontend) -> Encoder:
    mismatch, bits = frontend.hardware.weight_mismatch, frontend.hardware.weight_bits
    if not mismatch and not bits:
        return frontend.encoder
    rng = np.random.default_rng(frontend.origin)

    def imperfect(weights: Array) -> Array:
        if bits == 1:
            weights = np.sign(weights) * np.abs(weights[weights != 0]).mean()
        elif bits:
            step = np.abs(weights).max() / (2 ** (bits - 1) - 1)
            weights = np.round(weights / step) * step
        return (weights * rng.normal(1, mismatch, weights.shape)).astype(f32)

    return frontend.encoder.with_weights(imperfect)
