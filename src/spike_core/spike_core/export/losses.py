"""The accuracy that an export loses."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.settings import LabelSettings
from spike_core.export.chip import ChipClassifier
from spike_core.export.exported import Exported
from spike_core.export.remembered import remembered
from spike_core.learning.learner import Progress, quiet
from spike_core.learning.model import Model
from spike_core.recordings.recording import Recording
from spike_core.reports.evaluation import evaluate
from spike_core.reports.event_evaluation import evaluate_events
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier, Labeller


class Accuracies(NamedTuple):
    source: str
    original: float
    chip: float
    link: float


def on_data(
    model: Model,
    exported: Exported,
    recordings: Sequence[Recording],
    settings: LabelSettings | None = None,
    progress: Progress = quiet,
) -> Accuracies:
    chip = exported.chip
    return Accuracies(
        source="the data",
        original=evaluate(model, recordings, settings, progress).accuracy,
        chip=evaluate(chip.model, recordings, settings, progress, ChipClassifier(chip)).accuracy,
        link=evaluate(exported.link, recordings, settings, progress).accuracy,
    )


def events_on_data(
    model: Model,
    exported: Exported,
    recordings: Sequence[Recording],
    settings: LabelSettings,
    progress: Progress = quiet,
) -> dict[str, dict[str, Any]]:
    """For a model of events or alarms: what it finds and misses, before and after."""
    runs: dict[str, tuple[Model, Labeller]] = {
        "events": (model, Classifier(model, settings)),
        "events_on_the_chip": (exported.chip.model, ChipClassifier(exported.chip)),
        "events_over_the_link": (exported.link, Classifier(exported.link, settings)),
    }
    return {
        name: evaluate_events(own, recordings, settings, progress, classifier).scores.counts()
        for name, (own, classifier) in runs.items()
    }


def on_remembered(model: Model, exported: Exported, settings: LabelSettings) -> Accuracies | None:
    """These are spikes already, so the rounding of the encoder is left out."""
    examples = remembered(model.learner)
    if not examples or len(model.classes) < 2:
        return None

    def accuracy(classifier: Labeller, change: Callable[[Array], Array] = np.asarray) -> float:
        right = []
        for epoch, (spikes, label, segment) in enumerate(examples):
            block = Block(0, epoch, 0, model.frontend.period_ns, change(spikes), segment, segment)
            right += [own.best == model.classes[label] for own in classifier.process(block)]
        return float(np.mean(right))

    def carried(spikes: Array) -> Array:
        if model.frontend.identity == exported.link.frontend.identity:
            return spikes  # they were remembered from behind the link
        copy, (tally, held) = spikes.copy(), np.zeros((2, spikes.shape[1]), np.int64)
        exported.slots.carry(copy, 0, tally, held)
        return copy

    return Accuracies(
        source="the training examples that the model remembers",
        original=accuracy(Classifier(model, settings)),
        chip=accuracy(ChipClassifier(exported.chip)),
        link=accuracy(Classifier(exported.link, settings), carried),
    )
