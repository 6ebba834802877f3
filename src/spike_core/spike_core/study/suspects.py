"""Labelled intervals that the rest of the data would give another label."""

from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.study.encoded import Encoded

# In ridge scores, which are near 1 for an example's own class and near 0 for the others.
_DOUBTED, _SUSPECTED = 0.1, 0.3
_MOST_DOUBTED = 0.25  # of the intervals. With more, it is the task that is hard.


class Suspect(NamedTuple):
    span: int
    label: int
    likely: int
    lead: float  # of the likely class's mean score over the label's


def suspects(encoded: Encoded, scores: Array) -> list[Suspect]:
    """The likeliest mistakes first. `scores` are the held-out ones."""
    doubted = [suspect.span for suspect in _outscored(encoded, scores, _DOUBTED)]
    if not 0 < len(doubted) <= max(2, _MOST_DOUBTED * len(np.unique(encoded.spans))):
        return []
    # A wrong label makes sound recordings that resemble it look wrong too. So ask again without.
    taught = ~np.isin(encoded.spans, doubted)
    gone = np.setdiff1d(encoded.labels, encoded.labels[taught])
    again = _outscored(encoded, encoded.scores(taught | np.isin(encoded.labels, gone)), _SUSPECTED)
    # A long interval is less likely to be odd by chance, and does more harm.
    weights = np.sqrt(np.bincount(encoded.spans))
    return sorted((s for s in again if s.span in doubted), key=lambda s: -s.lead * weights[s.span])


def _outscored(encoded: Encoded, scores: Array, least_lead: float) -> list[Suspect]:
    spans, firsts, numbers = np.unique(encoded.spans, return_index=True, return_inverse=True)
    means = np.array([np.bincount(numbers, own) for own in scores.T]) / np.bincount(numbers)
    labels = encoded.labels[firsts]
    leads = means.max(axis=0) - means[labels, np.arange(len(spans))]
    return [
        Suspect(int(spans[n]), int(labels[n]), int(means[:, n].argmax()), float(leads[n]))
        for n in np.flatnonzero(leads > least_lead)
    ]
