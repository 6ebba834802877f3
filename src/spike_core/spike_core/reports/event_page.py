"""The evaluation of events or alarms as one self-contained HTML page."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from spike_core.base.errors import printable
from spike_core.learning.model import Model
from spike_core.recordings.recording import SECOND, Recording
from spike_core.reports.event_evaluation import EventEvaluation
from spike_core.reports.event_scores import KINDS, Outcome
from spike_core.reports.markup import cells, figure_table, image, page, table, text
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import joined

_LISTED, _PLOTTED = 50, 4  # mistakes
_AROUND_S = 3.0
_MARKS = {
    "found": ("o", "tab:green"),
    "missed": ("x", "tab:red"),
    "false": ("^", "tab:orange"),
    "repeated": ("v", "tab:purple"),
}


def render_event_page(
    title: str, model: Model, recordings: Sequence[Recording], evaluation: EventEvaluation
) -> str:
    scores = evaluation.scores
    mistakes = [outcome for outcome in scores.outcomes if outcome.kind != "found"]
    by_name = ((text(n), cells(map(str, scores.counts(n).values()))) for n in evaluation.names)
    listed = (
        (_place(recordings, outcome), cells([outcome.kind, text(outcome.name)]))
        for outcome in mistakes[:_LISTED]
    )
    step = 1 + len(mistakes) // (_PLOTTED + 1)
    return page(
        title,
        [
            figure_table(scores.summary()),
            "<h2>By name</h2>",
            table(["", *KINDS], by_name),
            "<h2>The trade-off</h2><p>Each point is a value of false_alarms_per_hour.</p>",
            image(_curve_plot(evaluation), "Events found and their delay, against false ones"),
            "<h2>Timeline</h2>",
            image(_timeline_plot(recordings, scores.outcomes), "The events of each recording"),
            f"<h2>Mistakes</h2><p>{min(len(mistakes), _LISTED)} of {len(mistakes)} are listed.</p>",
            table([], listed),
            *(_signals(model, recordings, outcome) for outcome in mistakes[::step][:_PLOTTED]),
        ],
    )


def _curve_plot(evaluation: EventEvaluation) -> Figure:
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    found, delay = figure.subplots(1, 2, sharex=True)
    points = {rate: scores.summary() for rate, scores in evaluation.curve.items()}
    false = [point["false_per_hour"] or 0 for point in points.values()]
    for axes, key, title in (
        (found, "found", "found"),
        (delay, "median_delay_s", "median delay (s)"),
    ):
        values = np.array([point[key] for point in points.values()], float)
        axes.plot(false, values, "o-")
        axes.set(xlabel="false per hour, as measured", ylabel=title, xscale="symlog")
        axes.margins(0.12)
        settings = dict(zip(zip(false, np.nan_to_num(values), strict=True), points, strict=True))
        for place, rate in settings.items():  # one for each place, or they would overlap
            axes.annotate(f"{rate:g}", place, xytext=(4, 4), textcoords="offset points")
    return figure


def _timeline_plot(recordings: Sequence[Recording], outcomes: Sequence[Outcome]) -> Figure:
    figure = Figure(figsize=(10, min(1.5 + 0.22 * len(recordings), 20)), layout="constrained")
    axes, rows = figure.subplots(), np.arange(len(recordings))
    extents = [recording.extent for recording in recordings]
    axes.hlines(rows, 0, [(end - start) / SECOND for start, end, _ in extents], color="0.85")
    for kind, (marker, colour) in _MARKS.items():
        own = [outcome for outcome in outcomes if outcome.kind == kind]
        seconds = [(o.stamp_ns - extents[o.recording].start_ns) / SECOND for o in own]
        axes.plot(seconds, [o.recording for o in own], marker, color=colour, ms=4, label=kind)
    shown = rows[:: 1 + len(rows) // 80]
    axes.set_yticks(shown, [printable(recordings[n].name)[-40:].replace("$", r"\$") for n in shown])
    axes.set(xlabel="seconds", ylim=(len(rows) - 0.5, -0.5))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _signals(model: Model, recordings: Sequence[Recording], outcome: Outcome) -> str:
    frontend = model.frontend
    tick, around = outcome.stamp_ns // frontend.period_ns, round(_AROUND_S * frontend.tick_rate)
    caption = f"<p>{_place(recordings, outcome)}: {outcome.kind}, {text(outcome.name)}.</p>"
    recording = recordings[outcome.recording]
    for run in joined(lay_on_grid(recording, frontend.channels, frontend.tick_rate)):
        if run.first <= tick < run.stop:
            part = run.between(tick - around, tick + around + 1)
            figure = Figure(figsize=(10, 2.2), layout="constrained")
            axes = figure.subplots()
            seconds = (np.arange(part.first, part.stop) - tick) / frontend.tick_rate
            axes.plot(
                seconds, ((part.samples - frontend.norm[0]) / frontend.norm[1])[:, :16], lw=0.8
            )
            axes.axvline(0, color="0.3", linestyle=":")
            axes.set(xlabel="seconds", ylabel="standard deviations")
            return caption + image(figure, "The signals around it")
    return caption  # its sensors were stale


def _place(recordings: Sequence[Recording], outcome: Outcome) -> str:
    recording = recordings[outcome.recording]
    seconds = (outcome.stamp_ns - recording.extent.start_ns) / SECOND
    return f"{text(recording.name)} at {seconds:.2f} s"
