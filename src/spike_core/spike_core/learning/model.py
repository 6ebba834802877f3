"""A model: a front end, class names, and a learner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from spike_core.base import limits
from spike_core.base.errors import SpikeError, listing
from spike_core.base.settings import NetworkSettings
from spike_core.checks.causes import accepted_bits
from spike_core.encoders.frontend import Frontend
from spike_core.learning.events import EventLearner
from spike_core.learning.learner import Feedback, Learner
from spike_core.learning.names import check_new_name
from spike_core.learning.per_step import StepLearner
from spike_core.learning.pooled import PooledLearner
from spike_core.learning.provenance import Provenance
from spike_core.learning.raster import Clip
from spike_core.network.answers import BACKGROUND_NAME
from spike_core.network.pooled import PooledNetwork

EVENTS_NEED = "events need the loss `pooled`, and an encoder that does not learn"


@dataclass(frozen=True)
class Model:
    frontend: Frontend
    settings: NetworkSettings
    classes: tuple[str, ...]
    learner: Learner
    segments: bool = False  # trained on segments, not on streams
    lessons: int = 0
    shares_encoder: bool = False  # the encoder is another model's, so lessons must not change it
    also_normal: tuple[str, ...] = ()  # the labels that the data had, if it was all taken as normal
    # For a class that was taught while the sensor differed from training: the bits of those changes
    accepted: Mapping[str, int] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)

    def __post_init__(self) -> None:
        limits.check_classes(self.classes)
        if self.learner.network.shape != (self.frontend.neurons, len(self.classes)):
            raise SpikeError("the network does not fit its encoder and classes")
        if self.events and self.classes[:1] not in ((), (BACKGROUND_NAME,)):
            raise SpikeError(
                f"a model of events needs the class {BACKGROUND_NAME!r}, its background"
            )

    @property
    def events(self) -> bool:
        return isinstance(self.learner, EventLearner)

    @property
    def alarms(self) -> bool:
        """With one class, all that it can say is whether the input is normal."""
        network = self.learner.network
        return (
            len(self.classes) == 1 and isinstance(network, PooledNetwork) and network.ranges.known
        )

    def shortfall(self, false_alarms_per_hour: float) -> str:
        """What a model of events or alarms lacks to promise this rate, if anything."""
        learner = self.learner
        if isinstance(learner, EventLearner) and len(self.classes) > 1:
            return learner.experience.shortfall(false_alarms_per_hour)
        if isinstance(learner, PooledLearner) and self.alarms:
            return learner.network.ranges.shortfall(false_alarms_per_hour)
        return ""

    @classmethod
    def blank(cls, frontend: Frontend, settings: NetworkSettings) -> "Model":
        return cls(
            frontend, settings, (), learner_type(frontend, settings).blank(frontend, settings)
        )

    def moved_to(self, frontend: Frontend) -> "Model":
        """For another encoder. Examples of the old one's spikes are of no use; weights may be."""
        if isinstance(self.learner, StepLearner) and frontend.neurons == self.frontend.neurons:
            return replace(self, frontend=frontend)
        blank = Model.blank(frontend, self.settings)
        return replace(blank, lessons=self.lessons, shares_encoder=self.shares_encoder)

    def taught(
        self, name: str, clips: Sequence[Clip], new_lesson: bool
    ) -> tuple["Model", list[Feedback]]:
        """After a lesson, or a further part of one. The result depends on nothing else."""
        self.check_name(name)
        if not clips:
            raise SpikeError(f"the lesson {name!r} holds no data")
        classes = tuple(dict.fromkeys((*self._names, name)))
        limits.check_classes(classes)
        lessons = self.lessons + new_lesson
        learner, feedback = self.learner.taught(
            self.frontend, self.settings, clips, classes.index(name), lessons
        )
        accepted = self._accepting(name, *(clip.change for clip in clips))
        model = replace(self, classes=classes, learner=learner, lessons=lessons, accepted=accepted)
        return model, [] if self.shares_encoder else feedback

    def without(self, name: str) -> "Model":
        learner = self.learner.without(self._label(name))
        accepted = {own: bits for own, bits in self.accepted.items() if own != name}
        return replace(self, classes=self._others(name), learner=learner, accepted=accepted)

    def renamed(self, old: str, new: str) -> "Model":
        """With the class `old` called `new`. If there is such a class, the two become one."""
        label = self._label(old)
        if new == old:
            raise SpikeError(f"the class {old!r} has that name already")
        accepted = self._accepting(new, self.accepted.get(old, 0))
        accepted.pop(old, None)
        if new in self.classes:
            learner = self.learner.merged(label, self._label(new))
            return replace(self, classes=self._others(old), learner=learner, accepted=accepted)
        check_new_name(new, self._others(old))
        classes = tuple(new if name == old else name for name in self.classes)
        return replace(self, classes=classes, accepted=accepted)

    def check_name(self, name: str) -> None:
        """Refuse a name that cannot be taught, with the reason. A class's own name always can."""
        if name not in self._names:
            check_new_name(name, self._names)

    def examples(self) -> dict[str, int]:
        """How many examples of each class are remembered. The per-step loss remembers none."""
        return {self.classes[label]: count for label, count in self.learner.examples().items()}

    def recall(self) -> dict[str, float]:
        """For each class, the share of its remembered examples that are labelled rightly now."""
        return {self.classes[label]: share for label, share in self.learner.recall().items()}

    @property
    def _names(self) -> tuple[str, ...]:
        return self.classes or (BACKGROUND_NAME,) * self.events

    def _accepting(self, name: str, *changes: int) -> dict[str, int]:
        bits = accepted_bits(self.accepted.get(name, 0), *changes)
        return dict(self.accepted) | ({name: bits} if bits else {})

    def _label(self, name: str) -> int:
        if name not in self.classes:
            raise SpikeError(f"there is no class {name!r}, only {listing(self.classes)}")
        return self.classes.index(name)

    def _others(self, name: str) -> tuple[str, ...]:
        return tuple(other for other in self.classes if other != name)


def learner_type(frontend: Frontend, settings: NetworkSettings) -> type[Learner]:
    if settings.events and (frontend.learns or settings.loss == "step"):
        raise SpikeError(EVENTS_NEED)
    if settings.events:
        return EventLearner
    if frontend.learns and settings.loss == "pooled":
        raise SpikeError("the optimized population encoder learns from loss `step`, not `pooled`")
    return StepLearner if frontend.learns or settings.loss == "step" else PooledLearner
