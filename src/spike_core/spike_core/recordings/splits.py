"""Holding data out, without letting neighbouring windows fall on both sides."""

from collections.abc import Sequence
from dataclasses import replace

from spike_core.recordings.recording import Interval, Recording

_EVERY = 4


def hold_out(recordings: Sequence[Recording]) -> tuple[list[Recording], list[Recording], str]:
    """Training data, about a quarter to test on, and how they were split."""
    by_classes: dict[frozenset[str], list[Recording]] = {}
    for recording in recordings:
        if recording.intervals:
            classes = frozenset(interval.label for interval in recording.intervals)
            by_classes.setdefault(classes, []).append(recording)
    if all(len(alike) > 1 for alike in by_classes.values()):
        # The last ones: the segments of a file are often neighbouring windows.
        cuts = [(alike, len(alike) - max(1, len(alike) // _EVERY)) for alike in by_classes.values()]
        kept = [recording for alike, cut in cuts for recording in alike[:cut]]
        return kept, [recording for alike, cut in cuts for recording in alike[cut:]], "by recording"
    halves = [_split_in_time(recording) for recording in recordings]
    return [first for first, _ in halves], [last for _, last in halves], "by time"


def _split_in_time(recording: Recording) -> tuple[Recording, Recording]:
    """Test on the last quarter of each class's labelled time, and keep segments whole."""
    early, late = [], []
    for label in {interval.label for interval in recording.intervals}:
        own = [interval for interval in recording.intervals if interval.label == label]
        budget = sum(end - start for start, end, _ in own) * (_EVERY - 1) // _EVERY
        for start, end, _ in own:
            share = min(max(budget, 0), end - start)
            cut = (
                (end if 2 * share > end - start else start) if recording.segments else start + share
            )
            early += [Interval(start, cut, label)] * (cut > start)
            late += [Interval(cut, end, label)] * (end > cut)
            budget -= end - start
    return replace(recording, intervals=tuple(sorted(early))), replace(
        recording, intervals=tuple(sorted(late))
    )
