"""Scoring a model the way it runs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.settings import LabelSettings
from spike_core.learning.learner import Progress, quiet
from spike_core.learning.model import Model
from spike_core.network.answers import NORMAL_NAME
from spike_core.network.decision import Status
from spike_core.recordings.recording import SECOND, Recording
from spike_core.runtime.classifier import Classifier, Labeller
from spike_core.runtime.encoding import Encoding
from spike_core.runtime.offline import encode
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import Ticks, joined
from spike_core.study.margin import margin

# A row per label. Classes are indices into `Evaluation.classes`, and -1 is none.
ROW = np.dtype(
    [
        ("recording", "i4"),
        ("stamp_ns", "i8"),
        ("truth", "i2"),
        ("best", "i2"),
        ("shown", "i2"),
        ("confidence", "f4"),
        ("novelty", "f4"),
    ]
)
_CALIBRATION_BINS = 10
_MEASURED_TICKS = 2000  # for the count of operations


@dataclass(frozen=True)
class Evaluation:
    classes: tuple[str, ...]  # the model's, then any that only the data has
    rows: Array
    period_ns: int
    segments: bool
    spikes_per_tick: float
    operations_per_tick: float
    files: tuple[str, ...] = ()  # each recording's name, or for a segment that of its file
    causes: Counter[str] = field(default_factory=Counter)  # of a changed sensor, with their labels

    @property
    def scored(self) -> Array:
        return np.asarray(self.rows[self.rows["truth"] >= 0])

    @property
    def accuracy(self) -> float:
        """How often the likeliest class is the true one."""
        scored = self.scored
        return float(np.mean(scored["best"] == scored["truth"]))

    @property
    def wrong_with_status_ok(self) -> float:
        scored = self.scored
        return float(np.mean((scored["shown"] >= 0) & (scored["shown"] != scored["truth"])))

    @property
    def confusion(self) -> Array:
        """Counts, [true class, likeliest class]."""
        counts, rows = np.zeros((len(self.classes),) * 2, np.int64), self.scored
        rows = rows[rows["best"] >= 0]
        np.add.at(counts, (rows["truth"], rows["best"]), 1)
        return counts

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over ten equal bins of confidence."""
        rows = self.scored
        bins = np.minimum(rows["confidence"] * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        gaps = np.bincount(bins, (rows["best"] == rows["truth"]) - rows["confidence"])
        return float(np.abs(gaps).sum() / len(rows))

    def summary(self) -> dict[str, Any]:
        scored = self.scored
        figures = {
            "accuracy": self.accuracy,
            "accuracy_margin": margin(scored["best"] == scored["truth"], scored["recording"]),
            "accuracy_as_published": float(np.mean(scored["shown"] == scored["truth"])),
            "accuracy_of_commonest": float(np.bincount(scored["truth"]).max() / len(scored)),
            "wrong_with_status_ok": self.wrong_with_status_ok,
            "segments" if self.segments else "ticks": len(scored),
            "unknown": float(np.mean(scored["shown"] < 0)),
            "calibration_error": self.calibration_error,
            "spikes_per_tick": self.spikes_per_tick,
            "operations_per_tick": self.operations_per_tick,
        }
        return figures if self.segments else figures | self._steadiness()

    def _steadiness(self) -> dict[str, float | None]:
        """Per labelled stretch: the wait for its label, and changes to a wrong one after that."""
        rows, delays, false_changes = self.rows, [], 0.0
        edges = np.flatnonzero(np.diff(rows["truth"]) | np.diff(rows["recording"])) + 1
        for stretch in np.split(rows, edges):
            right = stretch["shown"] == stretch["truth"]
            if stretch["truth"][0] >= 0 and right.any():
                delays.append(right.argmax() * self.period_ns / SECOND)
                later = stretch[right.argmax() :]
                changed = np.diff(later["shown"]) != 0
                false_changes += np.count_nonzero(changed & (later["shown"] != later["truth"])[1:])
        minutes = len(self.scored) * self.period_ns / SECOND / 60
        return {
            "mean_delay_s": float(np.mean(delays)) if delays else None,
            "false_changes_per_minute": float(false_changes / minutes),
        }


def evaluate(
    model: Model,
    recordings: Sequence[Recording],
    settings: LabelSettings | None = None,
    progress: Progress = quiet,
    classifier: Labeller | None = None,
) -> Evaluation:
    """Segments are scored by their final label, and streams at every labelled tick."""
    named = sorted({i.label for recording in recordings for i in recording.intervals})
    normal = dict.fromkeys(model.also_normal if NORMAL_NAME in model.classes[:1] else (), 0)
    classes = tuple(dict.fromkeys((*model.classes, *(n for n in named if n not in normal))))
    index = {"": -1} | normal | {name: k for k, name in enumerate(classes)}
    segments, period = any(r.segments for r in recordings), model.frontend.period_ns
    encoding = Encoding(model.frontend)
    classifier = classifier or Classifier(model, settings or LabelSettings())
    parts, spikes, ticks, measured, operations = [], 0, 0, 0, 0.0
    causes: Counter[str] = Counter()
    for number, recording in enumerate(recordings):
        for block in encode(encoding, recording):
            labels = [label for label in classifier.process(block) if label.final == segments]
            if cause := encoding.checks.cause:
                causes[cause.text] += sum(label.status != Status.OK for label in labels)
            rows = [
                (
                    number,
                    label.stamp_ns,
                    index[recording.truth_at(label.stamp_ns, period, label.final)],
                    index[label.best],
                    index[label.best] if label.status == Status.OK else -1,
                    label.confidence,
                    label.novelty,
                )
                for label in labels
            ]
            parts.append(np.array(rows, ROW))
            spikes, ticks = spikes + int(np.count_nonzero(block.spikes)), ticks + len(block.spikes)
            if measured < _MEASURED_TICKS and len(block.spikes):
                operations += model.learner.network.operations(block.spikes) * len(block.spikes)
                measured += len(block.spikes)
        progress("Scoring", number + 1, len(recordings))
    table = np.concatenate(parts)
    if not (table["truth"] >= 0).any():
        raise SpikeError("the data has no labels")
    files = tuple(re.sub(r"#\d+$", "", r.name) if segments else r.name for r in recordings)
    work = spikes / ticks, operations / measured
    return Evaluation(classes, table, period, segments, *work, files, causes)


def accuracy_without_marks(
    model: Model, recordings: Sequence[Recording], classifier: Labeller | None = None
) -> float:
    """The same segments, shuffled and back to back with no reset, each scored at its last tick."""
    cuts = [
        (run.samples[first:stop], label)
        for recording in recordings
        for run in joined(lay_on_grid(recording, model.frontend.channels, model.frontend.tick_rate))
        for first, stop, label in run.spans(recording.labelled_segments())
    ]
    encoding = Encoding(model.frontend)
    classifier = classifier or Classifier(model, LabelSettings())
    tick = right = 0
    for number in np.random.default_rng(0).permutation(len(cuts)):
        samples, truth = cuts[number]
        for block in encoding.feed(Ticks(tick, model.frontend.period_ns, samples)):
            last = classifier.process(block)[-1]
        tick, right = tick + len(samples), right + (last.best == truth)
    return right / len(cuts)
