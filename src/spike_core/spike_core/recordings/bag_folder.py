"""Which files make up a bag. A recorder writes metadata.yaml last, so the files decide."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from spike_core.base.errors import listing
from spike_core.timing.units import LONGEST_GAP_NS

METADATA = "metadata.yaml"

_STORAGE = re.compile(r"(?P<stem>[^.].*?)(_(?P<number>\d+))?\.(db3|mcap)(\.zstd)?")
_ROS_1 = (".bag", ".bag.active")


class Contents(NamedTuple):
    files: list[Path]  # in the order of recording
    remarks: list[str]


def is_ros_1(path: Path) -> bool:
    return path.name.endswith(_ROS_1) and path.is_file()


def is_bag_file(path: Path) -> bool:
    return is_ros_1(path) or (bool(_STORAGE.fullmatch(path.name)) and path.is_file())


def is_one_recording(folder: Path) -> bool:
    """Whether the storage files of a folder with no metadata are one bag, and not one each."""
    files = _storage_files(folder)
    if len({_place(file)[0] for file in files}) != 1:
        return False
    stem, number = _place(files[0])
    if len(files) == 1:
        return _is_named_after_folder(files[0]) or (number == 0 and stem.startswith("rosbag2_"))
    if any(file.suffix == ".zstd" for file in files):  # only the recorder names them so
        return True
    return _follow_each_other(tuple((f, f.stat().st_size, f.stat().st_mtime_ns) for f in files))


def may_be_a_class(folder: Path) -> bool:
    """Storage files with no metadata, in a folder that someone named for what they hold."""
    if not folder.is_dir() or (folder / METADATA).exists():
        return False
    return not any(map(_is_named_after_folder, _storage_files(folder)))


def _is_named_after_folder(file: Path) -> bool:
    """As the recorder names a bag's first file."""
    folder = re.escape(file.absolute().parent.name)
    return bool(re.fullmatch(rf"{folder}(_0)?\.(db3|mcap)(\.zstd)?", file.name))


def contents(path: Path) -> Contents:
    if not path.is_dir():
        return Contents([path], [])
    listed = _listed(path / METADATA)
    files = _storage_files(path, listed or ())
    if listed is None:
        state = "cannot be read" if (path / METADATA).exists() else "is missing"
        return Contents(files, [f"{METADATA} {state}, so the storage files are read without it"])
    remarks, named = [], {name.removesuffix(".zstd") for name in listed}
    if missing := named - {_plain(file) for file in files}:
        remarks.append(f"{METADATA} names {listing(sorted(missing))}, which is not there")
    if stems := {_place(file)[0] for file in files if _plain(file) in named}:
        if strangers := [file for file in files if _place(file)[0] not in stems]:
            remarks.append(f"left out, as no part of the bag: {_names(strangers)}")
        files = [file for file in files if file not in strangers]
    if unlisted := [file for file in files if _plain(file) not in named]:
        remarks.append(f"{_names(unlisted)} is read, though {METADATA} does not name it")
    order = {name.removesuffix(".zstd"): place for place, name in enumerate(listed)}
    if not unlisted:
        files.sort(key=lambda file: order[_plain(file)])
    return Contents(files, remarks)


def _storage_files(folder: Path, listed: Iterable[str] = ()) -> list[Path]:
    """A part may be there both packed and plain. The one that was still being made is no use."""
    found = [entry for entry in folder.iterdir() if _STORAGE.fullmatch(entry.name)]
    preferred = set(listed)
    found.sort(key=lambda file: (file.name in preferred, file.suffix != ".zstd"))
    return sorted({_plain(file): file for file in found if file.is_file()}.values(), key=_place)


def _place(file: Path) -> tuple[str, int]:
    match = _STORAGE.fullmatch(file.name)
    assert match
    return match["stem"], int(match["number"] or -1)


def _plain(file: Path) -> str:
    return file.name.removesuffix(".zstd")


def _names(files: list[Path]) -> str:
    return listing((file.name for file in files), most=3)


def _listed(metadata: Path) -> list[str] | None:
    import yaml

    try:
        paths = yaml.safe_load(metadata.read_bytes())["rosbag2_bagfile_information"]
        return [Path(path).name for path in paths["relative_file_paths"]]
    except (FileNotFoundError, yaml.YAMLError, KeyError, TypeError):
        return None


@lru_cache(maxsize=1024)
def _follow_each_other(versions: tuple[tuple[Path, int, int], ...]) -> bool:
    """Each file comes with its size and time, so that an answer does not outlive a change."""
    from spike_core.recordings.bag_file import arrival_span  # rosbags takes a while to import

    spans = filter(None, (arrival_span(file) for file, _, _ in versions))
    return all(
        before[0] < after[0] and abs(after[0] - before[1]) < LONGEST_GAP_NS // 2
        for before, after in pairwise(spans)
    )
