"""Teaching and saving on a thread of their own, so that labels keep flowing."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from spike_core.base.errors import SpikeError
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Feedback
from spike_core.learning.model import Model
from spike_core.runtime.keeper import Keeper
from spike_core.runtime.lessons import Lesson
from spike_core.runtime.teacher import Teacher

_MOST_QUEUED_BYTES = 8 * 2**20


class BackgroundTeacher:
    """Each method returns at once. A future gives a line for the user, or raises SpikeError."""

    def __init__(self, keeper: Keeper, autosave_s: float) -> None:
        self._keeper, self.autosave_s = keeper, autosave_s
        self._started = Teacher(keeper.model) if keeper.model else None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="teacher")
        self._lock = threading.Lock()
        self.queued = self._queued_bytes = 0
        self._unsaved_since: float | None = None
        self.save_error = ""
        self.feedback: SimpleQueue[Feedback] = SimpleQueue()

    @property
    def model(self) -> Model | None:
        """None until there is an encoder to build one for."""
        return self._started.model if self._started else None

    @property
    def _teacher(self) -> Teacher:
        if self._started is None:
            raise SpikeError("there is no model yet: no encoder has been heard")
        return self._started

    @property
    def unsaved(self) -> bool:
        return self._unsaved_since is not None

    def teach(self, lesson: Lesson, frontend: Frontend) -> "Future[str]":
        size = sum(clip.raster.bits.nbytes + 4096 for clip in lesson.clips)
        if self.queued and self._queued_bytes + size > _MOST_QUEUED_BYTES:
            raise SpikeError(
                f"{lesson.label!r} was not taught: lessons come faster than they are learned"
            )

        def work() -> str:
            if frontend.origin != self._teacher.model.frontend.origin:
                self._leave_model()
            for feedback in self._teacher.teach(lesson, frontend):
                self.feedback.put(feedback)
            self._changed()
            return f"learning {lesson.label!r}" if lesson.new else ""

        return self._submit(work, size)

    def forget(self, name: str) -> "Future[str]":
        return self._change(lambda: self._teacher.forget(name), f"forgot {name!r}")

    def undo(self) -> "Future[str]":
        def work() -> str:
            description = self._teacher.undo()
            self._changed()
            return f"undid {description}"

        return self._submit(work)

    def load(self, name: str) -> "Future[str]":
        def switch() -> None:
            model = self._keeper.load(name)
            self._leave_model()
            if self._started:
                self._started.switch(model, f"loading {name!r}")
            else:
                self._started = Teacher(model)

        return self._change(switch, f"loaded {name!r}")

    def save(self, name: str, overwrite: bool) -> "Future[str]":
        def work() -> str:
            return f"saved {self._keeper.save(self._teacher.model, name, overwrite)}"

        return self._submit(work)

    def follow(self, frontend: Frontend, settings: NetworkSettings) -> "Future[str]":
        """Keep up with the live encoder. With nothing learned yet, start a model for it."""

        def work() -> str:
            before = self.model
            if before is None or not (before.classes or before.lessons):
                self._started = Teacher(Model.blank(frontend, settings))
                return ""
            self._teacher.follow(frontend)
            if self.model is not before:
                self._changed()
            return ""

        return self._submit(work)

    def tune(self, learning_rate: float) -> None:
        def work() -> str:
            if self._started:
                self._started.tune(learning_rate)
            return ""

        self._submit(work)

    def poll(self) -> None:
        """Call often. Autosaves when due."""
        if not self.queued and self._save_due():
            self._submit(str)

    def close(self) -> None:
        """Finish every lesson, then save. Raises if that fails."""
        self._thread.shutdown()
        if self.unsaved:
            self._keeper.keep(self._teacher.model)

    def _change(self, action: Callable[[], None], report: str) -> "Future[str]":
        def work() -> str:
            action()
            self._changed()
            return report

        return self._submit(work)

    def _submit(self, work: Callable[[], str], size: int = 0) -> "Future[str]":
        def job() -> str:
            try:
                return work()
            finally:
                if self._save_due():
                    self._autosave()
                self._count(-1, -size)

        self._count(1, size)
        return self._thread.submit(job)

    def _count(self, jobs: int, size: int) -> None:
        with self._lock:
            self.queued, self._queued_bytes = self.queued + jobs, self._queued_bytes + size

    def _changed(self) -> None:
        self._unsaved_since = self._unsaved_since or time.monotonic()

    def _save_due(self) -> bool:
        # Early, to leave the poll and the write their share of the period.
        since = self._unsaved_since
        return since is not None and time.monotonic() - since >= 0.5 * self.autosave_s

    def _autosave(self) -> None:
        try:
            self._keeper.keep(self._teacher.model)
            self._unsaved_since, self.save_error = None, ""
        except SpikeError as error:
            self._unsaved_since, self.save_error = time.monotonic(), str(error)

    def _leave_model(self) -> None:
        """Before another model takes over, put this one's lessons on disk for good."""
        if self.unsaved:
            self._keeper.keep(self._teacher.model)
        self._keeper.start_afresh()
