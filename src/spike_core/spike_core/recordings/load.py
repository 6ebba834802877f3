"""From a path to recordings: any supported file, a dataset's folder, or a folder per class."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from spike_core.base.errors import SpikeError
from spike_core.recordings.bag_folder import METADATA, is_bag_file, is_one_recording, may_be_a_class
from spike_core.recordings.choosing import choose_columns
from spike_core.recordings.corrections import corrected
from spike_core.recordings.folders import class_folder, label_by_place, uneven_channels
from spike_core.recordings.labels import apply_label_table
from spike_core.recordings.npz import read_npz
from spike_core.recordings.reading import Reading as Reading
from spike_core.recordings.recording import Recording
from spike_core.recordings.selectors import listed
from spike_core.recordings.sensor_files import own_reading, pair_sensor_files
from spike_core.recordings.tables import read_table
from spike_core.recordings.text import NO_TABLES, blaming, plain_suffix
from spike_core.recordings.ts import read_ts

_TABLES = (".csv", ".tsv", ".txt", ".tab", ".dat")
_NOT_DATA = re.compile(r"\.|__|readme|licen[cs]e|notes?\.|(.*[._])?labels\.", re.IGNORECASE)


def load_data(
    path: str | Path, split: str = "TEST", reading: Reading | None = None
) -> list[Recording]:
    """A dataset's folder gives its `split`: TRAIN or TEST."""
    path, reading = Path(path), reading or Reading()
    if not path.exists():
        raise SpikeError(f"{path}: no such file or folder")
    if not split_of(path, split) and (split_of(path, "TRAIN") or split_of(path, "TEST")):
        raise SpikeError(f"{path}: it has no {split} split; name a file instead")
    path = split_of(path, split) or path
    recordings = (
        _read_folder(path, reading) if path.is_dir() and not is_bag(path) else _read(path, reading)
    )
    if reading.labels and not _is_topic(reading.labels):
        recordings = _label(recordings, Path(reading.labels), reading)
    with blaming(path):
        recordings = [corrected(recording, reading.correct) for recording in recordings]
    return [recording.as_segments() for recording in recordings] if reading.segments else recordings


def is_bag(path: Path) -> bool:
    if not path.is_dir():
        return is_bag_file(path)
    if (path / METADATA).is_file():
        return True
    entries = _entries(path)
    if any(entry.is_dir() or (is_data(entry) and not is_bag_file(entry)) for entry in entries):
        return False
    # A label table in the folder is for the files, each a recording.
    return not any(path.glob("*labels.csv")) and is_one_recording(path)


def is_data(path: Path) -> bool:
    return is_bag(path) or (path.is_file() and plain_suffix(path) in (*_TABLES, ".ts", ".npz"))


def split_of(folder: Path, split: str) -> Path | None:
    """`Name_TRAIN.ts`, `train.npz`, a folder `train`, and the like."""
    if not folder.is_dir() or is_bag(folder):
        return None
    named = re.compile(rf"(.*_)?{split}(\.(ts|npz|csv|tsv)(\.gz)?)?", re.IGNORECASE)
    found = [entry for entry in _entries(folder) if named.fullmatch(entry.name)]
    if (folder / "training").is_dir() and (folder / "testing").is_dir():  # Edge Impulse's
        found.append(folder / f"{split.lower()}ing")
    # The archives put variants such as Name_eq_TRAIN.ts beside the plain one.
    return min(
        found, key=lambda entry: (plain_suffix(entry) != ".ts", len(entry.name)), default=None
    )


def sources(path: Path, labels: str = "") -> list[Path]:
    """The files and the bags' folders that reading `path` may open, in any split."""
    found = list(_data_in(path)) if path.is_dir() and not is_bag(path) else [path]
    tables = [*map(_sidecar, found), *{one.parent / "labels.csv" for one in found}]
    tables += [path / "labels.csv", Path(labels)]
    if (path.parent / "metadata.yaml").is_file() and is_bag(path):  # one part of a bag
        found.append(path.parent)
    return found + [table for table in tables if os.path.isfile(table)]


