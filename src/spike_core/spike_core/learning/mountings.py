"""Training that ignores how a sensor is mounted: each piece of the data is turned at random.

Nothing changes in the running model, so it costs no more, and it can be exported.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing
from spike_core.base.settings import EncoderSettings
from spike_core.learning.learner import Track
from spike_core.recordings.vectors import rotation_about, turning, vectors_in

_PIECE_WINDOWS, _LEAD_IN_WINDOWS = 8, 2
_ENOUGH_PIECES, _MOST_COPIES = 600, 16
_STEADY = 0.7  # the mean of an accelerometer that feels gravity is this share of its size or more


def remounted(
    tracks: Sequence[Track], channels: Sequence[str], settings: EncoderSettings, window: int
) -> list[Track]:
    mounting = settings.mounting
    if mounting == "fixed":
        return list(tracks)
    vectors = vectors_in(channels)
    if not vectors:
        raise SpikeError(f"mounting={mounting} needs an x, a y and a z, not {listing(channels)}")
    rng, up = np.random.default_rng([settings.seed, 5]), _up(tracks, vectors)
    pieces = [piece for track in tracks for piece in _pieces(track, window)]
    copies = min(math.ceil(_ENOUGH_PIECES / len(pieces)), _MOST_COPIES)
    turned = []
    for piece in (piece for piece in pieces for _ in range(copies)):
        heading = rotation_about(up, rng.uniform(0, 2 * np.pi))
        turn = _any_rotation(rng) if mounting == "any" else heading
        matrix = turning(len(channels), list(vectors.values()), turn)
        turned.append(piece._replace(samples=piece.samples @ matrix.T))
    return turned


def _up(tracks: Sequence[Track], vectors: dict[str, list[int]]) -> Array:
    """Where gravity usually points, or else z."""
    samples = np.concatenate([track.samples[::8] for track in tracks])
    for name, places in vectors.items():
        usual, size = np.median(samples[:, places], axis=0), np.abs(samples[:, places]).max(axis=1)
        if "accel" in name and np.linalg.norm(usual) > _STEADY * np.median(size):
            return np.asarray(usual / np.linalg.norm(usual))
    return np.array([0.0, 0.0, 1.0])


def _any_rotation(rng: np.random.Generator) -> Array:
    """Each is equally likely: a quaternion in a random direction."""
    w, *axis = rng.normal(size=4)
    length = math.hypot(*axis)
    return rotation_about(np.array(axis) / length, 2 * math.atan2(length, w))


def _pieces(track: Track, window: int) -> Iterator[Track]:
    """Each is a track of its own, since a turn in the middle of one would be a jolt."""
    if track.segment:
        yield track
        return
    for first in range(0, len(track.samples), _PIECE_WINDOWS * window):
        start, stop = max(first - _LEAD_IN_WINDOWS * window, 0), first + _PIECE_WINDOWS * window
        spans = [
            (max(a, first) - start, min(b, stop) - start, label)
            for a, b, label in track.spans
            if a < stop and b > first
        ]
        if spans:
            samples = track.samples[start:stop]
            yield track._replace(samples=samples, spans=spans, first=track.first + start)
