"""Labels for recordings: from a table of intervals, or from a name on every row."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings import columns
from spike_core.recordings.cells import read_cells
from spike_core.recordings.recording import SECOND, Interval, Recording

_ROLES = {
    "start": ("start", "begin", "from", "first", "onset"),
    "end": ("end", "stop", "to", "last", "offset"),
    "recording": ("recording", "file", "bag", "run", "filename"),
    "label": ("label", "class", "activity", "terrain", "name"),
}


def intervals_of_rows(recording: Recording, labels: Sequence[str]) -> Recording:
    """`labels` has a name for each sample of the first series, or "" for none."""
    edges, intervals, row = [*recording.series[0].times_ns.tolist(), recording.extent.end_ns], [], 0
    for label, run in groupby(labels):
        first, row = row, row + len(list(run))
        if label:
            intervals.append(Interval(edges[first], edges[row], label))
    return replace(recording, intervals=tuple(sorted(intervals)))


def apply_label_table(recordings: Sequence[Recording], path: Path) -> list[Recording]:
    frame, layout = read_cells(path)
    header = layout.names or ["start", "end", "label"]
    at = {role: _find(header, names) for role, names in _ROLES.items()}
    if None in (at["start"], at["end"], at["label"]) or frame.shape[1] < 3:
        raise SpikeError(f"it needs the columns start, end and label, and has {listing(header)}")
    starts, ends = (
        columns.times_ns(frame[at[role]], header[at[role] or 0], layout.decimal).tolist()
        for role in ("start", "end")
    )
    rows = list(map(Interval, starts, ends, columns.names(frame[at["label"]])))
    for line, row in zip(frame.index, rows, strict=True):
        if row.end_ns <= row.start_ns:
            raise SpikeError(f"line {line}: the end is not after the start")
    if at["recording"] is None:
        if len(recordings) > 1:
            raise SpikeError("there are several recordings, so it needs a column `recording`")
        return [_with_intervals(recordings[0], rows)]
    own: dict[str, list[Interval]] = {}
    for owner, row in zip(columns.names(frame[at["recording"]]), rows, strict=True):
        own.setdefault(_stem(owner), []).append(row)
    if not own.keys() & {_stem(recording.name) for recording in recordings}:
        raise SpikeError(f"it names {listing(own)}, and none of the recordings")
    return [_with_intervals(r, own.get(_stem(r.name), [])) for r in recordings]


def in_order(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    """Sorted, with a later interval cutting short the one before it."""
    ordered = sorted(set(intervals))
    cut = [a._replace(end_ns=min(a.end_ns, b.start_ns)) for a, b in pairwise(ordered)]
    return tuple(i for i in cut + ordered[-1:] if i.end_ns > i.start_ns)


def _find(header: Sequence[str], names: Sequence[str]) -> int | None:
    found = (i for name in names for i, title in enumerate(header) if name in columns.words(title))
    return next(found, None)


def _stem(name: str) -> str:
    path = Path(name.removesuffix(".gz"))
    return path.stem if path.suffix[1:2].isalpha() else path.name


def _with_intervals(recording: Recording, rows: list[Interval]) -> Recording:
    rows = sorted(row for row in rows if row.label)
    for a, b in pairwise(rows):
        if b.start_ns < a.end_ns and a.label != b.label:
            raise SpikeError(f"{a.label!r} and {b.label!r} overlap at {b.start_ns / SECOND:g}")
    start_ns, end_ns, _ = recording.extent
    if not recording.timed:  # with no clock, the numbers count samples
        period = (end_ns - start_ns) // len(recording.series[0].samples)
        if any(row.start_ns % SECOND or row.end_ns % SECOND for row in rows):
            raise SpikeError(
                f"its times are in seconds, and {recording.name} has none: give --rate"
            )
        rows = [Interval(a // SECOND * period, b // SECOND * period, name) for a, b, name in rows]
    elif rows and rows[-1].end_ns <= start_ns:  # counted from the recording's start
        rows = [Interval(a + start_ns, b + start_ns, name) for a, b, name in rows]
    if rows and not any(row.start_ns < end_ns and row.end_ns > start_ns for row in rows):
        raise SpikeError(f"none of its intervals lies inside {recording.name}")
    return replace(recording, intervals=in_order(rows))
