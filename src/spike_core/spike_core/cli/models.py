"""The commands that make and use models."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from spike_core.base.errors import SpikeError, listing
from spike_core.base.files import atomic_write
from spike_core.base.settings import LabelSettings
from spike_core.cli import events
from spike_core.cli.console import note, open_data, open_model, open_twin, progress_bars, show
from spike_core.cli.scoring import tell_held_out
from spike_core.formats.model_file import load_model, save_model
from spike_core.learning import training
from spike_core.recordings.load import Reading, split_of
from spike_core.reports import evaluation, traffic
from spike_core.reports.event_text import expectations
from spike_core.reports.timeline import write_timeline
from spike_core.reports.verdict import details
from spike_core.runtime import offline
from spike_core.session import local
from spike_core.session.outputs import Answer, Verdict


def train(
    data: Path,
    output: Path,
    reading: Reading,
    values: dict[str, Any],
    check: bool | None,
    encoder_from: Path | None,
    normal: bool,
) -> None:
    encoder = load_model(encoder_from) if encoder_from else None
    recordings = open_data(data, "TRAIN", reading, encoder)
    if not normal and not any(recording.intervals for recording in recordings):
        raise SpikeError(
            f"{data}: it has no labels: give --labels, --label-column, or a folder per class; "
            "or --normal, if all of it is normal"
        )
    with progress_bars() as progress:
        model = training.train(recordings, values, progress, encoder, normal)
    save_model(model, output)
    frontend = model.frontend
    note(f"Wrote {output}: {listing(model.classes)}; {frontend.tick_rate:g} ticks per second.")
    if not model.segments:
        note(f"The window is {frontend.window / frontend.tick_rate:.3g} s.")
    sizes = traffic.bytes_per_second(frontend, traffic.spikes_per_tick(frontend, recordings))
    note(f"Bytes per second: {', '.join(f'{name} {size:,.0f}' for name, size in sizes.items())}.")
    if model.events or model.alarms:
        rate = LabelSettings().updated(values).false_alarms_per_hour
        for sentence in expectations(model, rate):
            note(f"{sentence[0].upper()}{sentence[1:]}.")
    elif len(model.classes) == 1:
        note("A segment that is unlike these will be unknown. `max_novelty` sets how unlike.")
    elif check or (check is None and not split_of(data, "TEST") and "_TRAIN" not in data.name):
        tell_held_out(model, recordings, values, encoder)


def evaluate(
    path: Path,
    data: Path,
    reading: Reading,
    sets: list[str] | None,
    as_json: bool,
    report: Path | None,
) -> None:
    model, settings = open_model(path, sets)
    recordings = open_data(data, "TEST", reading, model, labelled=True)
    title = f"{path.name} on {data.resolve().name}"
    if model.events or model.alarms:
        return events.evaluate(
            model, recordings, settings, as_json, report, title, open_twin(path, sets)
        )
    with progress_bars() as progress:
        result = evaluation.evaluate(model, recordings, settings, progress, open_twin(path, sets))
    if strangers := result.classes[len(model.classes) :]:
        note(f"The model does not know {listing(strangers)}, which count as mistakes.")
    figures = result.summary() | {"model_bytes": path.stat().st_size}
    if result.segments:
        figures["accuracy_without_segment_marks"] = evaluation.accuracy_without_marks(
            model, recordings, open_twin(path, sets)
        )
    if len(model.classes) == 1:  # the likeliest class then says nothing
        rows = result.scored
        figures["unknown_by_label"] = {
            result.classes[label]: float((rows["shown"][rows["truth"] == label] < 0).mean())
            for label in sorted(set(rows["truth"]))
        }
    figures |= details(model, recordings, result)
    if report:
        from spike_core.reports.page import render_page

        page = render_page(title, model, recordings, result, figures)
        with atomic_write(report) as file:
            file.write(page.encode())
    show(figures, as_json)


def adapt(
    path: Path,
    data: Path,
    output: Path,
    reading: Reading,
    sets: list[str] | None,
    move_to: Path | None,
) -> None:
    model, _ = open_model(path, sets)
    other = load_model(move_to) if move_to else None
    recordings = open_data(data, "TRAIN", reading, other or model, labelled=True)

    def tell(answer: Answer) -> None:
        if answer.verdict == Verdict.REFUSED:
            note(answer.message)

    with progress_bars() as progress:
        taught = local.adapt(model, recordings, progress, other.frontend if other else None, tell)
    if taught.lessons == model.lessons:
        raise SpikeError(f"{data}: none of its lessons could be taught")
    provenance = taught.provenance.including(recordings, taught.frontend.channels)
    save_model(replace(taught, provenance=provenance), output)
    note(
        f"Wrote {output} after {taught.lessons - model.lessons} lessons: {listing(taught.classes)}."
    )


def rename(path: Path, old: str, new: str, output: Path) -> None:
    renamed = load_model(path).renamed(old, new)
    save_model(renamed, output)
    note(f"Wrote {output}: {listing(renamed.classes)}.")


def classify(path: Path, data: Path, reading: Reading, sets: list[str] | None) -> None:
    model, settings = open_model(path, sets)
    recordings = open_data(data, "TEST", reading, model)
    if model.events or model.alarms:
        return events.classify(model, recordings, settings, open_twin(path, sets))
    labels = offline.classify(model, recordings, settings, open_twin(path, sets))
    write_timeline(sys.stdout, model.classes, labels)
