"""A model: a front end, class names, and a learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spike_core.base import limits
from spike_core.base.errors import SpikeError, listing
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Feedback, Learner
from spike_core.learning.per_step import StepLearner
from spike_core.learning.pooled import PooledLearner
from spike_core.learning.raster import Clip


@dataclass(frozen=True)
class Model:
    frontend: Frontend
    settings: NetworkSettings
    classes: tuple[str, ...]
    learner: Learner
    segments: bool = False  # trained on segments, not on streams
    lessons: int = 0

    def __post_init__(self) -> None:
        limits.check_classes(self.classes)
        if self.learner.network.shape != (self.frontend.neurons, len(self.classes)):
            raise SpikeError("the network does not fit its encoder and classes")

    @classmethod
    def blank(cls, frontend: Frontend, settings: NetworkSettings) -> "Model":
        return cls(
            frontend, settings, (), learner_type(frontend, settings).blank(frontend, settings)
        )

    def moved_to(self, frontend: Frontend) -> "Model":
        """For another encoder. Examples of the old one's spikes are of no use; weights may be."""
        if isinstance(self.learner, StepLearner) and frontend.neurons == self.frontend.neurons:
            return replace(self, frontend=frontend)
        return replace(Model.blank(frontend, self.settings), lessons=self.lessons)

    def taught(
        self, name: str, clips: Sequence[Clip], new_lesson: bool, hurry: bool
    ) -> tuple["Model", list[Feedback]]:
        classes = self.classes if name in self.classes else (*self.classes, name)
        limits.check_classes(classes)
        learner, lessons, feedback = self.learner, self.lessons + new_lesson, []
        for clip in clips:
            learner, signals = learner.taught(
                self.frontend, self.settings, clip, classes.index(name), lessons, hurry
            )
            feedback += signals
        return replace(self, classes=classes, learner=learner, lessons=lessons), feedback

    def without(self, name: str) -> "Model":
        if name not in self.classes:
            raise SpikeError(f"there is no class {name!r}, only {listing(self.classes)}")
        classes = tuple(other for other in self.classes if other != name)
        return replace(
            self, classes=classes, learner=self.learner.without(self.classes.index(name))
        )

    def settled(self) -> "Model":
        learner = self.learner.settled()
        return self if learner is self.learner else replace(self, learner=learner)


def learner_type(frontend: Frontend, settings: NetworkSettings) -> type[Learner]:
    if frontend.learns and settings.loss == "pooled":
        raise SpikeError("the optimized population encoder learns from loss `step`, not `pooled`")
    return StepLearner if frontend.learns or settings.loss == "step" else PooledLearner
