"""Training a model of events: find each event in its label, then learn the hardest background."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.errors import SpikeError
from spike_core.base.settings import EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import SHORTEST_WINDOW, Frontend, stream_window
from spike_core.learning.calibration import fit_sharpness
from spike_core.learning.encoder_training import random_frontend, trained_frontend
from spike_core.learning.event_examples import Occurrence, Scene, guarded
from spike_core.learning.event_memory import Notes, kept_rows
from spike_core.learning.events import EventLearner, event_pooling
from spike_core.learning.features import scaled_afresh
from spike_core.learning.learner import Progress, Track
from spike_core.learning.locating import locate
from spike_core.learning.memory import Memory
from spike_core.learning.readout import Base
from spike_core.learning.ridge import ridge
from spike_core.learning.solver import Solver

_WINDOWS_PER_LABEL = 12
_CONTEXT = 4  # lengths of a label before it, from which its event must stand out
# In lengths of an event. Telling several kinds apart takes their shape, and what came before.
_LONGEST_POOL, _LONGEST_NAMING_POOL, _NAMING_WINDOW = 1.0, 3.0, 0.4
_ORDINARY, _PEAKS = 2000, 1500  # the background's examples
_MOST_EVENTS = 400  # that the readout is fitted to
_BACKGROUND_PER_EVENT = 3  # pieces, on which the encoder is fitted
_PENALTY = 0.5
_STRETCHES = 10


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


def event_frontend(
    settings: EncoderSettings,
    hardware: HardwareSettings,
    channels: Sequence[str],
    tracks: Sequence[Track],
    scenes: Sequence[Scene],
    progress: Progress,
) -> Frontend:
    if _kinds(scenes) > 1 and not settings.window_s:
        window_s = _NAMING_WINDOW * typical_length(scenes) / settings.tick_rate
        settings = replace(settings, window_s=window_s)
    return trained_frontend(settings, hardware, channels, _as_states(tracks, scenes), progress)


def _kinds(scenes: Sequence[Scene]) -> int:
    return max(event.label for scene in scenes for event in scene.events)


def _as_states(tracks: Sequence[Track], scenes: Sequence[Scene]) -> list[Track]:
    """For fitting an encoder: the events, and pieces of background that do not drown them."""
    length, events = typical_length(scenes), sum(len(scene.events) for scene in scenes)
    counts = _shared(scenes, max(_BACKGROUND_PER_EVENT * events, 64))
    states = []
    for track, scene, count in zip(tracks, scenes, counts, strict=True):
        calm = replace(scene, events=[], background=guarded(~scene.background, length, 0.25))
        middles = calm.ordinary_ticks(count).tolist()
        size = len(track.samples)
        pieces = [(max(at - length // 2, 0), min(at + length // 2, size), 0) for at in middles]
        if spans := sorted([*scene.events, *pieces]):
            states.append(track._replace(spans=spans))
    return states


def train_events(
    frontend: Frontend,
    settings: NetworkSettings,
    tracks: Sequence[Track],
    scenes: Sequence[Scene],
    progress: Progress,
) -> EventLearner:
    device, length = Device(frontend), typical_length(scenes)
    scenes = [
        replace(scene, blocks=partial(device.blocks, track.samples))
        for track, scene in zip(tracks, _thinned(scenes), strict=True)
    ]
    kinds = _kinds(scenes)
    longest = length * (_LONGEST_POOL if kinds == 1 else _LONGEST_NAMING_POOL)
    learner = EventLearner.blank(frontend, settings, event_pooling(frontend, longest))
    pooling = learner.network.pooling
    parts, notes = [], Notes.blank(0)
    for scene, count in zip(scenes, _shared(scenes, _ORDINARY), strict=True):
        examples, own_notes = _noted(
            scene, scene.first_examples(pooling, count, kinds), len(notes.peaks)
        )
        parts.append(examples)
        notes = notes.joined(own_notes)
        progress("Encoding", len(parts), len(scenes))
    network = _fitted(learner, scenes, parts, notes, 0.0).network

    found = []
    for scene in scenes:
        evidence = scene.evidence(network)
        ticks = scene.peak_ticks(evidence, length)
        found.append((ticks, evidence[ticks]))
        progress("Seeking false alarms", len(found), len(scenes))
    lowest = np.sort(np.concatenate([[-np.inf], *(heights for _, heights in found)]))[-_PEAKS:][0]
    for scene, (ticks, heights) in zip(scenes, found, strict=True):
        ticks = ticks[heights >= lowest]
        parts.append(scene.examples(pooling, ticks, np.zeros(len(ticks), np.int64)))
        notes = notes.joined(Notes.blank(len(ticks))._replace(peaks=scene.calm(length)[ticks]))
    seconds = sum(int(scene.calm(length).sum()) for scene in scenes) / frontend.tick_rate
    return _fitted(learner, scenes, parts, notes, seconds)


def _thinned(scenes: Sequence[Scene]) -> list[Scene]:
    """Each class gets an even share of `_MOST_EVENTS`. The others are not background either."""
    labels = np.array([event.label for scene in scenes for event in scene.events])
    counts = np.bincount(labels)
    steps = 1 + counts * np.count_nonzero(counts) // _MOST_EVENTS
    seen = np.zeros_like(counts)

    def wanted(event: Occurrence) -> bool:
        seen[event.label] += 1
        return bool((seen[event.label] - 1) % steps[event.label] == 0)

    return [replace(scene, events=list(filter(wanted, scene.events))) for scene in scenes]


def _shared(scenes: Sequence[Scene], total: int) -> list[int]:
    """In proportion to their background."""
    sizes = np.array([scene.background.sum() for scene in scenes])
    return np.ceil(total * sizes / sizes.sum()).astype(int).tolist()  # type: ignore[no-any-return]


def _noted(scene: Scene, examples: Memory, before: int) -> tuple[Memory, Notes]:
    """Each event becomes a lesson, numbered by its first example."""
    lessons, lengths = np.full(len(examples), -1 - before), np.zeros(len(examples), f32)
    for first, stop, _ in scene.events:
        own = slice(*np.searchsorted(examples.places, [first, stop]))
        lessons[own], lengths[own] = -1 - before - own.start, stop - first
    notes = Notes.blank(len(examples))._replace(lengths=lengths)
    return replace(examples, lessons=lessons), notes


def _fitted(
    blank: EventLearner, scenes: Sequence[Scene], parts: list[Memory], notes: Notes, seconds: float
) -> EventLearner:
    examples, pooling = parts[0].joined(*parts[1:]), blank.network.pooling
    window = blank.solver.window
    features, scaling = scaled_afresh(examples, pooling, window)
    fit = ridge(features, examples.targets, _stretches(examples, scenes), [_PENALTY])
    notes = notes.scored(fit.held, examples.labels)
    experience = notes.experience(examples, seconds, taught=False)
    weights = fit.weights * scaling.scale
    base = Base(
        weights, fit.bias - weights @ scaling.mean, fit_sharpness(fit.held, examples.labels)
    )
    rows = kept_rows(examples, notes.evidence)
    empty = Solver.empty(len(pooling.leaks), window, fit.penalty, base)
    solver, solution = empty.afresh(examples.select(rows), pooling)
    return replace(blank.solved(solver, solution, notes.select(rows)), from_training=experience)


def _stretches(examples: Memory, scenes: Sequence[Scene]) -> Array:
    """Whole recordings, but one that holds many of the events is cut between them."""
    most = max(1, sum(len(scene.events) for scene in scenes) // _STRETCHES)
    stretches, count = np.zeros(len(examples), np.int64), 0
    for scene in scenes:
        own = examples.sources == scene.source
        cuts = [event.first for event in scene.events[most::most]] if len(scenes) < 5 else []
        stretches[own] = count + np.searchsorted(cuts, examples.places[own], side="right")
        count += len(cuts) + 1
    return np.unique(stretches, return_inverse=True)[1]
