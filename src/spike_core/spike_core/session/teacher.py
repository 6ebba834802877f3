"""Learning a lesson, and working out its answer."""

from dataclasses import dataclass, field

from spike_core.base.errors import SpikeError
from spike_core.base.settings import LabelSettings
from spike_core.learning.events import EventLearner
from spike_core.recordings.recording import SECOND, Interval
from spike_core.session.history import History
from spike_core.session.lesson import Lesson
from spike_core.session.outputs import Answer, Effect, Output, Verdict, refusal

FOREIGN = (
    "the spikes are from another encoder than the model's: "
    "give both nodes the same model, or call the service `move`"
)
_WORTH_TELLING = 0.02


@dataclass
class _Progress:
    """Of a lesson that may come in parts."""

    recall_before: dict[str, float] = field(default_factory=dict)
    learned: Interval | None = None
    seconds: float = 0.0
    state: int = 0
    answered: bool = False


class Teacher:
    def __init__(self, history: History) -> None:
        self._history = history
        self.false_alarms_per_hour = LabelSettings.false_alarms_per_hour
        self._under_way: dict[int, _Progress] = {}

    def teach(self, lesson: Lesson) -> list[Output]:
        """Gives any feedback for the encoder, and the answer if the lesson ends here."""
        progress = self._under_way.pop(lesson.ticket, None) or _Progress()
        if not lesson.last:
            self._under_way[lesson.ticket] = progress
        if progress.answered:
            return []
        outputs: list[Output] = []
        failure = ""
        try:
            outputs += self._learn(lesson, progress) if lesson.excerpts else []
        except Exception as error:  # even a fault of our own must not leave it unanswered
            failure = str(error) if isinstance(error, SpikeError) else repr(error)
        if lesson.last or failure:
            progress.answered = True
            outputs.append(self._answer(lesson, progress, failure))
        return outputs

    def _learn(self, lesson: Lesson, progress: _Progress) -> list[Output]:
        history, label = self._history, lesson.asked.label
        model = history.model
        if model is None or model.frontend.identity not in lesson.encoders:
            raise SpikeError(FOREIGN)
        if progress.learned is None:
            progress.recall_before = model.recall()
        goes_on = progress.state == history.state.number
        clips = [excerpt.clip() for excerpt in lesson.excerpts]
        taught, feedback = model.taught(label, clips, not goes_on)
        part = Interval(lesson.excerpts[0].stamp_ns, lesson.excerpts[-1].end_ns, label)
        history.add_lesson(taught, part, clips, goes_on)
        progress.learned = (progress.learned or part)._replace(end_ns=part.end_ns)
        progress.seconds += sum(e.end_ns - e.stamp_ns for e in lesson.excerpts) / SECOND
        progress.state = history.state.number
        return list(feedback)

    def _answer(self, lesson: Lesson, progress: _Progress, failure: str) -> Answer:
        history, learned = self._history, progress.learned
        if learned is None or history.model is None:
            reason = failure or "its interval holds no data, or only stale or incomplete data"
            return refusal(lesson.ticket, lesson.asked, reason)
        effects = {
            name: Effect(progress.recall_before[name], share)
            for name, share in history.model.recall().items()
            if name != learned.label and name in progress.recall_before
        }
        learner = history.model.learner
        ending = failure or lesson.ending
        sentences = [
            f"learned {learned.label!r} from {progress.seconds:.3g} s, as state {progress.state}",
            f"it ended because {ending}" if ending else "",
            learner.found if isinstance(learner, EventLearner) else "",
            _told(effects),
            history.model.shortfall(self.false_alarms_per_hour),
            f"NOT SAVED: {history.error}" if history.error else "",
        ]
        message = "; ".join(filter(None, sentences))
        return Answer(
            lesson.ticket,
            Verdict.LEARNED,
            learned,
            message,
            seconds=progress.seconds,
            state=progress.state,
            saved=history.saved,
            effects=effects,
        )


def _told(effects: dict[str, Effect]) -> str:
    changes = [
        f"{name!r} {effect.before:.0%} to {effect.after:.0%}"
        for name, effect in effects.items()
        if abs(effect.after - effect.before) >= _WORTH_TELLING
    ]
    if changes:
        return f"remembered examples that are labelled rightly went from {', '.join(changes)}"
    return "the other classes hold" if effects else ""
