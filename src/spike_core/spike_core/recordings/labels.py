"""Labels laid on recordings: from a table of intervals, or from a name on every row."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.label_tables import read_label_table, recording_key
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import SECOND, Interval, Recording
from spike_core.recordings.times import SINCE_1970_NS

_ORIGINS = {"clock": "are on the recording's own clock", "start": "count from the first sample"}
_NEGLIGIBLE_NS = SECOND // 10  # nobody sets a label more exactly


def intervals_of_rows(recording: Recording, times_ns: Array, labels: Array) -> Recording:
    """`labels` has a name for each of the times, or "" for none."""
    edges = np.maximum.accumulate(np.append(times_ns, recording.extent.end_ns))
    changes = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist(), len(labels)]
    runs = (Interval(int(edges[a]), int(edges[b]), str(labels[a])) for a, b in pairwise(changes))
    return replace(recording, intervals=tuple(i for i in runs if i.label and i.end_ns > i.start_ns))


def apply_label_table(
    recordings: Sequence[Recording], path: Path, reading: Reading
) -> list[Recording]:
    own, remarks = read_label_table(path, reading, timed=recordings[0].timed)
    keys = _match([recording_key(recording.name) for recording in recordings], own.keys())
    if own.keys() <= {""}:
        if len(recordings) > 1:
            raise SpikeError("there are several recordings, so it needs a column `recording`")
    elif not any(keys):
        raise SpikeError(f"it names {listing(own)}, and none of the recordings")
    elif "" in own:
        raise SpikeError("some of its rows name no recording")
    if strangers := sorted(own.keys() - keys):
        remarks.append(f"{path.name} also labels {listing(strangers)}, which the data lacks")
    return [
        _with_intervals(recording.remarked(*remarks), own.get(key, []), reading.label_times)
        for recording, key in zip(recordings, keys, strict=True)
    ]


def in_order(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    """Sorted, with a later interval cutting short the one before it."""
    ordered = sorted(set(intervals))
    cut = [a._replace(end_ns=min(a.end_ns, b.start_ns)) for a, b in pairwise(ordered)]
    return tuple(i for i in cut + ordered[-1:] if i.end_ns > i.start_ns)


def _match(paths: Sequence[str], given: Collection[str]) -> list[str]:
    """For each path, the one in the table, which may have other folders or none. Or else ""."""
    loose: dict[str, list[str]] = {}
    for other in sorted({*given} - {*paths}):
        loose.setdefault(Path(other).name, []).append(other)

    def nearest(path: Path) -> str:
        alike = loose.get(path.name, [""])
        return max(alike, key=lambda other: len({*other.split("/")} & {*path.parts}))

    return [path if path in given else nearest(Path(path)) for path in paths]


def _with_intervals(recording: Recording, rows: list[Interval], origin: str) -> Recording:
    rows = sorted(rows)
    for a, b in pairwise(rows):
        if b.start_ns < a.end_ns and a.label != b.label:
            raise SpikeError(f"{a.label!r} and {b.label!r} overlap at {b.start_ns / SECOND:g}")
    if not rows:
        return replace(recording, intervals=()).remarked(
            f"the table has no labels for {recording.name}"
        )
    start_ns, end_ns, _ = recording.extent
    if not recording.timed:  # with no clock, the numbers count samples
        period = (end_ns - start_ns) // len(recording.series[0].samples)
        if any(row.start_ns % SECOND or row.end_ns % SECOND for row in rows):
            raise SpikeError(
                f"its times are in seconds, and {recording.name} has none: give --rate"
            )
        rows = [Interval(a // SECOND * period, b // SECOND * period, name) for a, b, name in rows]
        recording = recording.remarked("with no time in the data, the labels' numbers count rows")
    elif origin or abs(start_ns) > _NEGLIGIBLE_NS:
        shifted = [Interval(a + start_ns, b + start_ns, name) for a, b, name in rows]
        origin = origin or _origin(rows, shifted, recording)
        recording = recording.remarked(
            f"the labels' times {_ORIGINS[origin]} (--label-times changes that)"
        )
        rows = shifted if origin == "start" else rows
    inside = [row for row in rows if row.start_ns < end_ns and row.end_ns > start_ns]
    if not inside:
        raise SpikeError(f"none of its intervals lies inside {recording.name}")
    length, reach = end_ns - start_ns, rows[-1].end_ns - start_ns
    # A table of dates may well cover a whole day of recordings.
    if reach > 5 * length and (origin == "start" or start_ns < SINCE_1970_NS[0]):
        raise SpikeError(
            f"its intervals run to {reach / SECOND:g} s, far past the {length / SECOND:g} s "
            f"of {recording.name}: give --label-unit if they are not in seconds"
        )
    if count := len(rows) - len(inside):
        recording = recording.remarked(f"{recording.name} lacks {count} of the labelled intervals")
    return replace(recording, intervals=in_order(rows))


def _origin(rows: Sequence[Interval], shifted: Sequence[Interval], recording: Recording) -> str:
    """The reading that clearly fits better, by the labelled time that each leaves outside."""
    start_ns, end_ns, _ = recording.extent
    total = sum(b - a for a, b, _ in rows)
    on_clock, from_start = (
        total - sum(max(min(b, end_ns) - max(a, start_ns), 0) for a, b, _ in reading)
        for reading in (rows, shifted)
    )
    if from_start == total or 2 * on_clock + _NEGLIGIBLE_NS < from_start:
        return "clock"
    if on_clock == total or 2 * from_start + _NEGLIGIBLE_NS < on_clock:
        return "start"
    raise SpikeError(
        f"the clock of {recording.name} starts at {start_ns / SECOND:g} s, and "
        "the labels may be on it or count from its start: give --label-times clock or start"
    )
