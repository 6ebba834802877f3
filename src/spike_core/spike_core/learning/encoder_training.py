"""Fitting resonators to a task: choose them from a bank, then learn them by SOLSA."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.settings import EncoderSettings, HardwareSettings
from spike_core.encoders.encoder import Calibration
from spike_core.encoders.frontend import Frontend, calibrate, standardised, stream_window
from spike_core.encoders.resonator import Resonators
from spike_core.encoders.resonator_levels import charged, random_resonators
from spike_core.encoders.resonator_watch import watching_resonators
from spike_core.learning.encoder_learning import BATCH, EncoderTrainer
from spike_core.learning.exercises import Exercises, piece_length
from spike_core.learning.learner import Progress, Track
from spike_core.learning.selection import select
from spike_core.learning.window import fitted_window

_BANK, _TRIAL_NEURONS = 2048, 512
# The other neurons stay random, for classes that are taught later.
_FITTED_SHARE, _MOST_FITTED = 7 / 8, 384
_SELECTION_EXERCISES, _SELECTION_TICKS = 768, 300_000
_EPOCHS = 4
_WATCHED_WINDOWS = 10  # in a piece of normal data
_FEWEST_TICKS, _MOST_TICKS = 100_000, 1_500_000  # that SOLSA runs through
_MOST_UPDATES, _MOST_EPOCHS = 1000, 10


def trained_frontend(
    settings: EncoderSettings,
    hardware: HardwareSettings,
    channels: Sequence[str],
    tracks: Sequence[Track],
    progress: Progress,
) -> Frontend:
    window, segments = fitted_window(settings, tracks), tracks[0].segment
    frontend = calibrate(
        settings, hardware, channels, _patterns(tracks, window), window, segments=segments
    )
    return _fitted(frontend, tracks, progress) if _is_fitted(settings) else frontend


def random_frontend(
    settings: EncoderSettings,
    channels: Sequence[str],
    tracks: Sequence[Track],
    window: int,
    neurons: int = _TRIAL_NEURONS,
) -> Frontend:
    """For a first look at the tracks."""
    settings = replace(settings, encoder="resonator", fit="random", neurons=neurons, density=0.0)
    patterns, segments = _patterns(tracks, window), tracks[0].segment
    return calibrate(settings, HardwareSettings(), channels, patterns, window, segments=segments)


def watching_frontend(
    settings: EncoderSettings,
    hardware: HardwareSettings,
    channels: Sequence[str],
    tracks: Sequence[Track],
) -> Frontend:
    """For data that is all normal."""
    window = stream_window(settings)
    frontend = calibrate(settings, hardware, channels, _patterns(tracks, window), window)
    if not _is_fitted(settings):
        return frontend
    rng, length = np.random.default_rng([settings.seed, 3]), _WATCHED_WINDOWS * window
    pieces = (
        track.samples[at : at + length]
        for track in tracks
        for at in range(0, len(track.samples), length)
    )
    calibration = Calibration([standardised(x, frontend.norm) for x in pieces], window, False)
    encoder = watching_resonators(frontend.encoder.shape[1], calibration, rng)
    return frontend.with_encoder(charged(encoder, settings.density, calibration, rng))


def unfitted(frontend: Frontend, tracks: Sequence[Track]) -> Frontend:
    """Itself if no label has shaped it. Otherwise a random one."""
    if not _is_fitted(frontend.settings):
        return frontend
    random = random_frontend(frontend.settings, frontend.channels, tracks, frontend.window)
    return replace(random, hardware=frontend.hardware)


def _is_fitted(settings: EncoderSettings) -> bool:
    return settings.encoder == "resonator" and settings.fit != "random"


def _patterns(tracks: Sequence[Track], window: int) -> list[Array]:
    patterns = []
    for samples, spans, segment, *_ in tracks:
        for first, stop, _ in spans:
            step = stop - first if segment else piece_length(window)
            patterns += [samples[at : min(at + step, stop)] for at in range(first, stop, step)]
    return patterns


def _fitted(frontend: Frontend, tracks: Sequence[Track], progress: Progress) -> Frontend:
    """`frontend` has random resonators. The first of them give way to fitted ones."""
    general, settings = frontend.encoder, frontend.settings
    assert isinstance(general, Resonators)
    rng = np.random.default_rng([settings.seed, 3])
    exercises = Exercises.of(tracks, frontend, rng)
    if len(np.unique(exercises.labels)) < 2:
        return frontend
    neurons = general.shape[1]
    count = min(math.ceil(_FITTED_SHARE * neurons), _MOST_FITTED)
    calibration = Calibration(exercises.ticks, frontend.window, False, exercises.segments)

    progress("Choosing neurons", 0, 1)
    bank = random_resonators(_BANK, calibration, rng)
    few = max(8 * BATCH, int(_SELECTION_TICKS / exercises.mean_length))
    sample = exercises.first(min(few, _SELECTION_EXERCISES))
    roots = np.sqrt(sample.rates(bank))
    chosen = select(roots, sample.targets, count, rng)
    encoder = bank.only(chosen)
    progress("Choosing neurons", 1, 1)

    if settings.fit == "learned":
        trainer = EncoderTrainer(encoder, exercises, roots[:, :, chosen], rng)
        batches = _batches(exercises, rng)
        for done, batch in enumerate(batches):
            trainer.learn(batch, pace=1 - done / len(batches))
            progress("Learning the encoder", done + 1, len(batches))
        encoder = trainer.encoder
    encoder = encoder.joined(general.only(np.arange(count, neurons)))
    return frontend.with_encoder(charged(encoder, settings.density, calibration, rng))


def _batches(exercises: Exercises, rng: np.random.Generator) -> Array:
    length = exercises.mean_length
    ticks = np.clip(_EPOCHS * len(exercises) * length, _FEWEST_TICKS, _MOST_TICKS)
    seen = min(ticks / length, _MOST_EPOCHS * len(exercises), _MOST_UPDATES * BATCH)
    updates = max(1, int(seen / BATCH))
    epochs = 1 + updates * BATCH // len(exercises)
    order = np.concatenate([rng.permutation(len(exercises)) for _ in range(epochs)])
    return order[: updates * BATCH].reshape(updates, BATCH)
