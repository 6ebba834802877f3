"""The classes that a folder's layout gives to recordings with no labels of their own."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from spike_core.base.errors import listing
from spike_core.recordings.recording import Recording


def class_folder(folder: Path, of_one_run: bool) -> str:
    """Of `walk/run1`, which holds one run's file per sensor, the class is `walk`."""
    parts = list(folder.parts)
    while of_one_run and len(parts) > 1 and re.search(r"\d", parts[-1]):
        parts.pop()
    return parts[-1] if parts else ""


def label_by_place(recordings: Sequence[Recording], folders: Sequence[str]) -> list[Recording]:
    """By the folder of each. With no folders, by a file name such as Edge Impulse's wave.01.csv."""
    classes, source = list(folders), "folders"
    if not any(folders):
        matches = (re.fullmatch(r"([^\W\d][^.]*)\..+\.csv", r.name) for r in recordings)
        classes, source = [match[1] if match else "" for match in matches], "files, up to a dot"
        if not all(classes) or len(set(classes)) < 2:
            return list(recordings)
    # A fault code that is 0 in every file holds no classes.
    own = {interval.label for recording in recordings for interval in recording.intervals}
    overruled = own == {"0"} and len(set(classes)) > 1
    return [
        recording.labelled(name).remarked(f"the classes are the names of the {source}")
        if name and (overruled or not recording.intervals)
        else recording
        for recording, name in zip(recordings, classes, strict=True)
    ]


def uneven_channels(recordings: Collection[Recording]) -> list[str]:
    """A remark, if some recordings lack channels that others have."""
    kinds = {frozenset(recording.channels) for recording in recordings}
    uneven = sorted(frozenset.union(*kinds) - frozenset.intersection(*kinds))
    if not uneven:
        return []
    return [f"only some recordings have {listing(uneven)}; a model takes the first one's channels"]
