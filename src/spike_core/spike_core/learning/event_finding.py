"""From labels to scenes: where each event is, and which ticks are surely background."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.settings import EncoderSettings
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import SHORTEST_WINDOW, Frontend, stream_window
from spike_core.learning.encoder_training import random_frontend
from spike_core.learning.event_examples import Occurrence, Scene, evidence_in, guarded
from spike_core.learning.learner import Progress, Track
from spike_core.learning.locating import known_events, locate, recognised
from spike_core.learning.raster import Clip
from spike_core.network.pooled import PooledNetwork

_WINDOWS_PER_LABEL = 12
_CONTEXT = 4  # lengths of a label before it, from which its event must stand out


class _Find(NamedTuple):
    label: Occurrence
    event: Occurrence | None  # if one stands out
    fills: bool  # as far as can be told


def scouting_frontend(
    settings: EncoderSettings, channels: Sequence[str], tracks: Sequence[Track]
) -> Frontend:
    """Random neurons to find the events with. Their window is short, or they would ring on."""
    length = np.median([stop - first for track in tracks for first, stop, _ in track.spans])
    window = int(np.clip(length / _WINDOWS_PER_LABEL, SHORTEST_WINDOW, stream_window(settings)))
    around = [
        track._replace(spans=[(max(0, 2 * a - b), b, label) for a, b, label in track.spans])
        for track in tracks
    ]
    return random_frontend(settings, channels, around, window)


def located(tracks: Sequence[Track], frontend: Frontend, progress: Progress) -> list[Scene]:
    """The tracks' spans are the labels of events."""
    device, finds = Device(frontend), []
    for track in tracks:
        finds.append(list(_finds(track, device)))
        progress("Finding the events", len(finds), len(tracks))
    every = [find for own in finds for find in own]
    labels = np.array([find.label.label for find in every])
    exact = np.bincount(labels, [find.fills for find in every]) > np.bincount(labels) / 2
    scenes: list[Scene] = []
    for track, own in zip(tracks, finds, strict=True):
        # Where a rough label's event is not found, it is neither an example nor background.
        own = [find._replace(event=find.label) if exact[find.label.label] else find for find in own]
        background = _outside([find.event or find.label for find in own], len(track.samples))
        events = [find.event for find in own if find.event]
        blocks = partial(device.blocks, track.samples)
        scenes.append(Scene(blocks, events, background, -1 - len(scenes)))
    length = typical_length(scenes)
    scenes = [replace(scene, background=guarded(~scene.background, length)) for scene in scenes]
    if sum(scene.background.sum() for scene in scenes) < 4 * length:
        raise SpikeError("the events leave no background: record some time between them too")
    if sum(len(scene.events) for scene in scenes) < 2:
        raise SpikeError("one event is too few to check the model on: label about ten")
    return scenes


def _finds(track: Track, device: Device) -> Iterator[_Find]:
    unlabelled, window = _outside(track.spans, len(track.samples)), device.frontend.window
    for first, stop, label in track.spans:
        start = max(0, first - _CONTEXT * (stop - first) - window)
        blocks = partial(device.blocks, track.samples[start:stop])
        found = locate(blocks, unlabelled[start:stop], first - start, window)
        event = Occurrence(start + found.first, start + found.stop, label) if found.clear else None
        yield _Find(Occurrence(first, stop, label), event, found.fills or not found.clear)


def _outside(spans: Sequence[tuple[int, int, int]], ticks: int) -> Array:
    outside = np.ones(ticks, bool)
    for first, stop, _ in spans:
        outside[first:stop] = False
    return outside


def typical_length(scenes: Sequence[Scene]) -> int:
    lengths = [stop - first for scene in scenes for first, stop, _ in scene.events]
    return max(round(np.median(lengths)), SHORTEST_WINDOW)


def lesson_scene(
    clips: Sequence[Clip], label: int, lesson: int, frontend: Frontend, network: PooledNetwork
) -> tuple[Scene, str]:
    """Also says where the event is. The time before the label is background too.

    Among other events, one does not stand out. But then the network may know it already.
    """
    for clip in sorted(clips, key=lambda clip: clip.first - clip.stop):
        blocks = partial(clip.raster.blocks, clip.start, clip.stop)
        first, stop = clip.first - clip.start, clip.stop - clip.start
        found = locate(blocks, np.arange(stop) < first, first, frontend.window)
        evidence = evidence_in(blocks, network) if network.shape[1] > 1 else np.zeros(stop)
        found = found if found.clear else recognised(evidence, first)
        if found.clear:
            break
    else:
        raise SpikeError("nothing in it stands out from the time before it")
    doubtful = found.doubtful | known_events(evidence)
    doubtful[first:] |= found.fills
    event = Occurrence(found.first, found.stop, label)
    place = f"the event began {(stop - found.first) / frontend.tick_rate:.2f} s before its end"
    return Scene(blocks, [event], guarded(doubtful, found.stop - found.first), lesson), place
