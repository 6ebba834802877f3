"""Learning events from lessons: the default readout, on a memory that keeps the hard cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.errors import SpikeError
from spike_core.base.settings import LabelSettings, NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.event_examples import Scene
from spike_core.learning.event_finding import lesson_scene
from spike_core.learning.event_memory import Notes, kept_rows
from spike_core.learning.extreme_learning import may_correct
from spike_core.learning.learner import Feedback
from spike_core.learning.memory import Memory
from spike_core.learning.pooled import PooledLearner
from spike_core.learning.raster import Clip
from spike_core.learning.readout import Solution
from spike_core.learning.solver import Solver
from spike_core.network.answers import BACKGROUND_NAME
from spike_core.network.pooling import Pooling
from spike_core.network.trigger import Experience

_ORDINARY, _PEAKS, _ALARMING = 16, 16, 12  # the background's examples from a clip
_ALARMING_EVIDENCE = 0.2
_CORRECTION_ROUNDS = 3
_LONGEST_POOL = 0.3  # windows
_PENALTY = 1.0


@dataclass(frozen=True)
class EventLearner(PooledLearner):
    """Label 0 is the background. There is no hidden layer, whose scores could not be held out."""

    notes: Notes
    from_training: Experience
    background_s: float  # from lessons
    found: str = ""  # where the latest lesson's event was

    def __post_init__(self) -> None:
        super().__post_init__()
        self.notes.check(len(self.solver.memory))
        self.from_training.check()
        if self.network.hidden.neurons or not self.network.readout.sharpness > 0:
            raise SpikeError("the network is not one for events")

    @cached_property
    def experience(self) -> Experience:
        return self.from_training.joined(
            self.notes.experience(self.solver.memory, self.background_s)
        )

    @classmethod
    def blank(
        cls, frontend: Frontend, settings: NetworkSettings, pooling: Pooling | None = None
    ) -> "EventLearner":
        pooling = pooling or event_pooling(frontend, _LONGEST_POOL * frontend.window)
        pooled = PooledLearner.blank(frontend, replace(settings, hidden=(0,)), pooling)
        pooled = replace(pooled, solver=Solver.empty(len(pooling.leaks), frontend.window, _PENALTY))
        nothing = Experience.none()
        return cls(**vars(pooled), notes=Notes.blank(0), from_training=nothing, background_s=0.0)

    def taught(
        self,
        frontend: Frontend,
        settings: NetworkSettings,
        clips: Sequence[Clip],
        label: int,
        lesson: int,
    ) -> tuple["EventLearner", list[Feedback]]:
        learner = replace(self, found="")
        if label:
            scene, found = lesson_scene(clips, label, lesson, frontend, self.network)
            return replace(learner._learned(scene, frontend, counts=True), found=found), []
        for clip in clips:
            background = np.arange(clip.start, clip.stop) >= clip.first
            scene = Scene(
                partial(clip.raster.blocks, clip.start, clip.stop), [], background, lesson
            )
            brief = may_correct(clip, frontend, goes_on=lesson in self.solver.memory.lessons[-1:])
            counts = not (brief and learner._alarms_in(scene))
            learner = learner._learned(scene, frontend, counts)
        return learner, []

    def solved(self, solver: Solver, solution: Solution, notes: Notes) -> "EventLearner":
        """The level is calibrated on plain scores, so no class gets a gain."""
        classes = len(solution.readout.bias)
        solution = solution._replace(readout=solution.readout._replace(gains=np.ones(classes, f32)))
        mix = np.eye(classes, self.network.shape[1], dtype=f32)
        notes = notes.scored(solution.held, solver.memory.labels)
        return self._with(solver, solution, self.rehearsal, mix, [None] * classes, notes=notes)

    def _learned(self, scene: Scene, frontend: Frontend, counts: bool) -> "EventLearner":
        """First from ordinary examples, and then from the background that is hardest after that.

        The background `counts` towards the rate of false alarms if it is a fair sample.
        """
        pooling = self.network.pooling
        kinds = max([self.network.shape[1] - 1, *(event.label for event in scene.events)])
        ordinary = min(_ORDINARY, 1 + int(scene.background.sum()) // _ORDINARY)
        examples = scene.first_examples(pooling, ordinary, kinds)
        if not self.network.shape[1] and examples.labels.all():
            raise SpikeError(f"it leaves no background: first teach some as {BACKGROUND_NAME!r}")
        lengths = np.array([0, *(stop - first for first, stop, _ in scene.events)], f32)
        notes = Notes.blank(len(examples))._replace(lengths=lengths[np.sign(examples.labels)])
        learner = self._adding(examples, notes)

        has_events = len(learner.experience.lengths) > 0
        evidence = scene.evidence(learner.network)
        apart = np.median(learner.experience.lengths) if has_events else frontend.window
        peaks = scene.peak_ticks(evidence, round(apart))
        # Before there is an event to look for, the peaks that are picked say nothing.
        calm = scene.calm(round(apart)) & (counts and has_events)
        peaks = peaks[np.argsort(-evidence[peaks], kind="stable")[:_PEAKS]]
        ticks = np.append(peaks, _alarming(scene, evidence))
        if len(ticks):
            hard = scene.examples(pooling, ticks, np.zeros(len(ticks), np.int64))
            fair = np.isin(hard.places, peaks) & calm[hard.places]
            notes = Notes.blank(len(hard))._replace(peaks=fair)
            learner = learner._adding(hard, notes._replace(evidence=evidence[hard.places]))
        for _ in range(0 if counts else _CORRECTION_ROUNDS):
            alarming = _alarming(scene, scene.evidence(learner.network))
            if len(alarming):
                again = scene.examples(pooling, alarming, np.zeros(len(alarming), np.int64))
                learner = learner._adding(again, Notes.blank(len(again)))
        seconds = int(calm.sum()) / frontend.tick_rate
        return replace(learner, background_s=self.background_s + seconds)

    def _adding(self, examples: Memory, notes: Notes) -> "EventLearner":
        solver = self.solver
        memory, notes = solver.memory.joined(examples), self.notes.joined(notes)
        rows = kept_rows(memory, notes.evidence, fresh=len(examples))
        solver, solution = solver.updated(memory.select(rows), self.network.pooling)
        return self.solved(solver, solution, notes.select(rows))

    def _alarms_in(self, scene: Scene) -> bool:
        if self.network.shape[1] < 2:
            return False
        level = self.experience.level(LabelSettings.false_alarms_per_hour)
        return bool(scene.evidence(self.network)[scene.background].max() > level / 2)

    def _dropping(self, label: int, heir: int | None) -> "EventLearner":
        if not label:
            raise SpikeError(f"{BACKGROUND_NAME!r} is the background, which events need")
        solver = self.solver
        notes = self.notes if heir is not None else self.notes.select(solver.memory.labels != label)
        learner = self.solved(*solver.without(label, heir, self.network.pooling), notes)
        if learner.network.shape[1] > 1:
            return learner
        # The next kind of event has nothing to do with what the last one has shown.
        notes = learner.notes._replace(peaks=np.zeros_like(notes.peaks))
        return replace(learner, notes=notes, from_training=Experience.none(), background_s=0.0)


def _alarming(scene: Scene, evidence: Array) -> Array:
    """The ticks of the background that come nearest to giving an event."""
    ticks = np.flatnonzero(scene.background & (evidence > _ALARMING_EVIDENCE))
    return ticks[np.argsort(-evidence[ticks], kind="stable")[:_ALARMING]]


def event_pooling(frontend: Frontend, longest: float) -> Pooling:
    rng = np.random.default_rng([frontend.settings.seed, 1])
    return Pooling.for_events(frontend.neurons, longest, rng)
