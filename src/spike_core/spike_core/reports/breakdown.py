"""An evaluation by class, by recording and by mistake."""

from typing import Any, NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.reports.evaluation import Evaluation


class Stretch(NamedTuple):
    """Labels in a row that all make the same mistake."""

    recording: int
    first_ns: int
    last_ns: int
    truth: int
    best: int
    confidence: float  # the mean
    withheld: float  # the share whose status was not OK


def per_class(evaluation: Evaluation) -> list[dict[str, Any]]:
    """By the likeliest class. A figure that has no cases is None."""
    counts = evaluation.confusion
    right, true, named = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return [
        {
            "class": name,
            "count": int(true[k]),
            "precision": _share(right[k], named[k]),
            "recall": _share(right[k], true[k]),
            "f1": _share(2 * right[k], named[k] + true[k]),
        }
        for k, name in enumerate(evaluation.classes)
    ]


def per_recording(evaluation: Evaluation) -> list[dict[str, Any]]:
    """The worst first. The segments of one file count as one recording."""
    scored, files = evaluation.scored, evaluation.files
    names, numbers = np.unique(files, return_inverse=True)
    table = []
    for number in np.unique(numbers[scored["recording"]]):
        rows = scored[numbers[scored["recording"]] == number]
        table.append(
            {
                "recording": str(names[number]),
                "count": len(rows),
                "accuracy": float(np.mean(rows["best"] == rows["truth"])),
                "unknown": float(np.mean(rows["shown"] < 0)),
                "commonest_mistake": _commonest_mistake(rows, evaluation.classes),
            }
        )
    return sorted(table, key=lambda row: row["accuracy"])


def worst_stretches(evaluation: Evaluation, count: int) -> list[Stretch]:
    """The longest and most confident, one for each recording and pair of classes."""
    rows = evaluation.rows
    keys = rows[["recording", "truth", "best"]]
    starts = np.flatnonzero(np.append(True, (keys[1:] != keys[:-1]) | evaluation.segments))
    stops, weights = np.append(starts[1:], len(rows)), np.add.reduceat(rows["confidence"], starts)
    found: dict[tuple[int, ...], Stretch] = {}
    for n in np.argsort(-weights, kind="stable"):
        own, (recording, truth, best) = rows[starts[n] : stops[n]], keys[starts[n]].tolist()
        if min(truth, best) >= 0 and truth != best and len(found) < count:
            first_ns, last_ns = own["stamp_ns"][[0, -1]].tolist()
            shares = float(own["confidence"].mean()), float(np.mean(own["shown"] < 0))
            stretch = Stretch(recording, first_ns, last_ns, truth, best, *shares)
            found.setdefault((recording, truth, best), stretch)
    return list(found.values())


def _share(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None


def _commonest_mistake(rows: Array, classes: tuple[str, ...]) -> str | None:
    wrong = rows[(rows["best"] != rows["truth"]) & (rows["best"] >= 0)]
    if not len(wrong):
        return None
    pairs = wrong["truth"].astype(np.int64) * len(classes) + wrong["best"]
    truth, best = divmod(int(np.bincount(pairs).argmax()), len(classes))
    return f"{classes[truth]} taken for {classes[best]}"
