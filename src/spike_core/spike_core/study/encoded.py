"""A training set as pooled spike rates. It is encoded once, and then each fit is only a ridge."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.examples import track_examples
from spike_core.learning.features import standardise
from spike_core.learning.holdout import recordings_of
from spike_core.learning.learner import Progress, Track
from spike_core.learning.memory import LEVELS, rank
from spike_core.learning.pooled import PooledLearner
from spike_core.learning.ridge import ridge
from spike_core.network.pooling import Pooling

_FOLDS = 5
_PENALTY = 0.05


@dataclass(frozen=True)
class Encoded:
    """Each field has a row per example."""

    features: Array
    labels: Array
    spans: Array  # counted through all the tracks
    recordings: Array
    groups: Array  # recordings, or quarters of a class's only one
    folds: Array

    @classmethod
    def of(cls, frontend: Frontend, tracks: Sequence[Track], progress: Progress) -> "Encoded":
        """No label may have shaped the encoder, or every score would be too good."""
        segments, linear = tracks[0].segment, NetworkSettings(hidden=(0,))
        in_order = Pooling.for_segments(frontend.neurons, frontend.window, ordered=True)
        network = PooledLearner.blank(frontend, linear, in_order if segments else None).network
        examples, _ = track_examples(network, frontend, tracks, progress)
        features = examples.levels.astype(f32) / LEVELS
        standardise(features)
        labels, groups = examples.labels, recordings_of(examples)
        folds = groups % _FOLDS
        if len(np.unique(groups)) > 10 * _FOLDS and segments:
            # Segments that follow each other in a file are often cut from one run.
            firsts, numbers = np.unique(groups, return_index=True, return_inverse=True)[1:]
            own = labels[firsts]
            folds = (rank(own, firsts) * _FOLDS // np.bincount(own)[own])[numbers]
        return cls(features, labels, -1 - examples.lessons, -1 - examples.sources, groups, folds)

    def scores(self, taught: Array | None = None) -> Array:
        """[example, class], each from a fit that has not seen its group. It sees only `taught`."""
        taught = np.ones(len(self.labels), bool) if taught is None else taught
        targets = np.eye(self.labels.max() + 1, dtype=f32)[self.labels[taught]]
        folds = np.unique(self.folds[taught], return_inverse=True)[1]
        fit = ridge(self.features[taught], targets, folds, [_PENALTY])
        scores = self.features @ fit.weights.T + fit.bias
        scores[taught] = fit.held
        return np.asarray(scores)

    def right(self, taught: Array | None = None) -> Array:
        return np.asarray(self.scores(taught).argmax(axis=1) == self.labels)
