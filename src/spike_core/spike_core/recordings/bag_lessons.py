"""The labels of a recorded teaching session, from the classifier's answers on `lesson`."""

from collections.abc import Iterable
from typing import Any

from spike_core.recordings.recording import Interval


def taught_intervals(
    answers: Iterable[tuple[Interval, Any]], extent: Interval
) -> list[Interval] | None:
    """What was learned within `extent`, and not undone. None if nothing was learned."""
    taught: list[Interval] | None = None
    for own, answer in answers:
        if answer.status == answer.LEARNED and _overlap(own, extent):
            taught = [*(taught or ()), own]
        elif answer.status == answer.UNDONE and taught:
            undone = [one for one in taught if one.label == own.label and _overlap(one, own)]
            if undone:
                taught.remove(undone[-1])
    return taught


def _overlap(a: Interval, b: Interval) -> bool:
    return a.start_ns < b.end_ns and b.start_ns < a.end_ns
