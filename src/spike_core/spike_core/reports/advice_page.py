"""The advice on a training set as one self-contained HTML page."""

from collections.abc import Mapping
from typing import Any

from spike_core.reports import markup
from spike_core.reports.plots import curve_plot

_SECTIONS = {
    "probably_mislabelled": ("Probably mislabelled", "The likeliest mistake comes first."),
    "per_class": ("Classes", "The share of each class that is found in held-out recordings."),
    "per_channel": (
        "Channels",
        "The change in accuracy without a channel, and with it alone.",
    ),
    "per_window": ("Windows", "The change in accuracy with another window."),
    "per_recording": ("Recordings", "Each is scored by a fit that has not seen it."),
}


def render_advice(title: str, figures: Mapping[str, Any]) -> str:
    curve = {point["share"]: point["accuracy"] for point in figures["learning_curve"]}
    parts = [markup.remarks(figures["remarks"]), "<h2>Learning curve</h2>"]
    parts.append(markup.image(curve_plot(curve), "Accuracy by the share of the recordings"))
    for key, (heading, explanation) in _SECTIONS.items():
        if figures[key]:
            parts += [f"<h2>{heading}</h2><p>{explanation}</p>", markup.record_table(figures[key])]
    return markup.page(title, parts)
