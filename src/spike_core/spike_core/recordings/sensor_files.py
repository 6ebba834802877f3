"""A run saved as a file per sensor, like imu_03.csv and wheels_03.csv."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spike_core.base.errors import SpikeError, listing, suggestion
from spike_core.recordings.cells import find_layout
from spike_core.recordings.channels import IMU_FIELDS, channel_name, column_field, split_channel
from spike_core.recordings.recording import Recording
from spike_core.recordings.text import blaming


@dataclass(frozen=True)
class SensorFiles:
    runs: list[dict[str, Path]]  # each sensor's file
    fields: dict[str, frozenset[str]]  # each sensor's columns

    @property
    def paths(self) -> set[Path]:
        return {path for run in self.runs for path in run.values()}

    def chosen(self, topics: Sequence[str], channels: Sequence[str]) -> list[dict[str, Path]]:
        """The sensors that are named, or else the model's, or else the IMUs, or else all."""
        named = [topic for topic in topics if not topic.startswith(":")] if self.runs else []
        if unknown := [name for name in named if name not in self.fields]:
            raise SpikeError(f"there are no {unknown[0]} files, only {listing(self.fields)}")
        wanted = {split_channel(channel)[1] for channel in channels} or set(IMU_FIELDS)
        sensors = (
            named
            or [s for s, fields in self.fields.items() if fields & wanted]
            or list(self.fields)
        )
        for run in self.runs:
            if missing := [sensor for sensor in sensors if sensor not in run]:
                raise SpikeError(
                    f"{next(iter(run.values())).name} has no {missing[0]} file beside it"
                )
        return [{sensor: run[sensor] for sensor in sensors} for run in self.runs]

    @staticmethod
    def fuse(parts: dict[str, Recording]) -> Recording:
        series = tuple(
            replace(one, channels=tuple(channel_name(sensor, field) for field in one.channels))
            for sensor, part in parts.items()
            for one in part.series
        )
        return replace(next(iter(parts.values())), series=series)


def pair_sensor_files(tables: Sequence[Path]) -> SensorFiles:
    """Files are one run's if they differ in their first word alone, and in their columns."""
    runs: dict[tuple[Path, str], dict[str, Path]] = {}
    for path in tables:
        if match := re.fullmatch(r"([A-Za-z]+)([_\-.\d].*)", path.name):
            runs.setdefault((path.parent, match[2]), {})[match[1]] = path
    if all(len(run) == 1 for run in runs.values()):
        return SensorFiles([], {})
    first = {sensor: path for run in reversed(runs.values()) for sensor, path in run.items()}
    fields = {sensor: _fields(first[sensor]) for sensor in sorted(first)}
    # With the same columns, walk_1.csv and run_1.csv are two recordings.
    distinct = len(set(fields.values())) > 1
    return SensorFiles(list(runs.values()), fields) if distinct else SensorFiles([], {})


def choose_columns(recording: Recording, selectors: Sequence[str]) -> Recording:
    """Keep the columns that selectors of the form `:column` name, if there are any."""
    fields = [column_field(selector[1:]) for selector in selectors if selector.startswith(":")]
    if not fields:
        return recording
    (series,) = recording.series
    for field in fields:
        if field not in series.channels:
            raise SpikeError(f"there is no column {field}{suggestion(field, series.channels)}")
    samples = series.samples[:, [series.channels.index(field) for field in fields]]
    return replace(recording, series=(replace(series, channels=tuple(fields), samples=samples),))


def _fields(path: Path) -> frozenset[str]:
    with blaming(path):
        return frozenset(map(column_field, find_layout(path).names))
