"""Rounding an encoder to integers."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spike_core.base.arrays import Array, rounded
from spike_core.base.errors import SpikeError
from spike_core.base.settings import HardwareSettings
from spike_core.encoders import integer_lif, integer_resonators
from spike_core.encoders.device import on_hardware
from spike_core.encoders.encoder import Encoder
from spike_core.encoders.frontend import Frontend
from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.integer_inputs import FULL
from spike_core.encoders.integer_lif import IntegerLif
from spike_core.encoders.integer_resonators import MOST_MIX, MOST_STATE, ONE, IntegerResonators
from spike_core.encoders.population import Population
from spike_core.encoders.reservoir import INPUT_SHARE, Reservoir
from spike_core.encoders.resonator import Resonators
from spike_core.export.scales import integer_inputs

_USUAL_REACH, _MOST_REACH = 32, 1024  # deviations from rest at which an input saturates
_PEAK_DEVIATIONS = 10
_LEAST_DAMPING = 2.0**-20
_NEARLY_FULL = 0.99  # a charge that is not worth keeping a voltage for


def integer_frontend(frontend: Frontend, scales: Sequence[float]) -> Frontend:
    """With its hardware settings built in. `scales` are the channels' units per count."""
    if isinstance(frontend.encoder, IntegerEncoder):
        units = frontend.encoder.inputs.units
        if scales and (len(scales) not in (1, len(units)) or (units != scales).any()):
            raise SpikeError("this model's encoder is in integers already, so its scales are fixed")
        return frontend
    if frontend.hardware.threshold_noise:
        raise SpikeError("noisy thresholds cannot be exported: add --set threshold_noise=0")
    encoder, threshold = on_hardware(frontend), frontend.hardware.threshold_scale
    deviation = (FULL + 1) / _reach(frontend.encoder)
    neurons: IntegerResonators | IntegerLif
    if isinstance(encoder, Resonators):
        neurons = _resonators(encoder, deviation, threshold)
    elif isinstance(encoder, Reservoir) and not encoder.squash:
        recurrent = (1 - INPUT_SHARE) * encoder.recurrent.T
        incoming = INPUT_SHARE * encoder.incoming.T / deviation
        neurons = _lif(incoming / threshold, recurrent, encoder.bias / threshold, reservoir=True)
    elif isinstance(encoder, Population):
        weights, bias, (alpha, beta) = encoder.layers.views()[0]
        gain, recurrent = beta / threshold, np.full((len(bias), 1), alpha)
        neurons = _lif(gain * weights.T / deviation, recurrent, gain * bias, reservoir=False)
    else:
        raise SpikeError(_refusal(frontend))
    inputs = integer_inputs(frontend, scales, deviation)
    integer = IntegerEncoder(inputs, neurons, skip=frontend.settings.skip)
    return replace(frontend.fixed(), hardware=HardwareSettings(), revision=0).with_encoder(integer)


def _refusal(frontend: Frontend) -> str:
    kind = frontend.settings.encoder
    if kind == "reservoir":
        kind = f"{frontend.settings.topology} reservoir"
    return (
        f"the {kind} encoder cannot be exported, "
        "only resonator, reservoir (with topology simple) and population"
    )


def _reach(encoder: Encoder) -> float:
    """A cold start's neurons wait for input that is far larger than what it was scaled on."""
    if not isinstance(encoder, Resonators):
        return _USUAL_REACH
    damping = 1 - np.square(encoder.pole_real) - np.square(encoder.pole_imag)
    noise_gain = np.linalg.norm(encoder.mix, axis=0) / np.sqrt(np.maximum(damping, _LEAST_DAMPING))
    expected_deviations = (encoder.spread / np.maximum(noise_gain, 1e-9)).max()
    return float(np.clip(_PEAK_DEVIATIONS * expected_deviations, _USUAL_REACH, _MOST_REACH))


def _resonators(encoder: Resonators, deviation: float, threshold: float) -> IntegerResonators:
    pole = encoder.pole_real + 1j * encoder.pole_imag.astype(float)
    pole /= np.maximum(np.abs(pole) / (1 - _LEAST_DAMPING), 1)
    room = 0.99 * (1 - np.abs(pole).max()) * MOST_STATE
    shift = next(bits for bits in range(32) if integer_resonators.largest_step(bits) <= room)

    sizes = np.abs(encoder.mix).astype(float) + 1e-30
    gain = np.minimum(FULL / sizes.max(axis=0), (MOST_MIX - len(sizes)) / sizes.sum(axis=0))
    read = encoder.read_real + 1j * encoder.read_imag.astype(float)
    level = (encoder.level + (threshold - 1) * encoder.spread) * gain * deviation / 2**shift
    # An envelope whose level has the other sign never changes, just as with a read of zero.
    envelope = encoder.envelope * level > 0
    level = np.where(envelope, level, level / 2 / np.maximum(np.abs(read), 1e-30))
    read = np.exp(1j * np.angle(read)) * (read != 0) * (ONE - 1)
    charge = np.where(encoder.charge > _NEARLY_FULL, 1, encoder.charge)
    return IntegerResonators(
        mix=rounded((encoder.mix * gain).T),
        pole_real=rounded(pole.real * ONE),
        pole_imag=rounded(pole.imag * ONE),
        read_real=rounded(read.real),
        read_imag=rounded(read.imag),
        difference=rounded(encoder.difference),
        envelope=envelope.astype(np.int64),
        below=(envelope & (level < 0)).astype(np.int64),
        level=rounded(np.clip(level, -MOST_STATE, MOST_STATE)),
        charge=rounded(charge * integer_resonators.CHARGED),
        shift=shift,
    )


def _lif(incoming: Array, recurrent: Array, bias: Array, reservoir: bool) -> IntegerLif:
    weight = math.ldexp(1, integer_lif.WEIGHT_BITS)
    return IntegerLif(
        incoming=rounded(incoming * weight * integer_lif.THRESHOLD),
        recurrent=rounded(recurrent * weight),
        bias=rounded(bias * integer_lif.THRESHOLD),
        reservoir=reservoir,
    )
