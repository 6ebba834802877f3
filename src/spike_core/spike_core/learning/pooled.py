"""The default way to learn: a readout solved from memory, and a hidden layer learned by SOLSA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.encoder_training import unfitted
from spike_core.learning.examples import Window, clip_examples, track_examples
from spike_core.learning.extreme_learning import after_clip, training_extremes
from spike_core.learning.extremes import Extremes, merged, ranges_of
from spike_core.learning.hidden import Practice
from spike_core.learning.hidden_path import rehearse, train_hidden
from spike_core.learning.hidden_plan import blank_head, effort_for, random_layer
from spike_core.learning.learner import Feedback, Learner, Progress, Track
from spike_core.learning.memory import Memory
from spike_core.learning.pooled_training import fit_training_set
from spike_core.learning.raster import Clip
from spike_core.learning.readout import Solution
from spike_core.learning.rehearsal import Rehearsal
from spike_core.learning.repeats import traced
from spike_core.learning.solver import Solver, check_memory, dropping
from spike_core.learning.trial import Trial
from spike_core.network.novelty import Novelty
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import Pooling
from spike_core.network.ranges import Ranges
from spike_core.network.readout import Readout

_UNTRAINED_PENALTY = 0.05
_Self = TypeVar("_Self", bound="PooledLearner")


@dataclass(frozen=True)
class PooledLearner(Learner):
    network: PooledNetwork
    solver: Solver
    practice: Practice
    rehearsal: Rehearsal
    recalled: Array  # see `Solution.recall`
    extremes: tuple[Extremes | None, ...]  # of each class

    def __post_init__(self) -> None:
        classes = self.network.shape[1]
        check_memory(self.solver.memory, self.solver.base, self.network.rates, classes)
        self.practice.check(self.network)
        self.rehearsal.check(self.solver.memory, self.network.hidden.inputs)
        expect("recall", self.recalled, classes, dtype=np.float64)
        sizes = {own.firsts.shape[1] for own in self.extremes if own}
        if len(self.extremes) != classes or sizes - {self.network.rates}:
            raise SpikeError("the extremes do not fit the network")

    @classmethod
    def blank(
        cls, frontend: Frontend, settings: NetworkSettings, pooling: Pooling | None = None
    ) -> "PooledLearner":
        lines, window = frontend.neurons, frontend.window
        rng = np.random.default_rng([frontend.settings.seed, 1])
        pooling = pooling or Pooling.for_streams(lines, window, rng)
        hidden = random_layer(lines, window, settings, rng)
        head = blank_head(hidden.neurons, window, pooling)
        rates = len(pooling.leaks)
        blanks = Readout.blank(rates), Novelty.blank(rates)
        network = PooledNetwork(
            pooling, *blanks, hidden, head, Ranges.unknown(frontend.main_channels(), rates)
        )
        solver = Solver.empty(rates, window, _UNTRAINED_PENALTY)
        rehearsal = Rehearsal.empty(hidden.inputs)
        return PooledLearner(network, solver, Practice.none(network), rehearsal, np.zeros(0), ())

    @classmethod
    def trained(
        cls,
        frontend: Frontend,
        settings: NetworkSettings,
        tracks: Sequence[Track],
        classes: int,
        progress: Progress,
    ) -> tuple["PooledLearner", Frontend]:
        trial = Trial(ordered=False, penalty=_UNTRAINED_PENALTY, loss=0.0)
        if classes > 1:
            trial = cls._trial(unfitted(frontend, tracks), tracks, progress)
        for_segments = Pooling.for_segments(frontend.neurons, frontend.window, trial.ordered)
        blank = cls.blank(frontend, settings, for_segments if tracks[0].segment else None)
        pooling = blank.network.pooling
        examples, windows = track_examples(blank.network, frontend, tracks, progress)
        progress("Solving the readout", 0, 1)
        solver, solution = fit_training_set(examples, pooling, frontend.window, trial)
        progress("Solving the readout", 1, 1)
        rehearsal = blank._rehearsal_with(solver.memory, examples, windows)
        extremes = training_extremes(pooling, frontend, tracks, examples, windows)
        learner = blank._with(solver, solution, rehearsal, np.zeros((classes, 0), f32), extremes)
        if classes == 1:
            return learner, frontend
        seed = frontend.settings.seed
        network, practice = train_hidden(
            learner.network, learner.practice, examples, windows, settings, seed, progress
        )
        return replace(learner, network=network, practice=practice), frontend

    def taught(
        self,
        frontend: Frontend,
        settings: NetworkSettings,
        clips: Sequence[Clip],
        label: int,
        lesson: int,
    ) -> tuple["PooledLearner", list[Feedback]]:
        memory, network = self.solver.memory, self.network
        windows: list[Window] = []
        extremes = [*self.extremes, Extremes.empty(network.rates)][: max(label + 1, memory.classes)]
        for clip in clips:
            roots, own = clip_examples(network, clip, frontend.window)
            new = traced(Memory.of(roots, label, lesson, streamed=not clip.segment), memory)
            memory = memory.joined(new)
            windows += own
            extremes[label] = after_clip(extremes[label], network, frontend, clip, new, own)
        new = memory.select(np.arange(len(self.solver.memory), len(memory)))

        solver, solution = self.solver.updated(memory.bounded(), network.pooling)
        rehearsal = self._rehearsal_with(solver.memory, new, windows)
        grown = np.eye(solver.memory.classes, network.shape[1], dtype=f32)
        learner = self._with(solver, solution, rehearsal, grown, extremes)
        network, practice = rehearse(
            learner.network, learner.practice, solver.memory, rehearsal, new, settings
        )
        return replace(learner, network=network, practice=practice), []

    def without(self, label: int) -> "PooledLearner":
        return self._dropping(label, None)

    def merged(self, label: int, into: int) -> "PooledLearner":
        return self._dropping(label, into)

    def examples(self) -> dict[int, int]:
        return dict(enumerate(np.bincount(self.solver.memory.labels).tolist()))

    def spikes_per_tick(self) -> float | None:
        memory = self.solver.memory
        if not len(memory):
            return None
        return float(memory.rates.mean()) * self.network.shape[0]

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
        solver, solution = self.solver.without(label, heir, self.network.pooling)
        mix = dropping(self.network.shape[1], label, heir)
        extremes = list(self.extremes)
        if heir is not None:
            extremes[heir] = merged(extremes[heir], extremes[label])
        del extremes[label]
        return self._with(solver, solution, self.rehearsal.within(solver.memory), mix, extremes)

    def _rehearsal_with(self, memory: Memory, new: Memory, windows: Sequence[Window]) -> Rehearsal:
        if not self.network.hidden.neurons:
            return self.rehearsal
        room = effort_for(self.network.shape[0]).rehearsal_bytes
        return self.rehearsal.updated(memory, new.serials, windows, room)

    def _with(
        self: _Self,
        solver: Solver,
        solution: Solution,
        rehearsal: Rehearsal,
        mix: Array,
        extremes: Sequence[Extremes | None],
        **others: Any,
    ) -> _Self:
        """The head's classes become sums of its own, as mix[class, own class] says."""
        head, moments = self.network.head, self.practice.head_moments
        head = head._replace(weights=mix @ head.weights, bias=mix @ head.bias)
        ranges = ranges_of(
            extremes, self.network.ranges.channels, self.network.rates, solver.window
        )
        network = replace(
            self.network,
            readout=solution.readout,
            novelty=solution.novelty,
            head=head,
            ranges=ranges,
        )
        moments = mix @ moments / np.maximum(mix.sum(axis=1, keepdims=True), 1)
        practice = self.practice._replace(head_moments=moments)
        return replace(
            self,
            network=network,
            solver=solver,
            practice=practice,
            rehearsal=rehearsal,
            recalled=solution.recall,
            extremes=tuple(extremes),
            **others,
        )
