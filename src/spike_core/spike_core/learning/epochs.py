"""Training the paper's network offline: passes over the sequences, one sequence at a time."""

import math
from collections.abc import Sequence

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import Frontend
from spike_core.learning.raster import Clip
from spike_core.learning.sequence import PARTS, Outcome, extended, learn_sequence, new_schedule
from spike_core.neurons.centring import new_centres
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import new_moments

_EPOCHS, _TICKS = 50, 2_500_000  # unless epochs are set, whichever is reached first
_LEAST_EPOCHS = 12  # long sequences have many ticks, but no more updates than short ones
_CENTRE_GAIN = 0.01  # per sequence, so that the centres span many classes
_FLIPPED = 8  # spikes in 256
_SKIPPED = 0.3  # of a sequence's start, at most
_DECAY = 0.5  # times the learning rate, per sequence


def epoch_count(settings: NetworkSettings, ticks: int) -> int:
    if settings.epochs >= 0:
        return settings.epochs
    return min(_EPOCHS, max(_LEAST_EPOCHS, _TICKS // ticks))


class EpochTrainer:
    """Changes `layers` in place. The rate falls to zero, so the last epoch is the one to keep."""

    def __init__(
        self,
        layers: Layers,
        frontend: Frontend,
        settings: NetworkSettings,
        sequences: Sequence[tuple[Array, int]],
    ) -> None:
        self.layers, self.settings, self._sequences = layers, settings, sequences
        self._decaying = [part for view in layers.views() for part in (view.weights, view.bias)]
        self._rng = np.random.default_rng([frontend.settings.seed, 2])
        self.device, self.moments = Device(frontend), new_moments(layers.params)
        self._clips = [Clip.of(self.device.raster(x)) for x, _ in sequences if not frontend.learns]
        self.epochs = epoch_count(settings, sum(len(samples) for samples, _ in sequences))
        self.schedule = new_schedule()
        self.centres = new_centres(layers)
        self.updates = 0
        self._presented = 0
        self.votes = np.zeros((len(sequences), layers.sizes[-1]), f32)  # each one's latest

    def run(self, epoch: int) -> None:
        missing = min(self.settings.updates + 1, PARTS) - self.schedule.sum()
        sizes = np.zeros(PARTS) if missing else None
        for step, index in enumerate(self._rng.permutation(len(self._sequences))):
            left = 1 - (epoch + step / len(self._sequences)) / self.epochs
            self._present(int(index), left * self.settings.learning_rate, sizes)
        if sizes is not None:
            # One more update per epoch, or enough to have them all in place by half time.
            more = math.ceil(2 * self.settings.updates / self.epochs)
            self.schedule = extended(self.schedule, sizes, min(missing, more))

    def learn(
        self, spikes: Array, label: int, rate: float, sizes: Array | None, feedback: Array | None
    ) -> Outcome:
        """The learning rule, on one sequence."""
        return learn_sequence(
            self.layers, self.moments, self.schedule, spikes, label, rate,
            self.settings, sizes, feedback, self.centres,
        )  # fmt: skip

    def _present(self, index: int, rate: float, sizes: Array | None) -> None:
        (samples, label), clips, start = self._sequences[index], self._clips, 0
        spikes = clips[index].raster.read(0, len(samples)) if clips else self.device.raster(samples)
        if self.settings.regularise:
            spikes ^= self._rng.integers(256, size=spikes.shape, dtype=np.uint8) < _FLIPPED
            start = int(self._rng.random() * _SKIPPED * len(spikes))
            for weights in self._decaying:
                weights *= f32(1 - _DECAY * rate)
        signal = None if clips else np.zeros(spikes.shape, f32)
        feedback = None if signal is None else signal[start:]
        outcome = self.learn(spikes[start:], label, rate, sizes, feedback)
        self.votes[index] = outcome.rates
        self.updates += outcome.updates
        self._presented += 1
        gain = max(_CENTRE_GAIN, 1 / self._presented)
        self.centres += f32(gain) * (outcome.input_rates - self.centres)
        if signal is not None:
            self.device.load(self.device.frontend.adapted(samples, signal, rate))
