"""A run saved as a file per sensor, like imu_03.csv and wheels_03.csv."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.channels import IMU_FIELDS, channel_name, column_field, split_channel
from spike_core.recordings.columns import is_meant
from spike_core.recordings.layout import read_layout
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import Recording, Series
from spike_core.recordings.selectors import expand_topics, parse_selectors
from spike_core.recordings.text import blaming

# Where a file's path may name its sensor. The rest of the path is then the same for a whole run.
_PLACES = (
    re.compile(r".*/(?P<sensor>[A-Za-z]+)([_\-.\d][^/]*)"),
    re.compile(r".*/[^/]*[_-](?P<sensor>[A-Za-z]+)\.[^/]*"),
    re.compile(r".*/(?P<sensor>[^/]+?)\.\w+(\.gz)?"),
    re.compile(r".*/(?P<sensor>[^/]+)/data\.csv"),  # EuRoC
)
_PX4_IMU = "_sensor_combined_0.csv"
_NOT_A_SENSORS = re.compile(r"t$|.*(time|stamp|elapsed|header|label|class|activity)", re.IGNORECASE)

Run = dict[str, Path]  # each sensor's file


@dataclass(frozen=True)
class SensorFiles:
    runs: list[Run]
    fields: dict[str, frozenset[str]]  # each sensor's columns

    @cached_property
    def paths(self) -> set[Path]:
        return {path for run in self.runs for path in run.values()}

    def fills_folder(self, path: Path) -> bool:
        """Whether the file's name is just its sensor's, so that its folder holds one run."""
        bare = path.name.partition(".")[0] in (*self.fields, "data")
        return path in self.paths and (bare or path.name.endswith(_PX4_IMU))

    def chosen(self, topics: Sequence[str], channels: Sequence[str]) -> list[Run]:
        """The sensors that are named, or else the model's, or else the IMUs, or else all."""
        own = parse_selectors(topic for topic in topics if not topic.startswith(":"))
        named = list(expand_topics(own, self.fields, self.fields)) if self.runs else []
        if unknown := [name for name in named if name not in self.fields]:
            raise SpikeError(f"there are no {unknown[0]} files, only {listing(self.fields)}")
        wanted = {column_field(split_channel(c)[1]) for c in channels} or set(IMU_FIELDS)
        trained = {split_channel(channel)[0] for channel in channels}
        sensors = (
            named
            or (sorted(trained) if trained <= self.fields.keys() else [])
            or [s for s, fields in self.fields.items() if fields >= wanted]
            or [s for s, fields in self.fields.items() if fields & wanted]
            or [s for s, fields in self.fields.items() if fields]
        )
        alike = len({self.fields[sensor] for sensor in sensors}) < len(sensors)
        guessed = not named and set(sensors) != trained
        if alike and guessed and any(map(self.fills_folder, self.runs[0].values())):
            raise SpikeError(
                f"{listing(sensors)} may be sensors of one run, or recordings of their own: "
                "name the sensors with --topic, or move the tables with other columns away"
            )
        for run in self.runs:
            if missing := [sensor for sensor in sensors if sensor not in run]:
                raise SpikeError(
                    f"{next(iter(run.values())).name} has no {missing[0]} file beside it"
                )
        return [{sensor: run[sensor] for sensor in sensors} for run in self.runs]

    def fuse(self, parts: dict[str, list[Recording]], wanted: Sequence[str]) -> Recording:
        if split := [found[0].name for found in parts.values() if len(found) > 1]:
            raise SpikeError(f"{split[0]} is one of several runs in its file: split the file")
        own = {sensor: found[0] for sensor, found in parts.items()}
        series = tuple(_of_sensor(s, one, wanted) for s, part in own.items() for one in part.series)
        lead = max(own.values(), key=lambda part: bool(part.intervals))
        remarks = [remark for part in own.values() for remark in part.remarks]
        if unused := [sensor for sensor in self.fields if sensor not in parts]:
            remarks.append(f"left out, unless --topic names them: the files of {listing(unused)}")
        return replace(lead, series=series, remarks=tuple(remarks))


