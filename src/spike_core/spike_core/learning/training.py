"""Training a model from labelled recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import ALL_GROUPS
from spike_core.base.schema import refuse_unknown
from spike_core.base.settings import EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.encoders.frontend import calibrate, stream_window
from spike_core.learning.learner import Progress, Track, quiet
from spike_core.learning.model import Model, learner_type
from spike_core.learning.names import check_training_names
from spike_core.recordings.recording import Recording
from spike_core.sampling.grid import lay_on_grid, sensor_rate
from spike_core.sampling.ticks import Ticks, joined


def train(
    recordings: Sequence[Recording], values: Mapping[str, Any], progress: Progress = quiet
) -> Model:
    """`values` overrides the defaults of the encoder's, hardware's and network's settings."""
    refuse_unknown(values, *ALL_GROUPS)
    settings, network = EncoderSettings().updated(values), NetworkSettings().updated(values)
    classes = tuple(sorted({i.label for recording in recordings for i in recording.intervals}))
    if not classes:
        raise SpikeError("the data has no labels")
    check_training_names(classes)
    channels = recordings[0].channels
    settings = replace(settings, tick_rate=settings.tick_rate or sensor_rate(recordings))
    segments = any(recording.segments for recording in recordings)
    tracks: list[Track] = []
    for done, recording in enumerate(recordings):
        runs = joined(lay_on_grid(recording, channels, settings.tick_rate))
        tracks += (track for run in runs for track in _tracks(run, recording, classes, segments))
        progress("Sampling", done + 1, len(recordings))
    seen = {label for track in tracks for _, _, label in track.spans}
    if missing := [name for index, name in enumerate(classes) if index not in seen]:
        raise SpikeError(f"no sample lies inside an interval labelled {missing[0]!r}")

    window = stream_window(settings)
    if segments:
        window = round(sum(len(track.samples) for track in tracks) / len(tracks))
    hardware = HardwareSettings().updated(values)
    frontend = calibrate(settings, hardware, channels, list(_patterns(tracks, window)), window)
    learner, frontend = learner_type(frontend, network).trained(
        frontend, network, tracks, len(classes), progress
    )
    return Model(frontend, network, classes, learner, segments)


def _tracks(
    run: Ticks, recording: Recording, classes: Sequence[str], segments: bool
) -> Iterator[Track]:
    if not segments:
        if spans := run.spans(recording.intervals):
            yield Track(run.samples, [(a, b, classes.index(name)) for a, b, name in spans], False)
        return
    for first, stop, name in run.spans(recording.labelled_segments()):
        yield Track(run.samples[first:stop], [(0, stop - first, classes.index(name))], True)


def _patterns(tracks: Sequence[Track], window: int) -> Iterator[Array]:
    for samples, spans, segment in tracks:
        for first, stop, _ in spans:
            step = stop - first if segment else 2 * window
            yield from (
                samples[start : min(start + step, stop)] for start in range(first, stop, step)
            )
