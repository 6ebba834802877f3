"""Scoring a model of events or alarms by what it would publish, and at other sensitivities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from spike_core.base.names import folded
from spike_core.base.settings import LabelSettings
from spike_core.learning.learner import Progress
from spike_core.learning.model import Model
from spike_core.network.answers import BACKGROUND_NAME, NORMAL_NAME
from spike_core.recordings.recording import SECOND, Interval, Recording
from spike_core.reports.event_scores import EventScores
from spike_core.runtime.classifier import Classifier, Labeller
from spike_core.runtime.encoding import Encoding
from spike_core.runtime.offline import encode

_RATES = (0.1, 1.0, 10.0, 100.0, 1000.0)  # false alarms per hour, along the curve


@dataclass(frozen=True)
class EventEvaluation:
    curve: dict[float, EventScores]  # by `false_alarms_per_hour`
    rate: float  # the one that was set
    spikes_per_tick: float

    @property
    def scores(self) -> EventScores:
        return self.curve[self.rate]

    @property
    def names(self) -> list[str]:
        return sorted({outcome.name for outcome in self.scores.outcomes})

    def summary(self) -> dict[str, Any]:
        return self.scores.summary() | {
            "background_s": self.scores.background_s,
            "spikes_per_tick": self.spikes_per_tick,
            "by_name": {name: self.scores.counts(name) for name in self.names},
            "curve": [{"setting": rate} | own.summary() for rate, own in self.curve.items()],
        }


def evaluate_events(
    model: Model,
    recordings: Sequence[Recording],
    settings: LabelSettings,
    progress: Progress,
    only: Labeller | None = None,
) -> EventEvaluation:
    """Time with no label is background, so data with no labels at all counts false alarms.

    With `only`, that classifier alone is scored, at the one rate that it was set for.
    """
    encoding, rate = Encoding(model.frontend), settings.false_alarms_per_hour
    choices = {own: replace(settings, false_alarms_per_hour=own) for own in sorted({*_RATES, rate})}
    classifiers: list[Labeller]
    if only:
        classifiers, reports = [only], {rate: only.events}
    elif model.events:  # the same scores serve every rate
        classifiers = [shared := Classifier(model, settings)]
        reports = {own: shared.shadow(choice) for own, choice in choices.items()}
    else:
        classifiers = [Classifier(model, choice) for choice in choices.values()]
        reports = {own: one.events for own, one in zip(choices, classifiers, strict=True)}
    curve = {own: EventScores() for own in reports}
    spikes = ticks = 0
    for number, recording in enumerate(recordings):
        ticks_before = ticks
        for block in encode(encoding, replace(recording, segments=())):
            for classifier in classifiers:
                classifier.process(block)
            spikes += int(block.spikes.sum())
            ticks += len(block.spikes)
        seconds = (ticks - ticks_before) * model.frontend.period_ns / SECOND
        for own, events in reports.items():
            curve[own].add(number, labelled_events(model, recording), events, seconds)
            events.clear()
        progress("Scoring", number + 1, len(recordings))
    return EventEvaluation(curve, rate, spikes / ticks)


def labelled_events(model: Model, recording: Recording) -> list[Interval]:
    """For an alarm, every label that is not known to be normal is a fault."""
    calm = {BACKGROUND_NAME}
    if model.alarms:
        calm |= set(map(folded, (NORMAL_NAME, *model.classes, *model.also_normal)))
    return [interval for interval in recording.intervals if folded(interval.label) not in calm]
