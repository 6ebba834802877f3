"""The pieces of a training set on which an encoder's neurons are chosen and learned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.encoders.frontend import Frontend, standardised
from spike_core.encoders.resonator import Resonators
from spike_core.learning.balance import class_weights
from spike_core.learning.learner import Track
from spike_core.network.pooling import segment_weights, stream_weights

_MOST_EXERCISES, _MOST_TICKS = 4000, 3_000_000
_FEWEST_EXERCISES = 64
_SHORTEST_PIECE = 64  # ticks of a stream
_PER_WINDOW = 4
_SETTLING = 0.25  # of a piece of a stream, in which the resonators still ring from their start


@dataclass(frozen=True)
class Exercises:
    """In random order, so that the first few are a fair sample."""

    ticks: list[Array]  # standardised, each run from rest
    labels: Array
    window: int
    segments: bool

    @classmethod
    def of(
        cls, tracks: Sequence[Track], frontend: Frontend, rng: np.random.Generator
    ) -> "Exercises":
        """Whole segments, or pieces of streams that end at labelled ticks."""
        window, segments = frontend.window, tracks[0].segment
        length = window if segments else piece_length(window)
        count = min(_MOST_EXERCISES, max(_FEWEST_EXERCISES, _MOST_TICKS // length))
        if segments:
            picked = [tracks[n] for n in rng.permutation(len(tracks))[:count]]
            pieces = [(track.samples, track.spans[0][2]) for track in picked]
        else:
            pieces = _stream_pieces(tracks, length, count, window, rng)
        ticks = [standardised(samples, frontend.norm) for samples, _ in pieces]
        return cls(ticks, np.array([label for _, label in pieces]), window, segments)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def mean_length(self) -> float:
        return sum(map(len, self.ticks)) / len(self)

    @property
    def targets(self) -> Array:
        return np.eye(self.labels.max() + 1, dtype=f32)[self.labels]

    def first(self, count: int) -> "Exercises":
        return replace(self, ticks=self.ticks[:count], labels=self.labels[:count])

    def weights(self, length: int) -> Array:
        """Of each tick in each pool."""
        return _weights(length, self.window, self.segments)

    def rates(self, encoder: Resonators) -> Array:
        """[exercise, pool, neuron]"""
        return np.array([encoder.rates(ticks, self.weights(len(ticks))) for ticks in self.ticks])


def piece_length(window: int) -> int:
    """The ticks of a stream that show a pattern."""
    return max(2 * window, _SHORTEST_PIECE)


@lru_cache(maxsize=32)
def _weights(length: int, window: int, segment: bool) -> Array:
    if segment:
        return segment_weights(length)
    settling = int(_SETTLING * length)
    return np.pad(stream_weights(length - settling, window), ((0, 0), (settling, 0)))


def _stream_pieces(
    tracks: Sequence[Track], length: int, most: int, window: int, rng: np.random.Generator
) -> list[tuple[Array, int]]:
    spans = [(track.samples, *span) for track in tracks for span in track.spans]
    sizes = np.array([stop - first for _, first, stop, _ in spans])
    labels = np.array([label for *_, label in spans])
    chances = sizes * class_weights(np.bincount(labels, sizes))[labels]
    count = min(most, max(_FEWEST_EXERCISES, _PER_WINDOW * sizes.sum() // window))
    pieces = []
    for index in rng.choice(len(spans), count, p=chances / chances.sum()):
        samples, first, stop, label = spans[index]
        end = int(rng.integers(first, stop)) + 1
        pieces.append((samples[max(0, end - length) : end], label))
    return pieces