def _sidecar(path: Path) -> Path:
    stem = path.name.removesuffix(".gz").removesuffix(plain_suffix(path) if path.is_file() else "")
    return path.parent / f"{stem}.labels.csv"


def _is_topic(labels: str) -> bool:
    return not Path(labels).suffix and not Path(labels).is_file()


def _read(path: Path, reading: Reading) -> list[Recording]:
    with blaming(path):
        recordings = [r.remarked(*r.clock_remarks()) for r in _read_file(path, reading)]
    sidecar = _sidecar(path)
    return (
        _label(recordings, sidecar, reading)
        if sidecar.is_file() and not reading.labels
        else recordings
    )


def _read_file(path: Path, reading: Reading) -> list[Recording]:
    suffix, rates = plain_suffix(path), (reading.rate, reading.fallback_rate)
    _refuse_pointer(path)
    if is_bag(path):
        from spike_core.recordings.bags import read_bag  # rosbags takes a while to import

        topic = reading.labels if _is_topic(reading.labels) else ""
        return [read_bag(path, reading, topic)]
    if suffix == ".ts":
        recordings = read_ts(path, *rates, reading.encoding)
    elif suffix == ".npz":
        recordings = read_npz(path, *rates)
    elif suffix in _TABLES:
        recordings = read_table(path, reading)
    elif path.name == METADATA:
        raise SpikeError("it only describes a bag: name the folder that it is in")
    elif suffix in NO_TABLES:
        raise SpikeError(NO_TABLES[suffix])
    else:
        raise SpikeError("not a bag, nor a .csv, .tsv, .txt, .ts or .npz file")
    if not (recordings[0].timed or recordings[0].segments):
        untimed = f"the data has no times: taking {reading.fallback_rate:g} Hz (--rate sets that)"
        recordings = [recording.remarked(untimed) for recording in recordings]
    return [choose_columns(recording, reading.topics) for recording in recordings]


def _refuse_pointer(path: Path) -> None:
    small = path.is_file() and path.stat().st_size < 1024
    if small and path.read_bytes().startswith(b"version https://git-lfs"):
        raise SpikeError("it is a Git LFS pointer, not the data: run `git lfs pull`")


def _read_folder(folder: Path, reading: Reading) -> list[Recording]:
    paths = list(_data_in(folder))
    if not paths:
        raise SpikeError(f"{folder}: it holds no bags, tables, .ts or .npz files")
    groups = pair_sensor_files([p for p in paths if plain_suffix(p) in _TABLES], reading.encoding)
    loaded = {path: _read(path, reading) for path in sorted(set(paths) - groups.paths)}
    with blaming(folder):
        runs = groups.chosen(reading.topics, reading.channels)
    sensors = listed(t for t in reading.topics if not t.startswith(":"))
    for run in runs:
        parts = {name: _read(path, own_reading(path, run, reading)) for name, path in run.items()}
        with blaming(folder):
            fused = choose_columns(groups.fuse(parts, reading.channels), sensors)
        loaded[min(run.values())] = [fused]
    recordings, classes = [], []
    for path, found in sorted(loaded.items()):
        parent = path.relative_to(folder).parent
        recordings += [replace(one, name=str(parent / one.name)) for one in found]
        classes += [class_folder(parent, groups.fills_folder(path))] * len(found)
    recordings[0] = recordings[0].remarked(*uneven_channels(recordings))
    table = folder / "labels.csv"
    if table.is_file() and not reading.labels:
        return _label(recordings, table, reading)
    return label_by_place(recordings, classes) if _is_topic(reading.labels) else recordings


def _label(recordings: list[Recording], table: Path, reading: Reading) -> list[Recording]:
    with blaming(table):
        return apply_label_table(recordings, table, reading)


def _entries(folder: Path) -> list[Path]:
    return [entry for entry in sorted(folder.iterdir()) if not _NOT_DATA.match(entry.name)]


def _data_in(folder: Path, depth: int = 0) -> Iterator[Path]:
    for entry in _entries(folder):
        if is_data(entry) and (depth or not may_be_a_class(entry)):
            yield entry
        elif entry.is_dir() and depth < 3:
            yield from _data_in(entry, depth + 1)
