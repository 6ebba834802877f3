"""The accuracy that a model can be expected to have on new recordings."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import listing
from spike_core.recordings.recording import Recording
from spike_core.study.margin import margin

_ENOUGH_RECORDINGS = 3  # of each class


class Estimate(NamedTuple):
    accuracy: float
    margin: float | None  # None if there are too few recordings to know
    commonest: float  # the accuracy of always guessing the commonest class
    recall: dict[str, float]
    warning: str

    @classmethod
    def of(
        cls,
        classes: Sequence[str],
        labels: Array,
        right: Array,
        groups: Array,
        recordings: Sequence[Recording],
    ) -> "Estimate":
        """From each held-out example's true class, whether it was found, and its group."""
        counts = Counter(name for r in recordings for name in {i.label for i in r.intervals})
        few = [f"{name} has {n}" for name, n in sorted(counts.items()) if n < _ENOUGH_RECORDINGS]
        warning = (
            f"There are too few recordings to know: {listing(few)}. New ones may score far lower. "
            f"Record each class {_ENOUGH_RECORDINGS} times or more, at other times and places."
        )
        return cls(
            accuracy=float(right.mean()),
            margin=None if few else margin(right, groups),
            commonest=float(np.bincount(labels).max() / len(labels)),
            recall={classes[k]: float(right[labels == k].mean()) for k in np.unique(labels)},
            warning=warning if few else "",
        )

    def sentences(self, how: str) -> list[str]:
        spread = "" if self.margin is None else f" ± {100 * self.margin:.1f} points"
        weakest = min(self.recall, key=self.recall.__getitem__)
        return [
            f"Held-out accuracy: {self.accuracy:.1%}{spread}, {how}.",
            f"Always guessing the commonest class gives {self.commonest:.1%}. "
            f"The weakest class is {weakest}, at {self.recall[weakest]:.1%}.",
            *filter(None, [self.warning]),
        ]
