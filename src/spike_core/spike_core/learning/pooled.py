"""The default way to learn: a readout solved from memory, and a hidden layer learned by SOLSA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.encoder_training import unfitted
from spike_core.learning.examples import Window, clip_examples, track_examples
from spike_core.learning.hidden import HiddenTrainer, Practice, random_layer
from spike_core.learning.learner import Feedback, Learner, Progress, Track
from spike_core.learning.memory import Memory
from spike_core.learning.pooled_training import fit_training_set, train_hidden
from spike_core.learning.raster import Clip
from spike_core.learning.readout import Solution
from spike_core.learning.repeats import traced
from spike_core.learning.solver import Solver, check_memory
from spike_core.learning.trial import Trial
from spike_core.network.head import Head
from spike_core.network.novelty import Novelty
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Readout

_UNTRAINED_PENALTY = 0.05
_ONLINE_RATE = 0.1  # lessons come one class at a time, which a full step would follow
_SOLSA_EVERY = 24  # examples of a stream, which is a window in six


@dataclass(frozen=True)
class PooledLearner(Learner):
    network: PooledNetwork
    solver: Solver
    practice: Practice
    recalled: Array  # see `Solution.recall`

    def __post_init__(self) -> None:
        classes = self.network.shape[1]
        check_memory(self.solver.memory, self.solver.base, self.network.rates, classes)
        self.practice.check(self.network.layers, classes)
        expect("recall", self.recalled, classes, dtype=np.float64)

    @classmethod
    def blank(
        cls, frontend: Frontend, settings: NetworkSettings, pooling: Pooling | None = None
    ) -> "PooledLearner":
        lines, window = frontend.neurons, frontend.window
        if len(settings.hidden) > 1:
            raise SpikeError("the pooled loss takes one hidden layer; loss `step` takes more")
        hidden = settings.hidden[0] if settings.hidden else 32
        rng = np.random.default_rng([frontend.settings.seed, 1])
        layers = random_layer(lines, hidden, rng)
        pooling = pooling or Pooling.for_streams(lines, window, rng)
        rates = len(pooling.leaks)
        network = PooledNetwork(
            pooling, Readout.blank(rates), Novelty.blank(rates), layers, Head.blank(hidden, window)
        )
        solver = Solver.empty(rates, window, _UNTRAINED_PENALTY)
        return cls(network, solver, Practice.none(layers), np.zeros(0))

    @classmethod
    def trained(
        cls,
        frontend: Frontend,
        settings: NetworkSettings,
        tracks: Sequence[Track],
        classes: int,
        progress: Progress,
    ) -> tuple["PooledLearner", Frontend]:
        trial = cls._trial(unfitted(frontend, tracks), tracks, progress)
        for_segments = Pooling.for_segments(frontend.neurons, frontend.window, trial.ordered)
        blank = cls.blank(frontend, settings, for_segments if tracks[0].segment else None)
        pooling = blank.network.pooling
        examples, windows = track_examples(blank.network, frontend, tracks, progress)
        progress("Solving the readout", 0, 1)
        solver, solution, held = fit_training_set(examples, pooling, frontend.window, trial)
        progress("Solving the readout", 1, 1)
        learner = blank._with(solver, solution, range(classes))
        trainer = HiddenTrainer(learner.network, learner.practice)
        if blank.network.layers.sizes[1]:
            logits = solution.readout.sharpness * solution.readout.gains * held
            seed = frontend.settings.seed
            train_hidden(trainer, windows, logits, examples.labels, settings, seed, progress)
        return learner._practised(trainer), frontend

    def taught(
        self,
        frontend: Frontend,
        settings: NetworkSettings,
        clips: Sequence[Clip],
        label: int,
        lesson: int,
    ) -> tuple["PooledLearner", list[Feedback]]:
        memory, network = self.solver.memory, self.network
        exercises: list[tuple[Window, Array]] = []
        for clip in clips:
            roots, windows = clip_examples(network, clip, frontend.window)
            new = Memory.of(roots, label, lesson, streamed=not clip.segment)
            memory = memory.joined(traced(new, memory))
            exercises += list(zip(windows, roots, strict=True))[::-_SOLSA_EVERY]

        solver, solution = self.solver.updated(memory.bounded(), network.pooling)
        learner = self._with(solver, solution, range(solver.memory.classes))
        trainer = HiddenTrainer(learner.network, learner.practice)
        rate = _ONLINE_RATE * settings.learning_rate
        if label < network.shape[1]:
            for window, own in exercises:
                # The hidden path corrects a readout that has not seen the example: the old one.
                trainer.learn(window, network.readout.logits(own), label, rate)
        return learner._practised(trainer), []

    def without(self, label: int) -> "PooledLearner":
        return self._dropping(label, None)

    def merged(self, label: int, into: int) -> "PooledLearner":
        return self._dropping(label, into)

    def examples(self) -> dict[int, int]:
        return dict(enumerate(np.bincount(self.solver.memory.labels).tolist()))

    def recall(self) -> dict[int, float]:
        return dict(enumerate(self.recalled.tolist()))

    @classmethod
    def _trial(cls, frontend: Frontend, tracks: Sequence[Track], progress: Progress) -> Trial:
        in_order = Pooling.for_segments(frontend.neurons, frontend.window, ordered=True)
        linear = NetworkSettings(hidden=(0,))
        network = cls.blank(frontend, linear, in_order if tracks[0].segment else None).network
        examples, _ = track_examples(network, frontend, tracks, progress)
        return Trial.of(examples, network.pooling, frontend.window)

    def _dropping(self, label: int, heir: int | None) -> "PooledLearner":
        kept = [k for k in range(self.network.shape[1]) if k != label]
        learner = self._with(*self.solver.without(label, heir, self.network.pooling), kept)
        return learner._practised(HiddenTrainer(learner.network, learner.practice))

    def _with(self, solver: Solver, solution: Solution, kept: Sequence[int]) -> "PooledLearner":
        """With this solution, and these classes of the hidden path, any past the last being new."""

        def rows(array: Array) -> Array:
            return np.vstack([array, np.zeros((len(kept), array.shape[1]), f32)])[list(kept)]

        head = self.network.head._replace(weights=rows(self.network.head.weights))
        network = replace(
            self.network, readout=solution.readout, novelty=solution.novelty, head=head
        )
        practice = self.practice._replace(head_moments=rows(self.practice.head_moments))
        return PooledLearner(network, solver, practice, solution.recall)

    def _practised(self, trainer: HiddenTrainer) -> "PooledLearner":
        network, practice = trainer.finish()
        return replace(self, network=network, practice=practice)
