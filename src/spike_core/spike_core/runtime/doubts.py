"""Labels that the network gives, and that must not be trusted."""

from collections.abc import Mapping

import numpy as np

from spike_core.base.arrays import f32
from spike_core.network.decision import UNKNOWN_NAME, Label, Status


def settling_ticks(window: int) -> int:
    """After a reset, labels are little better than a guess for this long."""
    return window // 2


def too_early(label: Label, evidence: float) -> Label:
    """Its scores go from equal to the network's own as `evidence` goes from 0 to 1."""
    even = 1 / len(label.scores)
    scores = (even + evidence * (np.array(label.scores) - even)).astype(f32).tolist()  # as sent
    status = Status.UNKNOWN if label.status == Status.OK else label.status
    return label._replace(name=UNKNOWN_NAME, status=status, confidence=max(scores), scores=scores)


def under_change(label: Label, change: int, accepted: Mapping[str, int]) -> Label:
    """A class that was taught under such a change is known under it."""
    if label.status != Status.OK or not change & ~accepted.get(label.best, 0):
        return label
    return label._replace(name=UNKNOWN_NAME, status=Status.CHANGED)
