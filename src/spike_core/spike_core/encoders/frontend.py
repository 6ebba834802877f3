"""An encoder with all that it needs: channels, tick rate, normalisation and an identity."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.base.settings import EncoderSettings, HardwareSettings
from spike_core.checks.profile import Profile
from spike_core.encoders.codes import Code
from spike_core.encoders.encoder import Builder, Calibration, Encoder
from spike_core.encoders.integer import FIXED, IntegerEncoder
from spike_core.encoders.population import Population
from spike_core.encoders.reservoir import Reservoir
from spike_core.encoders.resonator_levels import build_resonators
from spike_core.recordings.channels import typical_size, vector_of
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import period_ns
from spike_core.sampling.wild import tamed

BUILDERS: dict[str, Builder] = {
    "resonator": build_resonators,
    "reservoir": Reservoir.build,
    "population": Population.build,
    "population-optimized": Population.build,
    "skip": Code.build,
    "rate": Code.build,
    "interval": Code.build,
    "first-spike": Code.build,
}

USUAL_WINDOW_S = 2.0
SHORTEST_WINDOW = 8  # ticks
_RESTING_SAMPLES = 20_000
_RAW_COUNTS = 60  # scales; a known quantity that varies by more is not in SI units
_CLIP = 1e4  # standard deviations; keeps a wild reading from overflowing float32


@kernel
def standardise(samples: Array, norm: Array, skip_at: int, ticks: Array, spikes: Array) -> bool:
    """U = (x - mean) / scale, and the skip connection O = H(U). False if x is not finite."""
    for t in range(len(samples)):
        for c in range(samples.shape[1]):
            if not math.isfinite(samples[t, c]):
                return False
            ticks[t, c] = min(max((samples[t, c] - norm[0, c]) / norm[1, c], -_CLIP), _CLIP)
        for c in range(spikes.shape[1] - skip_at):
            spikes[t, skip_at + c] = ticks[t, c] > 0
    return True


@dataclass(frozen=True)
class Frontend:
    settings: EncoderSettings  # with the tick rate that is in force
    hardware: HardwareSettings
    channels: tuple[str, ...]
    window: int  # ticks in a pattern
    norm: Array  # each channel's usual level and scale
    encoder: Encoder
    origin: int  # its identity when it was built; stays the same while it adapts or is tuned
    revision: int = 0  # counts its adaptations and tunings
    ros_units: bool = True  # false in format 1, whose tables were read in their own units
    profile: Profile | None = None  # of the sensor in training; no part of the identity

    def __post_init__(self) -> None:
        limits.require("channels", len(self.channels), limits.CHANNELS)
        limits.require("neurons", self.neurons, limits.NEURONS)
        limits.require("ticks per window", self.window, limits.WINDOW_TICKS)
        expect("normalisation", self.norm, 2, len(self.channels), dtype=np.float64)
        fits = self.encoder.shape[0] == len(self.channels) and self.norm[1].min() > 0
        if not fits or self.window < 1 or self.tick_rate < 1e-3:
            raise SpikeError("the encoder does not fit its channels, window or tick rate")
        if self.profile:
            expect("profile", self.profile.scales, len(self.channels), dtype=np.float64)
        if isinstance(self.encoder, IntegerEncoder):
            if self.hardware != HardwareSettings():
                raise SpikeError(FIXED)
            if self.encoder.lines != self.neurons or self.learns:
                raise SpikeError("the integer encoder does not fit its settings")

    @cached_property
    def identity(self) -> int:
        """A 63-bit hash of the content. It leaves out the tuning: hardware and tick rate."""
        kind, arrays = self.encoder.content()
        arrays = [self.norm, *arrays]
        outline = [kind, self.channels, self.window, self.neurons, [a.shape for a in arrays]]
        digest = hashlib.sha256(json.dumps(outline).encode())
        for array in arrays:
            digest.update(array.astype("<f8").tobytes())
        return int.from_bytes(digest.digest()[:8], "big") >> 1

    @property
    def neurons(self) -> int:
        skip = self.settings.skip or self.settings.encoder == "skip"
        return self.encoder.shape[1] + skip * len(self.channels)

    @property
    def tick_rate(self) -> float:
        return self.settings.tick_rate

    @property
    def period_ns(self) -> int:
        return period_ns(self.tick_rate)

    @property
    def learns(self) -> bool:
        return self.settings.encoder == "population-optimized"

    def reading(self, asked: Reading) -> Reading:
        """How data is read for this encoder."""
        keep_units = asked.keep_units or not self.ros_units
        return replace(
            asked, channels=self.channels, fallback_rate=self.tick_rate, keep_units=keep_units
        )

    def main_channels(self) -> Array:
        """Of each line. See `Encoder.main_channels`."""
        skip = np.arange(len(self.channels))
        return np.append(self.encoder.main_channels(), skip)[: self.neurons].astype(np.int64)

    def fixed(self) -> "Frontend":
        """The same encoder, as one that does not learn."""
        if not self.learns:
            return self
        return replace(self, settings=replace(self.settings, encoder="population"))

    def tuned(self, hardware: HardwareSettings, tick_rate: float) -> "Frontend":
        """The next revision, if these differ from its own."""
        if (hardware, tick_rate) == (self.hardware, self.tick_rate):
            return self
        settings = replace(self.settings, tick_rate=tick_rate)
        return replace(self, settings=settings, hardware=hardware, revision=self.revision + 1)

    def with_encoder(self, encoder: Encoder) -> "Frontend":
        """A new front end, for the same channels."""
        built = replace(self, encoder=encoder)
        return replace(built, origin=built.identity)

    def adapted(self, samples: Array, signal: Array, rate: float) -> "Frontend":
        """A copy after one update from the classifier's learning signal for these samples."""
        assert isinstance(self.encoder, Population)
        encoder = self.encoder.adapted(standardised(samples, self.norm), signal, rate)
        return replace(self, encoder=encoder, revision=self.revision + 1)


