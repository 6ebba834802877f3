"""The session: spikes, lessons, commands and the time go in; labels and answers come out."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from itertools import count

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import KeepingSettings, OutputSettings, TeachingSettings
from spike_core.base.settings import LabelSettings
from spike_core.encoders.frontend import Frontend
from spike_core.network.answers import BACKGROUND_NAME, Event
from spike_core.network.decision import Label, Status
from spike_core.recordings.recording import Interval
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier
from spike_core.session.commands import Commands
from spike_core.session.desk import Desk
from spike_core.session.hold import Hold
from spike_core.session.keeper import InForce, Keeper
from spike_core.session.lesson import Lesson
from spike_core.session.outputs import Answer, Output, refusal
from spike_core.session.pairing import Pairing
from spike_core.session.requests import interval_of
from spike_core.session.teacher import FOREIGN, Teacher
from spike_core.session.worker import Executor, Worker

_MOST_WAITING = 20_000  # lessons
_RETRY_S = 5.0  # the longest between tries to write to a disk that fails
_FROZEN, _LEARNING_OFF = "the model is frozen", "learn is false"


class Phase(Enum):
    SILENT = "no spikes are arriving"
    UNTRAINED = "nothing has been taught yet"
    FOREIGN = "the spikes are from another encoder"
    LABELLING = "labelling"
    TEACHING = "a label is held"


@dataclass
class SessionSettings:
    teaching: TeachingSettings = field(default_factory=TeachingSettings)
    labels: LabelSettings = field(default_factory=LabelSettings)
    output: OutputSettings = field(default_factory=OutputSettings)
    keeping: KeepingSettings = field(default_factory=KeepingSettings)
    frozen: bool = False


class Session:
    """Call it from one thread. Whatever changes the model is queued on `executor`, in order."""

    def __init__(self, keeper: Keeper, settings: SessionSettings, executor: Executor) -> None:
        self._keeper, self._settings = keeper, settings
        self._teacher, self._worker = Teacher(keeper.history), Worker(keeper, executor)
        self._classifier = Classifier(None, settings.labels)
        self.events = self._classifier.events  # for the caller to take
        self._desk = Desk(self._pass_on)
        self._pairing = Pairing(self._classifier, self._desk, settings.teaching.history_s)
        self._tickets = count(1)
        self._silent, self._unwritten_since_s = True, math.inf
        self._pairing.use(keeper.history.model)
        self.configure(settings)
        self.commands = Commands(keeper, self._pairing, settings.frozen, self._command)

    @property
    def in_force(self) -> InForce:
        return self._worker.in_force

    @property
    def phase(self) -> Phase:
        model = self.in_force.model
        if self._silent:
            return Phase.SILENT
        if model and model.classes and not self._pairing.fits(model):
            return Phase.FOREIGN
        if self._desk.hold and self._desk.hold.begun:
            return Phase.TEACHING
        return Phase.LABELLING if model and model.classes else Phase.UNTRAINED

    @property
    def held_label(self) -> str:
        return self._desk.hold.label if self._desk.hold else ""

    @property
    def classes(self) -> tuple[str, ...]:
        """Of the latest labels' scores."""
        return self._classifier.classes

    @property
    def alarm(self) -> Event | None:
        return self._classifier.alarm

    @property
    def heard_s(self) -> float:
        return self._desk.heard_s

    @property
    def period_ns(self) -> int:
        """Between the latest ticks, or 0 if none has come."""
        return self._desk.recent.period_ns if self._desk.recent else 0

    @property
    def unfinished(self) -> int:
        """Lessons and commands that are waiting or under way."""
        return self._worker.queued + len(self._desk.requests)

    def take(self, block: Block) -> list[Label]:
        """Label these spikes, and then learn from them if they are being taught."""
        pairing, model = self._pairing, self._worker.in_force.model
        if model is not self._classifier.model and len(block.spikes):
            pairing.use(model)
        recent = pairing.recent_for(block)
        labels = self._classifier.process(block)
        self._silent = False
        self._desk.record(block, recent, self._settings.teaching.learn)
        return labels

    def hear(self, block: Block, now_s: float) -> list[Label]:
        """`take` for spikes from a robot, where a break in the data ends a held label."""
        desk = self._desk
        desk.now_s = desk.heard_s = now_s
        if desk.hold and (cause := desk.hold.break_before(block)):
            desk.let_go(cause)
        return self.take(block)

    def live_encoder(self, encoder: Frontend, same_run: bool, switches: int) -> None:
        """`switches` is that of `in_force` when the encoder was asked."""
        identities = self._pairing.describe(encoder, same_run)
        if not self._settings.frozen:
            self._worker.submit(partial(self._keeper.follow, encoder, identities, switches))

    def recorded_encoder(self, encoder: Frontend) -> None:
        self._pairing.describe(encoder, same_run=False)
        if not self._settings.frozen:
            self._worker.submit(partial(self._keeper.start_for, encoder))

    def check(self, label: str, held: bool = False) -> None:
        """Raise if a lesson of this name is sure to be refused."""
        model = self.in_force.model
        limits.check_classes([label])
        if self._settings.frozen:
            raise SpikeError(_FROZEN)
        if model and model.events and held and label != BACKGROUND_NAME:
            raise SpikeError(f"only {BACKGROUND_NAME!r} can be held: teach each event with last_s")
        if model and not self._worker.queued:
            model.check_name(label)
            limits.check_classes(list({*model.classes, label}))
            if self.phase == Phase.FOREIGN:
                raise SpikeError(FOREIGN)

    def teach(
        self, label: str, start_ns: int | None, end_ns: int | None, last_s: float = 0.0
    ) -> int:
        """With no end, up to the latest tick. With no start, the `last_s` before the end."""
        desk, ticket = self._desk, next(self._tickets)
        try:
            limits.check_classes([label])
            if self._settings.frozen or not self._settings.teaching.learn:
                raise SpikeError(_FROZEN if self._settings.frozen else _LEARNING_OFF)
            limits.require("waiting lessons", self.unfinished + 1, _MOST_WAITING)
            flowing = None if self._silent else desk.recent
            asked = interval_of(label, start_ns, end_ns, last_s, flowing)
        except SpikeError as error:
            self._pass_on(refusal(ticket, Interval(start_ns or 0, end_ns or 0, label), str(error)))
            return ticket
        desk.requests.add(ticket, asked, desk.now_s)
        desk.pass_due()
        return ticket

    def hold(self, label: str, limit_s: float) -> None:
        """Teach every tick from now on as `label`, or stop if it is empty."""
        if label == self.held_label:
            return
        self._let_go()
        if not label:
            return
        try:
            self.check(label, held=True)
        except SpikeError as error:
            self.refuse(label, str(error))
        else:
            self._desk.hold = Hold(next(self._tickets), label, limit_s, self._desk.now_s)

    def refuse(self, label: str, reason: str) -> None:
        self._pass_on(refusal(next(self._tickets), Interval(0, 0, label), reason))

    def configure(self, settings: SessionSettings) -> None:
        if not settings.teaching.learn:
            self._desk.interrupt(_LEARNING_OFF)
            self._worker.outputs.extend(self._desk.requests.refuse_all(_LEARNING_OFF))
        self._settings = settings
        self._classifier.configure(settings.labels)
        self._teacher.false_alarms_per_hour = settings.labels.false_alarms_per_hour

    def tune(self, learning_rate: float) -> None:
        if not self._settings.frozen:
            self._worker.submit(partial(self._keeper.tune, learning_rate))

    def poll(self, now_s: float) -> list[Label]:
        """Call often. Gives one stale label when the spikes stop."""
        desk = self._desk
        desk.now_s = now_s
        desk.pass_due()
        if desk.hold and not desk.hold.begun and now_s - desk.hold.since_s > desk.hold.limit_s:
            self._let_go()
        self._autosave(now_s)
        period_ns = self.period_ns
        patience_s = max(self._settings.output.stale_after_s, 3 * period_ns / 1e9)
        if self._silent or now_s - desk.heard_s <= patience_s or not desk.recent:
            return []
        self._silent = True
        desk.interrupt("the spikes stopped")
        return [self._classifier.no_label(Status.STALE, (desk.recent.next_tick - 1) * period_ns)]

    def outputs(self) -> list[Output]:
        """All that there is to say since the last call."""
        outputs, queue = [], self._worker.outputs
        while queue:
            outputs.append(output := queue.popleft())
            hold = self._desk.hold
            if hold and isinstance(output, Answer) and output.ticket == hold.ticket:
                self._desk.let_go()  # a part was refused, and so would the rest be
        return outputs

    def end_recording(self) -> None:
        """The spikes that follow have nothing to do with these."""
        self._let_go()
        self._desk.flush()
        self._pairing.forget_spikes()

    def close(self) -> None:
        """Finish every lesson, and write the model or raise. `outputs` has the last answers."""
        self.end_recording()
        self._worker.executor.shutdown()
        self._keeper.close()

    def _let_go(self) -> None:
        if self._settings.teaching.learn:
            self._desk.let_go()
        else:
            self._desk.let_go(unused=_LEARNING_OFF)

    def _pass_on(self, outcome: Lesson | Answer) -> None:
        if isinstance(outcome, Answer):
            self._worker.outputs.append(outcome)
        else:
            self._worker.submit(partial(self._teacher.teach, outcome))

    def _command(self, job: Callable[[int], list[Output]], changes: bool) -> int:
        if changes:
            self._desk.interrupt("a command changed the model")
        self._desk.pass_due()
        ticket = next(self._tickets)
        self._worker.submit(partial(job, ticket), ticket)
        return ticket

    def _autosave(self, now_s: float) -> None:
        in_force, period_s = self.in_force, self._settings.keeping.autosave_s
        if not in_force.wants_writing:
            self._unwritten_since_s = math.inf
            return
        if in_force.error:
            period_s = min(period_s, _RETRY_S)
        self._unwritten_since_s = min(self._unwritten_since_s, now_s)
        if now_s - self._unwritten_since_s >= period_s:
            self._unwritten_since_s = now_s
            self._worker.submit(self._keeper.history.write)
