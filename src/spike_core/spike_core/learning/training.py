"""Training a model from labelled recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import ALL_GROUPS
from spike_core.base.schema import refuse_unknown
from spike_core.base.settings import EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.encoder_training import trained_frontend
from spike_core.learning.learner import Progress, Track, quiet
from spike_core.learning.model import Model, learner_type
from spike_core.learning.names import check_training_names
from spike_core.recordings.recording import Recording
from spike_core.sampling.grid import lay_on_grid, sensor_rate
from spike_core.sampling.ticks import Ticks, joined


def train(
    recordings: Sequence[Recording],
    values: Mapping[str, Any],
    progress: Progress = quiet,
    encoder: Model | Frontend | None = None,
) -> Model:
    """`values` overrides the defaults of the encoder's, hardware's and network's settings.

    With `encoder`, the model is another classifier for that one, which stays exactly as it is.
    """
    refuse_unknown(values, *ALL_GROUPS)
    network = NetworkSettings().updated(values)
    classes = tuple(sorted({i.label for recording in recordings for i in recording.intervals}))
    if not classes:
        raise SpikeError("the data has no labels")
    check_training_names(classes)

    if encoder is None:
        settings = EncoderSettings().updated(values)
        settings = replace(settings, tick_rate=settings.tick_rate or sensor_rate(recordings))
        channels = recordings[0].channels
        tracks = _all_tracks(recordings, channels, settings.tick_rate, classes, progress)
        frontend = trained_frontend(
            settings, HardwareSettings().updated(values), channels, tracks, progress
        )
        kind = learner_type(frontend, network)
        learner, frontend = kind.trained(frontend, network, tracks, len(classes), progress)
    else:
        frontend = encoder.frontend if isinstance(encoder, Model) else encoder
        _refuse_conflicts(frontend, values)
        tracks = _all_tracks(recordings, frontend.channels, frontend.tick_rate, classes, progress)
        kind = learner_type(frontend, network)
        learner, _ = kind.trained(frontend.fixed(), network, tracks, len(classes), progress)
    segments = tracks[0].segment
    return Model(frontend, network, classes, learner, segments, shares_encoder=encoder is not None)


def _refuse_conflicts(frontend: Frontend, values: Mapping[str, Any]) -> None:
    own = asdict(frontend.settings) | asdict(frontend.hardware)
    own["neurons"] = own["neurons"] or frontend.encoder.shape[1]
    own["window_s"] = own["window_s"] or frontend.window / frontend.tick_rate
    wanted = asdict(EncoderSettings().updated(values)) | asdict(HardwareSettings().updated(values))
    for name in own:
        left_open = name in ("tick_rate", "neurons", "window_s") and wanted[name] == 0
        if name in values and wanted[name] != own[name] and not left_open:
            raise SpikeError(
                f"{name} cannot be {wanted[name]}: the encoder is another model's, "
                f"and has {name}={own[name]}"
            )


def _all_tracks(
    recordings: Sequence[Recording],
    channels: Sequence[str],
    tick_rate: float,
    classes: Sequence[str],
    progress: Progress,
) -> list[Track]:
    segments = any(recording.segments for recording in recordings)
    tracks: list[Track] = []
    for done, recording in enumerate(recordings):
        runs = joined(lay_on_grid(recording, channels, tick_rate))
        own = (track for run in runs for track in _tracks(run, recording, classes, segments))
        tracks += (track._replace(recording=done) for track in own)
        progress("Sampling", done + 1, len(recordings))
    seen = {label for track in tracks for _, _, label in track.spans}
    if missing := [name for index, name in enumerate(classes) if index not in seen]:
        raise SpikeError(f"no sample lies inside an interval labelled {missing[0]!r}")
    return tracks


def _tracks(
    run: Ticks, recording: Recording, classes: Sequence[str], segments: bool
) -> Iterator[Track]:
    if not segments:
        if spans := run.spans(recording.intervals):
            yield Track(run.samples, [(a, b, classes.index(name)) for a, b, name in spans], False)
        return
    for first, stop, name in run.spans(recording.labelled_segments()):
        yield Track(run.samples[first:stop], [(0, stop - first, classes.index(name))], True)
