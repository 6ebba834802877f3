"""The default way to learn: a readout solved from memory, and a hidden layer learned by SOLSA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spike_core.base.arrays import Array, expect, f32, log_uniform
from spike_core.base.errors import SpikeError
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import Frontend
from spike_core.learning import hidden, memory
from spike_core.learning.examples import Window, cut_examples, example_ends
from spike_core.learning.learner import Feedback, Learner, Progress, Track
from spike_core.learning.memory import Memory
from spike_core.learning.raster import Clip
from spike_core.learning.readout import raw_weights, solve
from spike_core.network import pooled
from spike_core.network.pooled import PooledNetwork

_PENALTIES = (0.02, 0.1, 0.5)
_MOST_EXAMPLES = 10_000
_EPOCHS, _SOLSA_TICKS = 4, 400_000  # unless epochs are set, whichever is reached first
_ONLINE_RATE = 0.1  # lessons come one class at a time, which a full step would follow


@dataclass(frozen=True)
class PooledLearner(Learner):
    network: PooledNetwork
    memory: Memory
    penalty: float
    base: Array  # see `readout.solve`
    moments: Array
    head_moments: Array

    def __post_init__(self) -> None:
        inputs, classes = self.network.shape
        expect("base weights", self.base, min(len(self.base), classes), inputs + 1)
        expect("moments", self.moments, len(self.network.layers.params) + 1)
        expect("head moments", self.head_moments, classes, self.network.head.shape[1] + 1)
        labels = self.memory.labels
        if self.memory.features.shape[1] != inputs or ((labels < 0) | (labels >= classes)).any():
            raise SpikeError("the memory does not fit the network")

    @classmethod
    def blank(
        cls, frontend: Frontend, settings: NetworkSettings, segments: bool = False
    ) -> "PooledLearner":
        inputs, window = frontend.neurons, frontend.window
        if len(settings.hidden) > 1:
            raise SpikeError("the pooled loss takes one hidden layer; loss `step` takes more")
        rng = np.random.default_rng([frontend.settings.seed, 1])
        layers = hidden.random_layer(inputs, settings.hidden[0] if settings.hidden else 32, rng)
        lines = np.zeros((3, inputs), f32)
        # In a stream each neuron is pooled over a time of its own, so the readout sees both the
        # moment and its context. What was learned from segments needs about a segment's worth.
        times = window / 2 if segments else log_uniform(rng, window / 8, 3 * window, inputs)
        lines[pooled.LEAK] = 1 / np.maximum(times, 1)
        readout = np.zeros((pooled.MODES, max(inputs, pooled.MODES + 1)), f32)
        constants = np.array([1, 0, 1, min(2 / window, 1)], f32)
        head = np.zeros((1, layers.sizes[1]), f32)
        network = PooledNetwork(lines, readout, constants, layers, head)
        base = np.zeros((0, inputs + 1), f32)
        return cls(network, Memory.empty(inputs), 0.05, base, *hidden.new_moments(layers, 0))

    @classmethod
    def trained(
        cls,
        frontend: Frontend,
        settings: NetworkSettings,
        tracks: Sequence[Track],
        classes: int,
        progress: Progress,
    ) -> tuple["PooledLearner", Frontend]:
        blank = cls.blank(frontend, settings, tracks[0].segment)._with_classes(classes)
        examples, windows = _all_examples(blank.network, frontend, tracks, progress)
        progress("Solving the readout", 0, 1)
        network, penalty, held_logits = solve(blank.network, examples, _PENALTIES, blank.base)
        progress("Solving the readout", 1, 1)
        trainer = hidden.HiddenTrainer(network, blank.moments, blank.head_moments)
        order = _solsa_order(windows, settings, frontend) if network.head.shape[1] else []
        for step, index in enumerate(order):
            rate = settings.learning_rate * (1 - step / len(order))
            trainer.learn(windows[index], held_logits[index], examples.labels[index], rate)
            progress("Learning with SOLSA", step + 1, len(order))
        base = raw_weights(network) if len(examples) > memory.CAPACITY else blank.base
        moments = trainer.moments, trainer.head_moments
        return cls(trainer.network, examples.bounded(), penalty, base, *moments), frontend

    def taught(
        self,
        frontend: Frontend,
        settings: NetworkSettings,
        clips: Sequence[Clip],
        label: int,
        lesson: int,
    ) -> tuple["PooledLearner", list[Feedback]]:
        stride = max(1, frontend.window // 4)
        parts, windows = [], []
        for clip in clips:
            first, stop = clip.first - clip.start, clip.stop - clip.start
            ends = example_ends(first, stop, stride, clip.segment)
            blocks = clip.raster.blocks(clip.start, clip.stop)
            features, own = cut_examples(self.network, blocks, ends, clip.segment, frontend.window)
            parts.append(Memory.of(features, label, lesson, not clip.segment))
            windows += [(window, row) for window, row in zip(own, features, strict=True)][::-4]
        examples = self.memory.joined(*parts).bounded()
        if label == self.network.shape[1]:
            return self._with_classes(label + 1)._solved(examples), []

        trainer = hidden.HiddenTrainer(self.network, self.moments, self.head_moments)
        for window, row in windows:
            logits = self.network.constants[pooled.SHARPNESS] * self._scores(row)
            trainer.learn(window, logits, label, _ONLINE_RATE * settings.learning_rate)
        learner = replace(
            self,
            network=trainer.network,
            moments=trainer.moments,
            head_moments=trainer.head_moments,
        )
        return learner._solved(examples), []

    def merged(self, label: int, into: int) -> "PooledLearner":
        base = np.pad(self.base, ((0, self.network.shape[1] - len(self.base)), (0, 0)))
        base[into] += base[label]
        labels = np.where(self.memory.labels == label, into, self.memory.labels)
        examples = replace(self.memory, labels=labels)
        return replace(self, memory=examples, base=base if len(self.base) else self.base).without(
            label
        )

    def examples(self) -> dict[int, int]:
        return dict(enumerate(np.bincount(self.memory.labels).tolist()))

    def recall(self) -> dict[int, float]:
        labels = self.memory.labels
        if not len(labels):
            return {}
        right = self._scores(self.memory.features).argmax(axis=1) == labels
        return {int(k): float(right[labels == k].mean()) for k in np.unique(labels)}

    def _scores(self, features: Array) -> Array:
        weights = raw_weights(self.network)
        return features.astype(f32) @ weights[:, :-1].T + weights[:, -1]

    def without(self, label: int) -> "PooledLearner":
        classes = self.network.shape[1]
        rest = self._rearranged([k for k in range(classes) if k != label])
        rest = replace(rest, base=self.base[np.arange(len(self.base)) != label])
        return rest._solved(self.memory.without(label))

    def _solved(self, examples: Memory) -> "PooledLearner":
        network = self.network
        if len(examples):
            network = solve(network, examples, [self.penalty], self.base).network
            network = hidden.HiddenTrainer(network, self.moments, self.head_moments).network
        return replace(self, network=network, memory=examples)

    def _with_classes(self, count: int) -> "PooledLearner":
        grown = self._rearranged(list(range(count)))
        return replace(grown, memory=self.memory, base=self.base)

    def _rearranged(self, kept: list[int]) -> "PooledLearner":
        """With these classes of the hidden path, any past the last being new, and no memory."""
        old, count = self.network, len(kept)

        def rows(array: Array) -> Array:
            return np.pad(array, ((0, count), (0, 0)))[kept]

        network = replace(
            old,
            readout=np.zeros((3 * count + pooled.MODES, old.readout.shape[1]), f32),
            constants=np.pad(old.constants[: pooled.BIASES], (0, count)),
            head=np.vstack([rows(old.head[:-1]), old.head[-1]]),
        )
        nothing = Memory.empty(old.shape[0]), self.penalty, self.base[:0]
        return PooledLearner(network, *nothing, self.moments, rows(self.head_moments))


def _all_examples(
    network: PooledNetwork, frontend: Frontend, tracks: Sequence[Track], progress: Progress
) -> tuple[Memory, list[Window]]:
    labelled = sum(stop - first for track in tracks for first, stop, _ in track.spans)
    stride = max(1, frontend.window // 4, labelled // _MOST_EXAMPLES)
    device, parts, windows, spans_before = Device(frontend), [], [], 0
    for done, (samples, spans, segment) in enumerate(tracks):
        picks = [
            (end, label, -1 - spans_before - span)
            for span, (first, stop, label) in enumerate(spans)
            for end in example_ends(first, stop, stride, segment)
        ]
        ends, labels, lessons = np.array(picks).T
        blocks = device.blocks(samples[: ends[-1]])
        features, own = cut_examples(network, blocks, ends.tolist(), segment, frontend.window)
        parts.append(Memory.of(features, labels, lessons, not segment))
        windows += own
        spans_before += len(spans)
        progress("Encoding", done + 1, len(tracks))
    return parts[0].joined(*parts[1:]), windows


def _solsa_order(windows: list[Window], settings: NetworkSettings, frontend: Frontend) -> list[int]:
    rng = np.random.default_rng([frontend.settings.seed, 2])
    epochs = _EPOCHS if settings.epochs < 0 else settings.epochs
    order = [int(index) for _ in range(epochs) for index in rng.permutation(len(windows))]
    if settings.epochs >= 0:
        return order
    ticks = np.cumsum([windows[index].stop - windows[index].start for index in order])
    return order[: np.searchsorted(ticks, _SOLSA_TICKS) + 1]
