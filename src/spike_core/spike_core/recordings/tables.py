"""Recordings from CSV and TSV files."""

import re
from pathlib import Path

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings import columns
from spike_core.recordings.cells import read_cells
from spike_core.recordings.channels import column_field, numbered
from spike_core.recordings.labels import intervals_of_rows
from spike_core.recordings.recording import SECOND, Recording, Series

_TIME = re.compile(r"t|(.* )?(time|times|timestamp|stamp|datetime|elapsed|epoch)( .*)?")
_LABEL = ("label", "labels", "class", "activity", "target", "terrain")
_COUNTER = re.compile(r"|index|idx|id|n|row|sample|frame|(.* )?seq|unnamed|.*frame id")


def read_table(path: Path, rate: float, fallback_rate: float) -> Recording:
    frame, layout = read_cells(path)
    stamps: Array | None = None
    labels: list[str] = []
    channels: dict[str, Array] = {}
    for index, name in enumerate(layout.names or numbered(layout.width)):
        column, key = frame[index], " ".join(columns.words(name))
        if column.isna().all():
            continue
        if (_TIME.fullmatch(key) and not re.fullmatch(r"t\W*\d+", name.lower())) or _is_unit(key):
            if stamps is None and not rate:
                stamps = _stamps(columns.times_ns(column, name, layout.decimal), name)
            elif stamps is not None and _adds_nanoseconds(stamps, name):
                stamps = stamps + column.to_numpy(np.int64)
        elif key in _LABEL:
            labels = columns.names(column)
        elif not _COUNTER.fullmatch(key) or (re.search(r"\d$", name) and key != "unnamed"):
            values = columns.numbers(column, name, layout.decimal)
            if values is not None:
                if (field := column_field(name)) in channels:
                    raise SpikeError(f"two columns both stand for {field}")
                channels[field] = values
            elif not layout.names:
                labels = columns.names(column)
    if not channels:
        raise SpikeError("no column holds a sensor's numbers")
    names = tuple(channels) if layout.names else numbered(len(channels))
    samples = np.column_stack(list(channels.values()))
    if stamps is None:
        series = Series.regular(names, samples, rate or fallback_rate)
    else:
        _check_order(stamps)
        series = Series(names, samples, stamps, stamps)
    recording = Recording(path.name, (series,), timed=stamps is not None or rate > 0)
    return intervals_of_rows(recording, labels)


def _is_unit(key: str) -> bool:
    return len(key) > 2 and " " not in key and columns.time_unit(key) > 0


def _adds_nanoseconds(stamps: Array, name: str) -> bool:
    """A ROS stamp is exported as two columns."""
    return columns.time_unit(name) == 1 and not (stamps % SECOND).any()


def _stamps(stamps: Array, name: str) -> Array:
    whole = len(stamps) > 1 and not (stamps % SECOND).any() and np.median(np.diff(stamps)) > 0
    if whole and not columns.time_unit(name) and stamps[0] < 1e17:
        raise SpikeError(
            f"column {name} holds whole numbers in no known unit: "
            f"name it {name}_ms or {name}_s, or give --rate"
        )
    return stamps


def _check_order(stamps: Array) -> None:
    if len(stamps) > 2 and np.mean(np.diff(stamps) > 0) < 0.6:
        raise SpikeError("its times mostly repeat or run backwards: sort the rows, or give --rate")
