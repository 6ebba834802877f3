"""A session with its encoder in the same process, as the Python API and `spike adapt` use it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import TeachingSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Feedback, Progress, quiet
from spike_core.learning.model import Model
from spike_core.recordings.recording import SECOND, Interval, Recording
from spike_core.runtime.encoding import Encoding
from spike_core.runtime.offline import encode
from spike_core.session.folder import starting_state
from spike_core.session.history import History
from spike_core.session.keeper import Keeper
from spike_core.session.outputs import Answer, Reply
from spike_core.session.session import Session, SessionSettings
from spike_core.session.worker import Inline


class Local:
    def __init__(
        self, model: Model, settings: SessionSettings, encoder: Frontend | None = None
    ) -> None:
        """With an `encoder` that is not the model's, the model is moved to it."""
        self._keeper = Keeper(History(starting_state(""), model), model.settings)
        self.session = Session(self._keeper, settings, Inline())
        self.encoding = Encoding(encoder or model.frontend)
        self._describe(same_run=False)
        if encoder and encoder.identity != self.model.frontend.identity:
            self.command(self.session.commands.move())

    @property
    def model(self) -> Model:
        return self._keeper.model

    def answers(self) -> list[Answer]:
        """To the lessons since the last call. The encoder learns from any feedback meanwhile."""
        answers = []
        for output in self.session.outputs():
            if isinstance(output, Answer):
                answers.append(output)
            elif isinstance(output, Feedback) and self.encoding.apply(output):
                self._describe(same_run=True)
        return answers

    def command(self, ticket: int) -> str:
        """The reply to a command that was just given. Raises if it failed."""
        replies = (output for output in self.session.outputs() if isinstance(output, Reply))
        reply = next(reply for reply in replies if reply.ticket == ticket)
        if not reply.success:
            raise SpikeError(reply.message)
        if self.model.frontend.identity != self.encoding.device.frontend.identity:
            self.encoding.load(self.model.frontend)  # what it had learned was undone
            self._describe(same_run=True)
        return reply.message

    def _describe(self, same_run: bool) -> None:
        encoder, switches = self.encoding.device.frontend, self.session.in_force.switches
        self.session.live_encoder(encoder, same_run, switches)


def adapt(
    model: Model,
    recordings: Sequence[Recording],
    progress: Progress = quiet,
    frontend: Frontend | None = None,
    on_answer: Callable[[Answer], None] = lambda _: None,
) -> Model:
    """Teach the labelled intervals in their order. With a `frontend`, move to that first."""
    lessons = [recording.lessons() for recording in recordings]
    if not any(lessons):
        raise SpikeError("the data has no labels")
    longest_s = max(end - start for own in lessons for start, end, _ in own) / SECOND
    teaching = TeachingSettings(history_s=TeachingSettings.history_s + longest_s)
    local = Local(model, SessionSettings(teaching), frontend)
    for done, (recording, own) in enumerate(zip(recordings, lessons, strict=True)):
        for answer in _teach(local, recording, own):
            on_answer(answer)
        progress("Teaching", done + 1, len(recordings))
    return local.model


def _teach(local: Local, recording: Recording, lessons: list[Interval]) -> Iterator[Answer]:
    session, waiting, first_ns = local.session, deque(lessons), None
    for block in encode(local.encoding, recording):
        first_ns = block.first * block.period_ns if first_ns is None else first_ns
        session.take(block)
        while waiting and waiting[0].start_ns < (block.first + len(block.spikes)) * block.period_ns:
            start_ns, end_ns, label = waiting.popleft()
            session.check(label)
            session.teach(label, max(start_ns, first_ns), end_ns)  # it may start before the data
        yield from local.answers()
    for lesson in waiting:
        session.refuse(lesson.label, f"it starts after the end of {recording.name}")
    session.end_recording()
    yield from local.answers()
