"""Every change to a model goes through here, so that each can be undone."""

from collections import deque
from dataclasses import replace

from spike_core.base.errors import SpikeError
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Feedback
from spike_core.learning.model import Model
from spike_core.runtime.lessons import Lesson

UNDO_STEPS = 3


class Teacher:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._before: deque[tuple[Model, str]] = deque(maxlen=UNDO_STEPS)
        self._held = ""  # the label of the lesson that may still go on

    def teach(self, lesson: Lesson, frontend: Frontend) -> list[Feedback]:
        """`frontend` made the lesson's spikes. If it is foreign, the model moves over to it."""
        model, new = self.model, lesson.new or lesson.label != self._held
        if frontend.origin != model.frontend.origin:
            model, new = model.moved_to(frontend), True
        model, feedback = model.taught(lesson.label, lesson.clips, new)
        if new:
            self._before.append((self.model, f"the lesson {lesson.label!r}"))
        self.model, self._held = model, lesson.label
        return feedback

    def forget(self, name: str) -> None:
        self.switch(self.model.without(name), f"forgetting {name!r}")

    def switch(self, model: Model, description: str) -> None:
        self._before.append((self.model, description))
        self.model, self._held = model, ""

    def undo(self) -> str:
        """Go back a step, and say what it was."""
        if not self._before:
            raise SpikeError("there is nothing to undo")
        model, description = self._before.pop()
        frontend, self.model, self._held = self.model.frontend, model, ""
        self.follow(frontend)
        return description

    def follow(self, frontend: Frontend) -> None:
        """Keep up with the live encoder, as it adapts or is tuned."""
        own = self.model.frontend
        if frontend.origin == own.origin and frontend.revision > own.revision:
            self.model = replace(self.model, frontend=frontend)

    def tune(self, learning_rate: float) -> None:
        settings: NetworkSettings = self.model.settings
        if learning_rate != settings.learning_rate:
            self.model = replace(
                self.model, settings=replace(settings, learning_rate=learning_rate)
            )
