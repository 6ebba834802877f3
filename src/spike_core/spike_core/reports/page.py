"""The evaluation as one self-contained HTML page."""

from collections.abc import Sequence
from html import escape

import numpy as np
from matplotlib.colors import to_hex

from spike_core.base.arrays import Array
from spike_core.encoders.device import Device
from spike_core.learning.model import Model
from spike_core.recordings.recording import Recording
from spike_core.reports.evaluation import Evaluation
from spike_core.reports.markup import HEAD, cells, image, table
from spike_core.reports.plots import class_colours, signal_plot, timeline_plot
from spike_core.reports.text import format_figure
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import joined

_MISTAKES = 4
_LONGEST_PLOT = 4000  # ticks


def render_page(
    title: str, model: Model, recordings: Sequence[Recording], evaluation: Evaluation
) -> str:
    colours = class_colours(len(evaluation.classes))
    names = [
        f'<i style="background:{to_hex(colour)}"></i>{escape(name)}'
        for name, colour in zip(evaluation.classes, colours, strict=False)
    ]
    figures = (
        (name.replace("_", " "), cells([format_figure(name, value)]))
        for name, value in evaluation.summary().items()
    )
    return "\n".join(
        [
            f"{HEAD}<title>{escape(title)}</title><h1>{escape(title)}</h1>",
            table([], figures),
            "<h2>Confusion</h2><p>A row is a true class. A column is the likeliest class.</p>",
            _confusion_table(evaluation.confusion, names),
            "<h2>Classes</h2>",
            _class_table(evaluation.confusion, names),
            "<h2>Timeline</h2><p>Grey is unlabelled, or unknown.</p>",
            image(timeline_plot(evaluation), "The labels against the truth"),
            "<h2>Worst mistakes</h2>",
            *(
                [_mistake(model, recordings, row, names) for row in _worst(evaluation)]
                or ["<p>None.</p>"]
            ),
            "</html>\n",
        ]
    )


def _confusion_table(counts: Array, names: Sequence[str]) -> str:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shaded = '<td style="background:rgba(31,119,180,{:.2f})">{}</td>'.format
    rows = (
        "".join(map(shaded, 0.6 * share, count))
        for share, count in zip(shares, counts, strict=True)
    )
    numbers = [str(number + 1) for number in range(len(names))]  # names are too wide for columns
    titles = [f"{number} {name}" for number, name in zip(numbers, names, strict=True)]
    return table(["", *numbers], zip(titles, rows, strict=True))


def _class_table(counts: Array, names: Sequence[str]) -> str:
    right, true, named = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    shares = np.array([right, right, 2 * right]) / np.maximum([named, true, named + true], 1)
    rows = (
        cells([str(n), *(f"{x:.1%}" for x in own)]) for n, own in zip(true, shares.T, strict=True)
    )
    return table(["", "count", "precision", "recall", "F1"], zip(names, rows, strict=True))


def _worst(evaluation: Evaluation) -> list[np.void]:
    """The surest mistakes, one for each recording and pair of classes."""
    rows = evaluation.scored
    rows = rows[(rows["best"] != rows["truth"]) & (rows["best"] >= 0)]
    rows = rows[np.argsort(-rows["confidence"], kind="stable")]
    firsts = np.unique(rows[["recording", "truth", "best"]], return_index=True)[1]
    return list(rows[np.sort(firsts)[:_MISTAKES]])


def _mistake(
    model: Model, recordings: Sequence[Recording], row: np.void, names: Sequence[str]
) -> str:
    frontend, recording = model.frontend, recordings[row["recording"]]
    tick, period = int(row["stamp_ns"]) // frontend.period_ns, frontend.period_ns
    starts = [
        round(s.start_ns / period) for s in recording.segments if s.start_ns <= row["stamp_ns"]
    ]
    first = max(starts[-1] if starts else tick - 3 * frontend.window, tick - _LONGEST_PLOT)
    seconds = (row["stamp_ns"] - recording.extent.start_ns) / 1e9
    caption = (
        f"<p>{escape(recording.name)} at {seconds:.1f} s: {names[row['truth']]} "
        f"taken for {names[row['best']]}, confidence {row['confidence']:.2f}.</p>"
    )
    for run in joined(lay_on_grid(recording, frontend.channels, frontend.tick_rate)):
        if run.first <= tick < run.stop:
            samples = run.between(first, tick + 1).samples
            standard = (samples - frontend.norm[0]) / frontend.norm[1]
            plot = signal_plot(standard, Device(frontend).raster(samples), period)
            return caption + image(plot, "The signals and their spikes")
    return caption  # its sensors were stale
