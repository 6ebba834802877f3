"""Training for events: an encoder, and then a readout that knows the hardest background."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.settings import EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import Frontend
from spike_core.learning.calibration import fit_sharpness
from spike_core.learning.encoder_training import trained_frontend
from spike_core.learning.event_examples import Occurrence, Scene, guarded
from spike_core.learning.event_finding import typical_length
from spike_core.learning.event_memory import Notes, kept_rows
from spike_core.learning.events import EventLearner, event_pooling
from spike_core.learning.features import scaled_afresh
from spike_core.learning.learner import Progress, Track
from spike_core.learning.memory import Memory
from spike_core.learning.readout import Base
from spike_core.learning.ridge import ridge
from spike_core.learning.solver import Solver

# In lengths of an event. Telling several kinds apart takes their shape, and what came before.
_LONGEST_POOL, _LONGEST_NAMING_POOL, _NAMING_WINDOW = 0.3, 3.0, 0.4
_ORDINARY, _PEAKS = 2000, 1500  # the background's examples
_MOST_EVENTS = 400  # that the readout is fitted to
_BACKGROUND_PER_EVENT = 3  # pieces, on which the encoder is fitted
_PENALTY, _NAMING_PENALTY = 4.0, 0.5
_STRETCHES = 10  # that are held out in turn, if there are few recordings
_PIECE_GUARD = 0.25  # lengths of an event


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
        calm = replace(
            scene, events=[], background=guarded(~scene.background, length, _PIECE_GUARD)
        )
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
    return [math.ceil(total * size / sizes.sum()) for size in sizes]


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
    penalty = _PENALTY if examples.classes == 2 else _NAMING_PENALTY
    fit = ridge(features, examples.targets, _stretches(examples, scenes), [penalty])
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
    events = sum(len(scene.events) for scene in scenes)
    most = max(1, events // _STRETCHES)
    stretches, count = np.zeros(len(examples), np.int64), 0
    for scene in scenes:
        own = examples.sources == scene.source
        cuts = (
            [event.first for event in scene.events[most::most]]
            if 3 * len(scene.events) > events
            else []
        )
        stretches[own] = count + np.searchsorted(cuts, examples.places[own], side="right")
        count += len(cuts) + 1
    return np.unique(stretches, return_inverse=True)[1]