def calibrate(
    settings: EncoderSettings,
    hardware: HardwareSettings,
    channels: Sequence[str],
    examples: Sequence[Array],
    window: int,
    blind: bool = False,
    segments: bool = False,
) -> Frontend:
    """Build a front end for input like `examples`, or for any input at all if `blind`."""
    limits.require("channels", len(channels), limits.CHANNELS)
    limits.require("ticks per window", window, limits.WINDOW_TICKS)
    examples = tamed(examples, blind)
    norm = _blind_norm(examples, channels) if blind else _norm(examples)
    if settings.encoder == "resonator" and not blind:
        norm[0] = _resting_level(examples)
    calibration = Calibration([standardised(x, norm) for x in examples], window, blind, segments)
    rng = np.random.default_rng(settings.seed)
    encoder = BUILDERS[settings.encoder](settings, calibration, rng)
    built = Frontend(settings, hardware, tuple(channels), window, norm, encoder, origin=0)
    return built.with_encoder(encoder)


def stream_window(settings: EncoderSettings) -> int:
    """In ticks, where there are no labels to fit it to."""
    return max(SHORTEST_WINDOW, round((settings.window_s or USUAL_WINDOW_S) * settings.tick_rate))


def _norm(examples: Sequence[Array]) -> Array:
    count = sum(map(len, examples))
    mean = sum(x.sum(axis=0, dtype=np.float64) for x in examples) / count
    scale = np.sqrt(sum(np.square(x - mean).sum(axis=0) for x in examples) / count)
    return np.array([mean, np.where(scale > 1e-9 * np.abs(mean), scale, 1.0)])


def _resting_level(examples: Sequence[Array]) -> Array:
    """The median, which pushes and other departures hardly move."""
    step = 1 + sum(map(len, examples)) // _RESTING_SAMPLES
    return np.median(np.concatenate([x[n % step :: step] for n, x in enumerate(examples)]), axis=0)


def _blind_norm(examples: Sequence[Array], channels: Sequence[str]) -> Array:
    """Scales that do not take one quiet or busy moment for the rule."""
    mean, scale = _norm(examples)
    vectors = np.array([vector_of(channel) for channel in channels])
    shared = [scale[vectors == vector].mean() for vector in vectors]
    # The resonators' levels reach 300 scales up, so a known quantity gets a small share.
    known = np.array([0.05 * typical_size(channel) for channel in channels])
    in_si_units = np.array(shared) < _RAW_COUNTS * known
    return np.array([mean, np.where(in_si_units, known, shared)])


def standardised(samples: Array, norm: Array) -> Array:
    ticks = np.empty(samples.shape, f32)
    samples = np.ascontiguousarray(samples, np.float64)
    standardise(samples, norm, 0, ticks, np.empty((len(samples), 0), np.uint8))
    return ticks
