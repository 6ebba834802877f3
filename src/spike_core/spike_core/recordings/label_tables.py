"""The rows of a table of labels, as people and annotation tools write it."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.cells import read_cells
from spike_core.recordings.columns import Column, find_columns, is_named, words
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import SECOND, Interval
from spike_core.recordings.times import named_unit, times_ns, unit_ns, unit_since_1970

_ROLES = {
    "start": ("start", "begin", "from", "first", "onset"),
    "end": ("end", "stop", "to", "last", "offset"),
    "duration": ("duration", "length"),
    "recording": ("recording", "file", "bag", "run", "filename", "csv"),
    "label": ("label", "class", "activity", "terrain", "name"),
}


def read_label_table(
    path: Path, reading: Reading, timed: bool
) -> tuple[dict[str, list[Interval]], list[str]]:
    """The intervals by the name of their recording, or under "" if there is none. And remarks."""
    table = read_cells(path, reading.encoding, may_be_cut=False)
    columns = [column for column in table.columns if column.cells.notna().any()]
    if regions := [c for c in columns if "timeserieslabels" in str(c.cells.dropna().iloc[0])]:
        columns = _label_studio(regions[0], _by_name(columns).get("recording"))
    roles = _by_name(columns) if is_named(columns) else _by_content(columns)
    spare = [c for c in columns if c not in roles.values()]
    if reading.labels and reading.label_column not in ("", "none"):
        roles["label"] = find_columns(table.columns, reading.label_column)[0]
    elif len(texts := [c for c in spare if c.is_text and not c.is_written_time]) == 1:
        roles.setdefault("label", texts[0])
    if not ({"start", "label"} <= roles.keys() and roles.keys() & {"end", "duration"}):
        raise SpikeError(
            f"it needs the columns start, end and label, and has {listing(map(str, columns))}: "
            "name them so in a header, or give --label-column"
        )
    unit = unit_ns(reading.label_unit)
    if timed and not unit and re.search(r"\b(sample|frame|row|index|idx)s?\b", roles["start"].key):
        raise SpikeError(
            f"column {roles['start']} seems to count samples or frames: "
            "give --label-unit as the seconds of one, or as s"
        )
    starts = _times(roles["start"], unit)
    if "end" in roles:
        ends = _times(roles["end"], unit)
    else:
        unit = unit or named_unit(roles["duration"]) or named_unit(roles["start"])
        ends = starts + _times(roles["duration"], unit)
    lines, names = roles["start"].cells.index, roles["label"].classes()
    if (ends < starts).any() or (ends == starts).all():
        raise SpikeError(f"line {lines[(ends - starts).argmin()]}: the end is not after the start")
    remarks = [f"the labels are column {roles['label']} of {path.name}"]
    remarks += (f"{path.name}: {remark}" for remark in table.remarks)
    if unread := [str(column) for column in spare if column is not roles["label"]]:
        remarks.append(f"left out of {path.name}: column {listing(unread)}")
    for reason, unused in (("no length", ends == starts), ("no label", names == "")):
        if unused.any():
            remarks.append(
                f"left out of {path.name}, with {reason}: line {listing(map(str, lines[unused]))}"
            )
    owners = roles["recording"].classes() if "recording" in roles else [""] * len(lines)
    intervals: dict[str, list[Interval]] = {}
    for row in np.flatnonzero((ends > starts) & (names != "")):
        interval = Interval(int(starts[row]), int(ends[row]), names[row])
        intervals.setdefault(recording_key(owners[row]), []).append(interval)
    return intervals, remarks


def recording_key(name: str) -> str:
    """A path without its suffix."""
    path = name.replace("\\", "/").rstrip("/")
    return re.sub(r"(\.[A-Za-z]\w*)?(\.gz)?(?=(#\d+)?$)", "", path, count=1)


def _times(column: Column, unit: int) -> Array:
    since_1970 = unit_since_1970(column.values)
    return times_ns(column, unit or named_unit(column) or since_1970 or SECOND)


def _by_name(columns: Sequence[Column]) -> dict[str, Column]:
    roles: dict[str, Column] = {}
    for role, names in _ROLES.items():
        for name in names:
            found = [c for c in columns if name in words(c.name) and c not in roles.values()]
            if found and role not in roles:
                # Of class_id and class_name, the one with names.
                roles[role] = max(found, key=lambda column: role == "label" and column.is_text)
    return roles


def _by_content(columns: Sequence[Column]) -> dict[str, Column]:
    """With no header: a start, an end and perhaps their difference, and the last text.

    Other text that varies may name tiers or recordings, and so needs a header.
    """
    texts = [c for c in columns if c.is_text and not c.is_written_time]
    times = [c for c in columns if c not in texts]
    if columns[-1] in times and len(times) > (3 if texts else 2):  # a class may be a number
        texts.append(times.pop())
    if len(times) > 3:  # ELAN may write each time in several forms
        times = [column for column in times if column.is_written_time]
    if len(times) == 3:
        start, end, duration = (_times(column, 0) for column in times)
        times = times[:2] if np.allclose(end - start, duration, atol=SECOND / 100) else []
    if len(times) != 2 or not texts or any(column.changes().any() for column in texts[:-1]):
        return {}
    return {"start": times[0], "end": times[1], "label": texts[-1]}


def _label_studio(regions: Column, files: Column | None) -> list[Column]:
    """Its export has a row per recording, with all the intervals in one cell as JSON."""
    import pandas as pd

    try:
        rows = [
            (line, region["start"], region["end"], name, files.cells[line] if files else None)
            for line, cell in regions.cells.dropna().items()
            for region in json.loads(cell)
            for name in region["timeserieslabels"]
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise SpikeError(f"column {regions} is not a list of Label Studio's regions") from error
    names = ["start", "end", "label", "recording"]
    frame = pd.DataFrame(rows, columns=["line", *names]).set_index("line").dropna(axis=1, how="all")
    if files:  # it puts a random prefix before the name of an uploaded file
        frame = frame.replace({"recording": {r"(upload/\d+/)[0-9a-f]{8}-": r"\1"}}, regex=True)
    return [Column(n + 1, name, "", frame[name], ".") for n, name in enumerate(frame.columns)]
