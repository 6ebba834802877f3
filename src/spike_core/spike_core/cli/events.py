"""`spike evaluate` and `spike classify` for a model of events or alarms."""

import sys
from pathlib import Path

from spike_core.base.errors import listing
from spike_core.base.files import atomic_write
from spike_core.base.settings import LabelSettings
from spike_core.cli.console import note, progress_bars, show
from spike_core.export.chip import ChipClassifier
from spike_core.learning.model import Model
from spike_core.recordings.recording import Recording
from spike_core.reports.event_evaluation import evaluate_events, labelled_events
from spike_core.reports.text import format_figure
from spike_core.reports.timeline import write_alarms, write_events
from spike_core.reports.verdict import cautions
from spike_core.runtime import offline
from spike_core.runtime.classifier import Classifier


def evaluate(
    model: Model,
    recordings: list[Recording],
    settings: LabelSettings,
    as_json: bool,
    report: Path | None,
    title: str,
    twin: ChipClassifier | None,
) -> None:
    if twin:
        settings = LabelSettings(false_alarms_per_hour=twin.false_alarms_per_hour)
    with progress_bars() as progress:
        result = evaluate_events(model, recordings, settings, progress, twin)
    names = sorted({i.label for recording in recordings for i in labelled_events(model, recording)})
    if model.alarms and names:
        note(f"Taken as faults: {listing(names)}.")
    elif strangers := [name for name in names if name not in model.classes]:
        note(f"The model does not know {listing(strangers)}, which count as missed.")
    for caution in cautions(model, recordings):
        note(caution)
    if report:
        from spike_core.reports.event_page import render_event_page

        page = render_event_page(title, model, recordings, result)
        with atomic_write(report) as file:
            file.write(page.encode())
    figures = result.summary()
    if not as_json:
        curve = {f"{point.pop('setting'):g}": point for point in figures.pop("curve")}
        figures["by_name"] = {name: _line(own) for name, own in figures["by_name"].items()}
        figures["by_setting_of_false_alarms_per_hour"] = {k: _line(own) for k, own in curve.items()}
    show(figures, as_json)


def classify(
    model: Model, recordings: list[Recording], settings: LabelSettings, twin: ChipClassifier | None
) -> None:
    watched = offline.watch(model, recordings, twin or Classifier(model, settings))
    if model.events:
        write_events(sys.stdout, watched)
    else:
        write_alarms(sys.stdout, model.classes, watched)


def _line(figures: dict[str, float]) -> list[str]:
    shown = (name for name in figures if name != "mean_delay_s")
    return [f"{name.replace('_', ' ')} {format_figure(name, figures[name])}" for name in shown]