def pair_sensor_files(tables: Sequence[Path], encoding: str) -> SensorFiles:
    """Files are one run's if their paths differ in one place alone, and so do their columns."""
    found = list(_pairings(tables, encoding))
    # A run that lacks a sensor is an error later, unless another pairing leaves no gap.
    whole = (one for one in found if all(len(run) == len(one.fields) for run in one.runs))
    fallback = found[0] if found else SensorFiles([], {})
    return max(whole, key=lambda one: len(one.paths), default=fallback)


def _pairings(tables: Sequence[Path], encoding: str) -> Iterator[SensorFiles]:
    # ulog2csv names each file after the log and then the topic.
    logs = [
        re.escape(path.name.removesuffix(_PX4_IMU))
        for path in tables
        if path.name.endswith(_PX4_IMU)
    ]
    px4 = re.compile(rf".*/(?:{'|'.join(logs)})_(?P<sensor>\w+)\.csv")
    for place in [px4] if logs else _PLACES:
        runs: dict[tuple[str, str], Run] = {}
        for path in tables:
            if match := place.fullmatch(text := str(path.absolute())):
                start, end = match.span("sensor")
                runs.setdefault((text[:start], text[end:]), {})[match["sensor"]] = path
        if all(len(run) == 1 for run in runs.values()):
            continue
        first = {sensor: path for run in reversed(runs.values()) for sensor, path in run.items()}
        fields = {sensor: _fields(sensor, first[sensor], encoding) for sensor in sorted(first)}
        # With much the same columns, walk_1.csv and run_1.csv are two recordings.
        kinds = set(filter(None, fields.values()))
        if any(2 * len(a & b) <= min(len(a), len(b)) for a, b in combinations(kinds, 2)):
            yield SensorFiles(list(runs.values()), fields)


def own_reading(path: Path, run: Run, reading: Reading) -> Reading:
    """For one file of a run: without the columns that only the other files have."""

    def has(file: Path, pattern: str) -> bool:
        return any(is_meant(name, pattern) for name in _names(file, reading.encoding))

    def is_own(pattern: str) -> bool:
        return not pattern or has(path, pattern) or not any(has(f, pattern) for f in run.values())

    return replace(
        reading,
        topics=[topic for topic in reading.topics if topic.startswith(":")],
        keep=list(filter(is_own, reading.keep)),
        drop=list(filter(is_own, reading.drop)),
        time=reading.time if is_own(reading.time) else "",
        label_column=reading.label_column if is_own(reading.label_column) else "none",
    )


def _names(path: Path, encoding: str) -> list[str]:
    try:
        with blaming(path):
            return read_layout(path, encoding).names
    except SpikeError:  # phones save empty files too; the error comes if this one is chosen
        return []


def _fields(sensor: str, path: Path, encoding: str) -> frozenset[str]:
    names = (name for name in _names(path, encoding) if not _NOT_A_SENSORS.match(name))
    return frozenset(_field(sensor, name) for name in names)


def _field(sensor: str, column: str) -> str:
    """The x of Gyroscope.csv is the Imu message's `angular_velocity.x`."""
    joined = column_field(f"{sensor}_{column}")
    return joined if joined in IMU_FIELDS else column_field(column)


def _of_sensor(sensor: str, series: Series, wanted: Sequence[str]) -> Series:
    """Named after the sensor. Bare axes, which phones write as z, y, x, are put in order."""
    fields = [f if f"{sensor}:{f}" in wanted else _field(sensor, f) for f in series.channels]
    order = sorted(
        range(len(fields)), key=lambda n: "" if fields[n] == series.channels[n] else fields[n]
    )
    names = tuple(channel_name(sensor, fields[n]) for n in order)
    return replace(series, channels=names, samples=series.samples.take(order, axis=1))
