"""The pictures of the evaluation report."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from spike_core.base.arrays import Array
from spike_core.reports.evaluation import Evaluation

_SHOWN_NEURONS = 64
_COLUMNS = 2000
_NONE = 0.87, 0.87, 0.87


def class_colours(count: int) -> Array:
    """RGB for each class, and last the grey of none, so that index -1 finds it."""
    palette = colormaps["tab10" if count <= 10 else "tab20"]
    return np.array([*(palette(k % palette.N)[:3] for k in range(count)), _NONE])


def timeline_plot(evaluation: Evaluation) -> Figure:
    rows = evaluation.rows[:: 1 + len(evaluation.rows) // _COLUMNS]
    unit = 1 if evaluation.segments else evaluation.period_ns / 1e9
    length, colours = len(evaluation.rows) * unit, class_colours(len(evaluation.classes))
    figure = Figure(figsize=(10, 2.6), layout="constrained")
    bands, line = figure.subplots(2, sharex=True)
    image = colours[np.array([rows["truth"], rows["shown"]])]
    bands.imshow(image, aspect="auto", interpolation="nearest", extent=(0, length, 2, 0))
    bands.set_yticks([0.5, 1.5], ["truth", "label"])
    places = (np.arange(len(rows)) + 0.5) * length / len(rows)
    line.plot(places, rows["confidence"], color="0.2", linewidth=0.8, drawstyle="steps-mid")
    line.set(
        ylim=(0, 1.05), ylabel="confidence", xlabel="segment" if evaluation.segments else "seconds"
    )
    return figure


def signal_plot(samples: Array, spikes: Array, period_ns: int) -> Figure:
    """Standardised samples[tick, channel] above the first neurons' spikes."""
    seconds = np.arange(len(samples) + 1) * period_ns / 1e9
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    signals, raster = figure.subplots(2, sharex=True)
    signals.plot(seconds[:-1], samples[:, :16], linewidth=0.8)
    signals.set(ylabel="standard deviations")
    shown = spikes[:, :_SHOWN_NEURONS].T
    raster.imshow(
        shown,
        aspect="auto",
        cmap="gray_r",
        interpolation="nearest",
        extent=(0, seconds[-1], len(shown), 0),
    )
    raster.set(ylabel="neuron", xlabel="seconds")
    return figure
