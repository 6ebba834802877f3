"""The pictures of the reports."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from spike_core.base.arrays import Array
from spike_core.base.errors import printable
from spike_core.reports.evaluation import Evaluation

_SHOWN_NEURONS, _SHOWN_CHANNELS = 64, 8
_COLUMNS = 2000
_MOST_NAMES, _LONGEST_NAME = 70, 32  # recordings on the timeline, and characters in a name
_NONE = 0.87, 0.87, 0.87

# A name in a script that the font lacks is drawn as boxes, and the tables have it in full.
warnings.filterwarnings("ignore", "Glyph .* missing from")


def class_colours(count: int) -> Array:
    """RGB for each class, and last the grey of none, so that index -1 finds it."""
    palette = colormaps["tab10" if count <= 10 else "tab20"]
    return np.array([*(palette(k % palette.N)[:3] for k in range(count)), _NONE])


def timeline_plot(evaluation: Evaluation) -> Figure:
    rows = evaluation.rows[:: 1 + len(evaluation.rows) // _COLUMNS]
    unit = 1 if evaluation.segments else evaluation.period_ns / 1e9
    length, colours = len(evaluation.rows) * unit, class_colours(len(evaluation.classes))
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    bands, line = figure.subplots(2, sharex=True)
    image = colours[np.array([rows["truth"], rows["shown"]])]
    bands.imshow(image, aspect="auto", interpolation="nearest", extent=(0, length, 2, 0))
    bands.set_yticks([0.5, 1.5], ["truth", "label"])
    places = (np.arange(len(rows)) + 0.5) * length / len(rows)
    line.plot(places, rows["confidence"], color="0.2", linewidth=0.8, drawstyle="steps-mid")
    line.set(
        ylim=(0, 1.05), ylabel="confidence", xlabel="segment" if evaluation.segments else "seconds"
    )

    files = np.array(evaluation.files)[evaluation.rows["recording"]]
    starts = np.flatnonzero(np.append(True, files[1:] != files[:-1]))
    middles = (starts + np.append(starts[1:], len(files))) / 2 * unit
    named: dict[float, str] = {}
    for middle, name in zip(middles, files[starts], strict=True):
        if middle - max(named, default=-length) > length / _MOST_NAMES:  # or they would overlap
            named[middle] = _drawn(name)
    top = bands.secondary_xaxis("top")
    top.set_xticks(list(named), list(named.values()), rotation=90 * (len(named) > 4), size=7)
    if len(starts) <= _MOST_NAMES:
        bands.vlines(starts[1:] * unit, 0, 2, color="white", linewidth=1)
    return figure


def signal_plot(
    channels: Sequence[str],
    samples: Array,
    spikes: Array,
    seconds: Array,
    wrong_s: tuple[float, float],
) -> Figure:
    """Standardised samples[tick, channel] above the first neurons' spikes.

    `seconds` has each tick's start, and the last one's end. The wrong stretch is shaded.
    """
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    signals, raster = figure.subplots(2, sharex=True, gridspec_kw={"height_ratios": [2, 1]})
    shown = samples[:, :_SHOWN_CHANNELS]
    places = -np.arange(shown.shape[1]) * max(2.5 * np.quantile(np.abs(shown), 0.98), 0.1)
    signals.plot(seconds[:-1], shown + places, linewidth=0.6)
    signals.set_yticks(places, [_drawn(name) for name in channels[:_SHOWN_CHANNELS]], size=8)
    signals.axvspan(*wrong_s, color="tab:red", alpha=0.08)
    fired, extent = spikes[:, :_SHOWN_NEURONS].T, (seconds[0], seconds[-1])
    raster.imshow(fired, aspect="auto", cmap="gray_r", extent=(*extent, len(fired), 0))
    raster.set(ylabel="neuron", xlabel="seconds", xlim=extent)
    return figure


def curve_plot(curve: Mapping[float, float]) -> Figure:
    figure = Figure(figsize=(6, 2.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(100 * np.array(list(curve)), 100 * np.array(list(curve.values())), marker="o")
    axes.set(xlim=(0, 105), xlabel="recordings trained on (%)", ylabel="accuracy (%)")
    return figure


def _drawn(name: str) -> str:
    """Users' text, which Matplotlib must not take for a formula."""
    return printable(name)[-_LONGEST_NAME:].replace("$", r"\$")
