"""Fitting a profile to a training set, with its limits taken from held-out recordings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.checks.causes import common_causes
from spike_core.checks.features import Feature, Readings, feature_count, features
from spike_core.checks.merits import LEAST_MERIT, merit_step
from spike_core.checks.profile import Profile
from spike_core.recordings.vectors import vectors_in

_SHORTEST_PIECE = 64  # ticks of a stream
_FEWEST_PIECES, _MOST_PIECES, _MOST_TYPICAL = 8, 6000, 256
_MOST_NUMBERS = 32_768  # in the typical pieces, which travel with the encoder
_FOLDS, _ROUNDS = 4, 2
_USUAL = 0.9  # the quantile of held-out pieces that sets a tolerance, and the limit
_RARE = 0.99
_MARGIN = 1.4
_CAUTION = 0.5  # the limit grows by this if no class has a second recording
# By `Feature`, and then for a correlation. One day's data does not show how days differ.
_LEAST_TOLERANCES = np.array([0.15, 0.2, 0.12, 0.1, 0.15])
_DRIFT = 0.01  # of a vector's length, which its level may always move by


class Piece(NamedTuple):
    samples: Array
    label: int  # -1 if it has none
    recording: int


def piece_ticks(window: int, tick_rate: float, segments: bool) -> int:
    """A stream's last a second or more, so that a bump spoils no more than one or two."""
    return 4 * window if segments else max(window, _SHORTEST_PIECE, round(tick_rate))


def fit_profile(
    pieces: Sequence[Piece], channels: Sequence[str], norm: Array, ticks: int, segments: bool
) -> Profile | None:
    """None if there are too few pieces to tell what is usual."""
    if len(pieces) < _FEWEST_PIECES:
        return None
    pieces = pieces[:: 1 + len(pieces) // _MOST_PIECES]
    scales, plain = norm[1].copy(), Readings.of([np.eye(len(channels))])
    values = np.vstack([features(piece.samples, scales, plain) for piece in pieces])
    (folds, alone), least = _folds(pieces), _least_tolerances(channels, norm)
    rng = np.random.default_rng(0)

    def profile_of(rows: Array, tolerances: Array, limit: float = 1.0) -> Profile:
        typical = _spread_over(rows / tolerances, rng).astype(f32)
        return Profile(ticks, segments, scales, typical, tolerances, limit, LEAST_MERIT, True)

    # Which piece is nearest depends on the tolerances, and those on the nearest pieces.
    tolerances, strays = 2.5 * least, np.empty_like(values)
    rests: dict[int, Profile] = {}
    for done in range(_ROUNDS):
        if done:
            tolerances = np.maximum(np.quantile(np.abs(strays), _USUAL, axis=0), least)
        for fold in np.unique(folds):
            held = folds == fold
            rest = rests[fold] = profile_of(values[held if held.all() else ~held], tolerances)
            strays[held] = values[held] - rest.nearest(values[held])
    distances = np.linalg.norm(strays / tolerances, axis=1)
    # A stream must stray for several pieces, but one segment is judged alone.
    usual = np.quantile(distances, _RARE if segments else _USUAL)
    limit = max(_MARGIN * usual, np.sqrt(len(least))) * (1 + _CAUTION * alone)
    merit = _slant_merit(pieces, [rests[fold] for fold in folds], tuple(channels))
    return replace(profile_of(values, tolerances, float(limit)), slant_merit=merit)


def _slant_merit(
    pieces: Sequence[Piece], unseeing: Sequence[Profile], channels: tuple[str, ...]
) -> float:
    """What sound recordings seldom reach. Each piece comes with a profile that has not seen it."""
    readings, causes = common_causes(channels, turns=True)
    slants = np.array([cause.slant for cause in causes], bool)
    merits, highest, recording = np.zeros(len(causes)), [], None
    for piece, profile in zip(pieces, unseeing, strict=True):
        if piece.recording != recording:
            merits[:], recording = 0, piece.recording
        distances = profile.distances(features(piece.samples, profile.scales, readings))
        merit_step(merits, np.log(distances))
        highest.append(merits[slants].max(initial=LEAST_MERIT))
    return float(np.quantile(highest, _RARE))


def _folds(pieces: Sequence[Piece]) -> tuple[Array, float]:
    """Whole recordings, but parts for a class that has only one; and the share of such pieces."""
    labels = np.array([piece.label for piece in pieces])
    recordings = np.array([piece.recording for piece in pieces])
    folds = np.unique(recordings, return_inverse=True)[1] % _FOLDS
    alone = 0
    for own in (labels == label for label in np.unique(labels)):
        if len(np.unique(folds[own])) == 1:
            folds[own] = np.arange(own.sum()) * _FOLDS // own.sum()
            alone += own.sum()
    return folds, alone / len(pieces)


def _least_tolerances(channels: Sequence[str], norm: Array) -> Array:
    width = len(channels)
    counts = [width] * len(Feature) + [feature_count(width) - len(Feature) * width]
    least, lengths = _LEAST_TOLERANCES.repeat(counts), np.abs(norm[0])
    for places in vectors_in(channels).values():
        lengths[places] = np.linalg.norm(norm[0, places])
    least[:width] = np.maximum(least[:width], _DRIFT * lengths / norm[1])
    return least


def _spread_over(rows: Array, rng: np.random.Generator) -> Array:
    """Some of the rows. The further one is from those taken, the likelier it is taken next."""
    taken, squares = [0], np.square(rows - rows[0]).sum(axis=1)
    lengths = np.square(rows).sum(axis=1)
    while len(taken) < min(_MOST_TYPICAL, _MOST_NUMBERS // rows.shape[1]) and squares.any():
        taken.append(new := rng.choice(len(rows), p=squares / squares.sum()))
        squares = np.clip(lengths - 2 * rows @ rows[new] + lengths[new], 0, squares)
        squares[new] = 0
    return rows[taken]
