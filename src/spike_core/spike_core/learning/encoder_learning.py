"""Learning resonators by SOLSA, through a linear classifier that is thrown away afterwards."""

from dataclasses import replace

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.encoders.resonator import Resonators
from spike_core.encoders.resonator_solsa import Gradient
from spike_core.learning.adam import Adam
from spike_core.learning.calibration import USUAL_SHARPNESS, softmax
from spike_core.learning.exercises import Exercises
from spike_core.learning.features import standardise
from spike_core.learning.ridge import ridge

BATCH = 8
_RATE, _READOUT_RATE = 0.02, 0.03  # as shares of each parameter's own scale
_PENALTY = 0.5
_DROPOUT = 0.4
_LABEL_SMOOTHING = 0.1
_GAIN_NOISE = 0.3  # recordings differ in strength, which the encoder must not learn
_ROOT_FLOOR = f32(0.05)  # keeps the slope of a silent neuron's square root finite
_SHORTEST_DECAY = 0.4  # ticks


class EncoderTrainer:
    def __init__(
        self, encoder: Resonators, exercises: Exercises, roots: Array, rng: np.random.Generator
    ) -> None:
        """`roots` are the encoder's, on the first of the exercises."""
        self.encoder, self._exercises, self._rng = encoder, exercises, rng
        self._targets = exercises.targets
        features = roots.reshape(len(roots), -1).copy()
        self._scaling = standardise(features)
        start = ridge(features, self._targets[: len(roots)], np.arange(len(roots)), [_PENALTY])
        self.weights = f32(USUAL_SHARPNESS) * start.weights
        self._bias = f32(USUAL_SHARPNESS) * start.bias
        self._weight_size = float(np.sqrt(np.square(self.weights).mean()))
        self._mix_sizes = np.sqrt(np.square(encoder.mix).mean(axis=0))
        self._table = np.zeros((encoder.shape[0] + 4, encoder.shape[1]), f32)
        self.gradient = Gradient.within(self._table)
        self._encoder_steps = Adam(self._table.shape)
        self._readout_steps = Adam(self.weights.shape)

    def learn(self, batch: Array, pace: float) -> None:
        """One update from these exercises. `pace` scales the rates."""
        pieces = [self._varied(self._exercises.ticks[index]) for index in batch]
        weights = [self._exercises.weights(len(ticks)) for ticks in pieces]
        rates = np.array(list(map(self.encoder.rates, pieces, weights)))
        errors = self._errors(rates, self._targets[batch], pace)
        self._table[:] = 0
        for exercise in zip(pieces, weights, errors, strict=True):
            self.encoder.add_gradient(*exercise, self.gradient)
        self._move(Gradient.within(self._encoder_steps.step(self._table, pace * _RATE)))

    def _varied(self, ticks: Array) -> Array:
        return ticks * np.exp(f32(_GAIN_NOISE) * self._rng.standard_normal(ticks.shape[1], f32))

    def _errors(self, rates: Array, targets: Array, pace: float) -> Array:
        """The cross-entropy's gradient with respect to the rates. The classifier learns too."""
        count, pools, neurons = rates.shape
        roots = np.sqrt(rates).reshape(count, -1)
        kept = np.tile(self._rng.random((count, neurons), f32) >= _DROPOUT, pools)
        scale = kept * (self._scaling.scale / f32(1 - _DROPOUT))
        features = (roots - self._scaling.mean) * scale
        wanted = targets + f32(_LABEL_SMOOTHING) * (f32(1 / targets.shape[1]) - targets)
        wrong = softmax(features @ self.weights.T + self._bias) - wanted
        errors = (wrong @ self.weights) * scale / (2 * (roots + _ROOT_FLOOR))
        rate = pace * _READOUT_RATE * self._weight_size
        self.weights += self._readout_steps.step(wrong.T @ features, rate)
        return np.asarray(errors.reshape(rates.shape))

    def _move(self, step: Gradient) -> None:
        """A step is a share of the parameter's own scale, so one rate suits them all."""
        old = self.encoder
        decay = -1 / np.log(np.hypot(old.pole_real, old.pole_imag, dtype=np.float64))
        angle = np.arctan2(old.pole_imag, old.pole_real, dtype=np.float64)
        # A sharp resonator must move by less than its band.
        angle += step.angle * np.minimum(np.abs(angle), 2 / decay)
        decay = np.clip(decay * np.exp(step.log_radius), _SHORTEST_DECAY, self._longest_decay)
        pole = np.exp(-1 / decay + 1j * angle).astype(np.complex64)
        read = ((old.read_real + 1j * old.read_imag) * np.exp(2j * step.phase)).astype(np.complex64)
        self.encoder = replace(
            old,
            mix=old.mix + step.mix * self._mix_sizes,
            pole_real=pole.real,
            pole_imag=pole.imag,
            read_real=read.real,
            read_imag=read.imag,
            level=old.level + step.level * old.spread,
        )

    @property
    def _longest_decay(self) -> float:
        return max(2.0 * self._exercises.window, 8.0)
