"""Fitting the window, and so the resonators' periods and the pools, to the labels."""

from collections.abc import Sequence

import numpy as np

from spike_core.base.settings import EncoderSettings
from spike_core.encoders.frontend import SHORTEST_WINDOW, stream_window
from spike_core.learning.learner import Track

# The label is wrong for about a window after each change, which must be a small part of a span.
_WINDOWS_PER_SPAN = 6


def fitted_window(settings: EncoderSettings, tracks: Sequence[Track]) -> int:
    """In ticks: the mean segment, or `window_s`, or what suits the briefest class."""
    if tracks[0].segment:
        return round(sum(len(track.samples) for track in tracks) / len(tracks))
    if settings.window_s:
        return stream_window(settings)
    lengths: dict[int, list[int]] = {}
    for first, stop, label in (span for track in tracks for span in track.spans):
        lengths.setdefault(label, []).append(stop - first)
    briefest = min(np.median(own) for own in lengths.values())
    return min(max(round(briefest / _WINDOWS_PER_SPAN), SHORTEST_WINDOW), stream_window(settings))
