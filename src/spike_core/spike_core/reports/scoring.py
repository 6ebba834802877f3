"""Scoring any model in the terms of the question that it answers."""

from collections.abc import Sequence

from spike_core.base.settings import LabelSettings
from spike_core.learning.learner import Progress, quiet
from spike_core.learning.model import Model
from spike_core.recordings.recording import Recording
from spike_core.reports import evaluation
from spike_core.reports.event_evaluation import EventEvaluation, evaluate_events


def evaluate(
    model: Model,
    recordings: Sequence[Recording],
    settings: LabelSettings | None = None,
    progress: Progress = quiet,
) -> evaluation.Evaluation | EventEvaluation:
    if model.events or model.alarms:
        return evaluate_events(model, recordings, settings or LabelSettings(), progress)
    return evaluation.evaluate(model, recordings, settings, progress)
