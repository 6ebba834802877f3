"""The evaluation as one self-contained HTML page."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from spike_core.base.arrays import Array
from spike_core.encoders.device import Device
from spike_core.learning.model import Model
from spike_core.recordings.recording import SECOND, Recording
from spike_core.reports import markup
from spike_core.reports.breakdown import Stretch, worst_stretches
from spike_core.reports.evaluation import Evaluation
from spike_core.reports.plots import class_colours, signal_plot, timeline_plot
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import joined, nearest_tick

_MISTAKES = 4
_LONGEST_PLOT = 4000  # ticks
_CONTEXT_WINDOWS = 3


def render_page(
    title: str,
    model: Model,
    recordings: Sequence[Recording],
    evaluation: Evaluation,
    figures: Mapping[str, Any],
) -> str:
    colours = class_colours(len(evaluation.classes))
    names = [
        f'<i style="background:{to_hex(colour)}"></i>{markup.text(name)}'
        for name, colour in zip(evaluation.classes, colours, strict=False)
    ]
    stretches = worst_stretches(evaluation, _MISTAKES)
    mistakes = [_mistake(model, recordings[own.recording], own, names) for own in stretches]
    parts = [
        markup.remarks(figures["remarks"]),
        markup.figure_table(figures),
        "<h2>Confusion</h2><p>A row is a true class. A column is the likeliest class.</p>",
        _confusion_table(evaluation.confusion, names),
        "<h2>Classes</h2>",
        markup.record_table(figures["per_class"]),
        "<h2>Timeline</h2><p>Grey is unlabelled, or a label whose status is not OK.</p>",
        markup.image(timeline_plot(evaluation), "The labels against the truth"),
        "<h2>Recordings</h2><p>The worst come first.</p>",
        markup.record_table(figures["per_recording"]),
        "<h2>Worst mistakes</h2><p>The longest and most confident come first.</p>",
        *(mistakes or ["<p>None.</p>"]),
    ]
    return markup.page(title, parts)


def _confusion_table(counts: Array, names: Sequence[str]) -> str:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shaded = '<td style="background:rgba(31,119,180,{:.2f})">{}</td>'.format
    rows = (
        "".join(map(shaded, 0.6 * share, count))
        for share, count in zip(shares, counts, strict=True)
    )
    return markup.table(["", *names], zip(names, rows, strict=True))


def _mistake(model: Model, recording: Recording, stretch: Stretch, names: Sequence[str]) -> str:
    frontend, period = model.frontend, model.frontend.period_ns
    starts = [s.start_ns for s in recording.segments if s.start_ns <= stretch.first_ns]
    first = nearest_tick(starts[-1] if starts else stretch.first_ns, period)
    stop, origin = stretch.last_ns // period + 1, nearest_tick(recording.extent.start_ns, period)
    wrong_s = (first - origin) * period / SECOND, (stop - origin) * period / SECOND
    withheld = f" The status was not OK for {stretch.withheld:.0%} of it." * (stretch.withheld > 0)
    caption = (
        f"<p>{markup.text(recording.name)} from {wrong_s[0]:.1f} to {wrong_s[1]:.1f} s: "
        f"{names[stretch.truth]} taken for {names[stretch.best]}, "
        f"confidence {stretch.confidence:.2f}.{withheld}</p>"
    )
    context = 0 if starts else _CONTEXT_WINDOWS * frontend.window
    for run in joined(lay_on_grid(recording, frontend.channels, frontend.tick_rate)):
        if run.first <= first < run.stop:
            shown = run.between(first - context, min(stop + context, first + _LONGEST_PLOT))
            seconds = (np.arange(shown.first, shown.stop + 1) - origin) * period / SECOND
            standard = (shown.samples - frontend.norm[0]) / frontend.norm[1]
            spikes = Device(frontend).raster(shown.samples)
            plot = signal_plot(frontend.channels, standard, spikes, seconds, wrong_s)
            return caption + markup.image(plot, "The signals and their spikes")
    return caption  # its sensors were stale
