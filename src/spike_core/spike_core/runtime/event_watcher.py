"""Reporting each event once, and labelling the ticks for as long as it lasts."""

from collections import deque

from spike_core.base.settings import LabelSettings
from spike_core.learning.events import EventLearner
from spike_core.learning.model import Model
from spike_core.network.answers import BACKGROUND_NAME, Event
from spike_core.network.decision import Label, Status
from spike_core.network.network import Network
from spike_core.network.trigger import Report, Rule, Trigger
from spike_core.runtime.watcher import Sight, Watcher


class EventWatcher(Watcher):
    def __init__(self, events: deque[Event]) -> None:
        super().__init__(events)
        self._classes: tuple[str, ...] = ()
        self._confidence = 0.0  # of the event that lasts
        self._fresh_since = 0  # the age at which the data was last stale

    def use(self, model: Model, network: Network, settings: LabelSettings) -> None:
        assert isinstance(model.learner, EventLearner)
        self._experience = model.learner.experience
        self._sharpness = model.learner.network.readout.sharpness
        self._least_confidence = settings.min_confidence
        rule = Rule.of(self._experience, len(model.classes) - 1, settings.false_alarms_per_hour)
        if model.classes != self._classes:
            self._classes, self._trigger = model.classes, Trigger(rule)
        self._trigger.rule = rule

    def watch(self, sight: Sight) -> list[Label]:
        trigger, sharpness, labels = self._trigger, self._sharpness, []
        if sight.age == 0 or sight.labels[0].status == Status.STALE:
            self._fresh_since = sight.age + len(sight.labels) if sight.age else 0
            trigger.reset()
        settled = self._fresh_since + trigger.rule.settling - sight.age
        calm = sharpness * (1 - trigger.rule.release)
        for tick, (label, logits) in enumerate(zip(sight.labels, sight.logits, strict=True)):
            if tick >= settled and (logits[0] < calm or trigger.stirred):
                report = trigger.step([logit / sharpness for logit in logits])
                if report:
                    self._tell(report, label.stamp_ns, sight.period_ns)
            if trigger.label or (label.status == Status.OK and label.name != BACKGROUND_NAME):
                name = self._classes[trigger.label]
                score = self._confidence if trigger.label else label.scores[0]
                labels.append(Label(name, Status.OK, name, score, *label[4:]))
            else:
                labels.append(label)
        return labels

    def _tell(self, report: Report, stamp_ns: int, period_ns: int) -> None:
        self._confidence = confidence = self._experience.precision(report.evidence) * report.share
        if confidence >= self._least_confidence:
            start_ns = stamp_ns - report.ticks_ago * period_ns
            self._events.append(Event(self._classes[report.label], confidence, start_ns, stamp_ns))
