"""The paper's way to learn: every layer by SOLSA, from an error at every tick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.calibration import USUAL_SHARPNESS, fit_sharpness
from spike_core.learning.epochs import EpochTrainer
from spike_core.learning.learner import Feedback, Learner, Progress, Track
from spike_core.learning.raster import Clip
from spike_core.learning.sequence import PARTS, learn_sequence, new_schedule
from spike_core.network.layered import LayeredNetwork
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import new_moments

_GAIN, _ALPHA, _BETA = 0.3, 0.9, 0.9
_RATE_KEPT = 0.999  # per update, until lessons are at the shares below
# Shares of the rate. Every lesson pulls the network towards its own class, which harms a network
# that is right already. One that is wrong, as behind another encoder, has far to go.
_SHARE_IF_RIGHT, _SHARE_IF_WRONG = 0.02, 0.5
_SHARE_IF_UNTRAINED = 0.1  # only a low rate settles a network that has had nothing but lessons


@dataclass(frozen=True)
class StepLearner(Learner):
    network: LayeredNetwork
    moments: Array
    schedule: Array
    updates: int  # of the weights, so far

    def __post_init__(self) -> None:
        expect("moments", self.moments, len(self.network.layers.params) + 1)
        expect("update schedule", self.schedule, PARTS, dtype=bool)

    @classmethod
    def blank(
        cls, frontend: Frontend, settings: NetworkSettings, classes: int = 0
    ) -> "StepLearner":
        hidden = [size for size in settings.hidden or (100, 100) if size]
        rng = np.random.default_rng([frontend.settings.seed, 1])
        layers = Layers.random((frontend.neurons, *hidden, classes), rng, _GAIN, _ALPHA, _BETA)
        network = LayeredNetwork(layers, min(2 / frontend.window, 1), USUAL_SHARPNESS)
        return cls(network, new_moments(layers.params), new_schedule(), 0)

    @classmethod
    def trained(
        cls,
        frontend: Frontend,
        settings: NetworkSettings,
        tracks: Sequence[Track],
        classes: int,
        progress: Progress,
    ) -> tuple["StepLearner", Frontend]:
        blank = cls.blank(frontend, settings, classes)
        sequences = [
            (track.samples[start:stop], label)
            for track in tracks
            for first, last, label in track.spans
            for start, stop in _sequences(first, last, track.segment, frontend.window)
        ]
        trainer = EpochTrainer(blank.network.layers, frontend, settings, sequences)
        for epoch in range(trainer.epochs):
            trainer.run(epoch)
            progress("Learning with SOLSA", epoch + 1, trainer.epochs)
        labels = np.array([label for _, label in sequences])
        sharpness = fit_sharpness(trainer.votes, labels)
        network = replace(blank.network, sharpness=sharpness)
        learner = cls(network, trainer.moments, trainer.schedule, trainer.updates)
        return learner, trainer.device.frontend

    def taught(
        self,
        frontend: Frontend,
        settings: NetworkSettings,
        clips: Sequence[Clip],
        label: int,
        lesson: int,
    ) -> tuple["StepLearner", list[Feedback]]:
        learner = self._with_outputs(list(range(max(label + 1, self.network.shape[1]))))
        updates = self.updates
        layers, feedback, schedule = learner.network.layers, [], self.schedule
        if self._untrained:
            schedule = np.diff(np.arange(PARTS + 1) * (settings.updates + 1) // PARTS) > 0
        sequences = [
            (clip, start, stop)
            for clip in clips
            for start, stop in _sequences(clip.first, clip.stop, clip.segment, frontend.window)
        ]
        for clip, start, stop in sequences:
            spikes = clip.raster.read(start, stop)
            rate = settings.learning_rate * learner._share_of_rate(spikes, label)
            signal = np.zeros(spikes.shape, f32) if frontend.learns else None
            updates += learn_sequence(
                layers, learner.moments, schedule, spikes, label, rate, settings, None, signal
            ).updates
            if signal is not None:
                stamp_ns = clip.stamp_ns + (start - clip.first) * frontend.period_ns
                feedback.append(Feedback(frontend.origin, stamp_ns, rate, signal))
        return replace(learner, updates=updates), feedback

    def without(self, label: int) -> "StepLearner":
        return self._with_outputs([k for k in range(self.network.shape[1]) if k != label])

    def merged(self, label: int, into: int) -> "StepLearner":
        raise SpikeError(
            "a model with loss `step` remembers no examples, so it cannot merge classes: "
            "forget one, and teach its input as the other"
        )

    @property
    def _untrained(self) -> bool:
        """Only training adds to the schedule."""
        return bool(self.schedule.sum() == 1)

    def _share_of_rate(self, spikes: Array, label: int) -> float:
        if self._untrained:
            least = _SHARE_IF_UNTRAINED
        else:
            least = _SHARE_IF_RIGHT if _wins(self.network, spikes, label) else _SHARE_IF_WRONG
        return max(least, _RATE_KEPT**self.updates)

    def _with_outputs(self, kept: list[int]) -> "StepLearner":
        """A copy with these output neurons, any past the last being new."""
        old = self.network.layers
        new = Layers.zeros([*old.sizes[:-1], len(kept)])
        moments = new_moments(new.params)
        moments[-1] = self.moments[-1]
        for target, source in ((new.params, old.params), (moments, self.moments)):
            *lower, output = new.views(target)
            last = old.views(source)[-1]
            shared = sum(array.size for layer in lower for array in layer)
            target[:shared] = source[:shared]
            output.filters[:] = last.filters
            # A new neuron starts from zero weights, and from the others' sense of scale.
            fill = last.weights.mean() if target is moments and last.weights.size else 0
            padded = np.pad(last.weights, ((0, 0), (0, 1)), constant_values=fill)
            output.weights[:] = padded[:, kept]
            output.bias[:] = np.append(last.bias, 0)[kept]
        return replace(self, network=replace(self.network, layers=new), moments=moments)


def _wins(network: LayeredNetwork, spikes: Array, label: int) -> bool:
    """Whether this class's neuron fires more than any other."""
    state, scores = network.new_state(), np.empty((len(spikes), network.shape[1] + 1), f32)
    network.run(spikes, state, 0, True, scores)
    return bool(state.rates[label] > np.delete(state.rates, label).max(initial=0))


def _sequences(first: int, stop: int, segment: bool, window: int) -> list[tuple[int, int]]:
    """A segment is one sequence. A stream is cut into windows."""
    count = 1 if segment else max(1, round((stop - first) / window))
    edges = [first + (stop - first) * part // count for part in range(count + 1)]
    return list(pairwise(edges))
