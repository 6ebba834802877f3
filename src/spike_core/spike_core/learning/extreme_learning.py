"""Taking the extremes from a lesson, or from a training set."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from spike_core.base.arrays import Array
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import Frontend
from spike_core.learning.examples import Window, each_pooled
from spike_core.learning.extremes import Extremes
from spike_core.learning.learner import Track
from spike_core.learning.memory import LEVELS, Memory
from spike_core.learning.raster import Clip
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import Pooling

_CORRECTION_S = 10.0
_LARGEST_SHARE = 1 / 8  # of a class's data that is held out at a time
_PER_WINDOW = 8  # looks at the rates of a lone class
_LOOKS_AT_A_TIME = 512


def may_correct(clip: Clip, frontend: Frontend, goes_on: bool) -> bool:
    """A brief lesson that holds a false alarm was given for it, and is no fair sample."""
    return not goes_on and clip.stop - clip.first <= _CORRECTION_S * frontend.tick_rate


def after_clip(
    extremes: Extremes | None,
    network: PooledNetwork,
    frontend: Frontend,
    clip: Clip,
    examples: Memory,
    windows: Sequence[Window],
) -> Extremes | None:
    """A repeat would vouch for its original, and a correction was picked for being an outlier."""
    if extremes is None or clip.segment:
        return None
    settled = examples.select(np.array([window.stop >= frontend.window for window in windows]))
    ticks, lesson = clip.stop - clip.first, int(examples.lessons[0])
    corrects = (
        network.ranges.known
        and may_correct(clip, frontend, goes_on=lesson == extremes.lesson)
        and any(network.excess(rates, clip.stop - clip.start).max() > 1 for rates in settled.rates)
    )
    if extremes.seconds and (corrects or examples.sources[0] != lesson):
        return replace(extremes.stretched(settled.levels), lesson=lesson, examples=0)
    return extremes.taught(settled.levels, lesson, ticks / frontend.tick_rate)


def training_extremes(
    pooling: Pooling,
    frontend: Frontend,
    tracks: Sequence[Track],
    examples: Memory,
    windows: Sequence[Window],
) -> list[Extremes | None]:
    """Whole recordings are the stretches that are held out."""
    if tracks[0].segment:
        return [None] * examples.classes
    if examples.classes == 1:
        return [_closely(pooling, frontend, tracks)]
    settled = np.array([window.stop >= frontend.window for window in windows])
    spans = np.array([span for track in tracks for span in track.spans])
    ticks = np.bincount(spans[:, 2], spans[:, 1] - spans[:, 0])
    classes: list[Extremes | None] = []
    for label in range(examples.classes):
        own = np.flatnonzero(settled & (examples.labels == label))
        # A recording has the same number in every class, so that it is held out whole.
        stretches = _stretches(-1 - examples.sources[own])
        empty, seconds = Extremes.empty(len(pooling.leaks)), ticks[label] / frontend.tick_rate
        classes.append(empty.widened(examples.levels[own], stretches, float(seconds)))
    return classes


def _closely(pooling: Pooling, frontend: Frontend, tracks: Sequence[Track]) -> Extremes:
    """An alarm rests on the ranges alone, so no moment may fall between two examples."""
    step = max(1, frontend.window // _PER_WINDOW)
    ends = [
        [
            end
            for first, stop, _ in track.spans
            for end in range(max(first, frontend.window), stop, step)
        ]
        for track in tracks
    ]
    stretches = _stretches(np.repeat([track.recording for track in tracks], [*map(len, ends)]))
    extremes, device = Extremes.empty(len(pooling.leaks)), Device(frontend)
    for track, own in zip(tracks, ends, strict=True):
        looks = each_pooled(pooling, device.blocks(track.samples), own, False)
        while roots := list(islice(looks, _LOOKS_AT_A_TIME)):
            numbers, stretches = np.split(stretches, [len(roots)])
            levels = np.rint(LEVELS * np.array(roots)).astype(np.uint8)
            extremes = extremes.widened(levels, numbers, len(roots) * step / frontend.tick_rate)
    return extremes


def _stretches(recordings: Array) -> Array:
    """For each example, from its recording's rising number. Only a lesson's are positive."""
    sizes = np.bincount(recordings)[recordings]
    parts = np.ceil(sizes / (_LARGEST_SHARE * len(recordings))).astype(int)
    places = np.arange(len(recordings)) - np.searchsorted(recordings, recordings)
    return np.asarray(-1 - round(1 / _LARGEST_SHARE) * recordings - places * parts // sizes)
