"""The classifier's teaching: lessons from topics, the model's keeping, and the live encoder."""

from collections.abc import Iterator
from concurrent.futures import Future

from spike_core.base.errors import SpikeError, printable
from spike_core.base.node_settings import KeepingSettings, TeachingSettings
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.recordings.messages import nanoseconds
from spike_core.runtime.background import BackgroundTeacher
from spike_core.runtime.block import Block
from spike_core.runtime.keeper import Keeper
from spike_core.runtime.lessons import Lessons
from spike_msgs.msg import EncoderState, Feedback, Teach
from spike_node_base import conversions
from spike_node_base.diagnostics import ERROR, OK, WARN, Health
from spike_node_base.node import DEEP, LATCHED, SpikeNode


class Teaching:
    def __init__(self, node: SpikeNode) -> None:
        self._node = node
        self._settings = node.declare(TeachingSettings(), self._on_settings)
        self._keeping = node.declare(KeepingSettings(), self._on_keeping)
        keeper = Keeper(self._keeping, node.common.model, node.get_fully_qualified_name())
        if keeper.resumed:
            node.get_logger().info(f"resuming {keeper.autosave}; resume:=false starts afresh")
        if keeper.model:
            self._network = node.declare(
                keeper.model.settings, self._on_network, only=["learning_rate"]
            )
        else:
            self._network = node.declare(NetworkSettings(), self._on_network)
        self.teacher = BackgroundTeacher(keeper, self._keeping.autosave_s)
        self._autosave, self._lessons = keeper.autosave, Lessons(self._settings.history_s)
        self._on_settings(self._settings)
        self._on_network(self._network)
        self._live: Frontend | None = None
        self._offered: tuple[Frontend | None, bool] = None, False
        self._required = self.stale = False
        self._jobs: list[Future[str]] = []
        self._feedback = node.create_publisher(Feedback, "feedback", 100)
        self._offer = node.create_publisher(EncoderState, "model_encoder", LATCHED)

    def subscribe(self) -> None:
        self._node.create_subscription(EncoderState, "encoder_state", self._on_encoder, LATCHED)
        self._node.create_subscription(Teach, "teach", self._on_teach, DEEP)

    def record(self, block: Block) -> None:
        if self._lessons.record(block):
            self._teach_due()

    def require_encoder(self) -> None:
        """The model has been switched, and the encoder must follow it."""
        model = self.teacher.model
        if model:
            self._required = self._live is None or self._live.origin != model.frontend.origin
            self._node.set_own("learning_rate", model.settings.learning_rate)

    def poll(self) -> None:
        self._teach_due()
        self.teacher.poll()
        while not self.teacher.feedback.empty():
            self._feedback.publish(conversions.to_feedback(self.teacher.feedback.get()))
        while self._jobs and self._jobs[0].done():
            try:
                if report := self._jobs.pop(0).result():
                    self._node.get_logger().info(printable(report), throttle_duration_sec=1.0)
            except SpikeError as error:
                self._lessons.refusals.append(str(error))
        while self._lessons.refusals:
            self._node.diagnostics.fault("teach", self._lessons.refusals.pop(0))
        model = self.teacher.model
        if (
            model
            and model.classes
            and (self._offered[0] is not model.frontend or self._offered[1] != self._required)
        ):
            self._offered = model.frontend, self._required
            self._offer.publish(conversions.to_state(model.frontend, self._required))

    def health(self) -> Iterator[Health]:
        model, settings = self.teacher.model, self._settings
        level, state = OK, "ready to learn" if settings.learn else "learning is off"
        if settings.teach_label:
            level, state = (
                (OK, f"teaching {settings.teach_label!r}")
                if settings.learn
                else (WARN, "teach_label is set, but learn is false")
            )
        values = {"classes": ", ".join(model.classes), "lessons": model.lessons} if model else {}
        yield Health("learning", level, state, values | {"queued": self.teacher.queued})
        error, saved = (
            self.teacher.save_error,
            "lessons are unsaved" if self.teacher.unsaved else "saved",
        )
        yield Health("autosave", ERROR if error else OK, error or saved, {"file": self._autosave})

    def close(self) -> None:
        self._lessons.hold("")
        self._teach_due()
        self.teacher.close()

    def _teach_due(self) -> None:
        live, history = self._live, self._lessons.history
        # Lessons wait until it is known which encoder made their spikes.
        if live and history and history.source == (live.origin, live.period_ns, live.neurons):
            for lesson in self._lessons.due(live.window):
                try:
                    self._jobs.append(self.teacher.teach(lesson, live))
                except SpikeError as error:
                    self._lessons.refusals.append(str(error))

    def _on_teach(self, message: Teach) -> None:
        start_ns, end_ns = nanoseconds(message.start) or None, nanoseconds(message.end) or None
        if not self._settings.learn:
            return
        try:
            if self.stale and end_ns is None:
                raise SpikeError(
                    f"cannot teach {message.label!r} up to now: no spikes are arriving"
                )
            self._lessons.request(message.label, start_ns, end_ns, message.last_s)
        except SpikeError as error:
            self._lessons.refusals.append(str(error))
        self._teach_due()

    def _on_encoder(self, message: EncoderState) -> None:
        try:
            self._live = live = conversions.from_state(message)
        except SpikeError as error:
            return self._node.diagnostics.fault("encoder_state", f"encoder_state: {error}")
        model = self.teacher.model
        self._required = (
            self._required and model is not None and live.origin != model.frontend.origin
        )
        self._jobs.append(self.teacher.follow(live, self._network))

    def _on_settings(self, settings: TeachingSettings) -> None:
        self._settings = settings
        self._lessons.hold(settings.teach_label if settings.learn else "")
        if not settings.learn:
            self._lessons.drop_requests()

    def _on_keeping(self, settings: KeepingSettings) -> None:
        self.teacher.autosave_s = settings.autosave_s

    def _on_network(self, settings: NetworkSettings) -> None:
        self._network = settings
        self.teacher.tune(settings.learning_rate)
