"""Recordings as the messages that would have carried them, for the replay node and for bags."""

import heapq
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.bag_types import SEGMENT, TEACH, standard_types
from spike_core.recordings.channels import (
    IMU_FIELDS,
    by_topic,
    is_unnamed,
    match_channels,
    split_channel,
)
from spike_core.recordings.fields import IMU, NAMES_MARK, SAMPLE
from spike_core.recordings.recording import SECOND, Recording, Series

_BETWEEN_STREAMS_NS = 10 * SECOND  # a jump to the encoder, which therefore starts afresh


class Event(NamedTuple):
    time_ns: int
    topic: str
    data: bytes  # CDR


class _Route(NamedTuple):
    topic: str
    kind: str
    columns: list[int]  # of a series, in the message's order
    names: Sequence[str] = ()  # of a Sample's numbers


class Playback:
    """Segments follow each other with no gap. Each stream starts after a jump in time."""

    def __init__(self, recordings: Sequence[Recording], channels: Sequence[str] = ()) -> None:
        """A Sample's numbers go out in the order of a model's `channels`, if those are given."""
        self._recordings, self._store = recordings, standard_types()
        first = _wanted_first(recordings[0].channels, channels)
        carried = by_topic(list(dict.fromkeys([*first, *recordings[0].channels])))
        layouts = {series.channels: one.name for one in recordings for series in one.series}
        self._routes = {own: _route(own, carried, name) for own, name in layouts.items()}
        self._named = bool(first or not channels)  # else the order is all that can fit the model
        self.sensors = {route.topic: route.kind for route in self._routes.values()}
        self.topics = {**self.sensors, "teach": TEACH}
        if any(recording.segments for recording in recordings):
            self.topics["segment"] = SEGMENT

    def events(self, start_ns: int) -> Iterator[Event]:
        for recording in self._recordings:
            first, end, _ = recording.extent
            step = end - max(int(series.times_ns.max()) for series in recording.series)
            # On whole sample periods, the ticks fall as they do when the file is read directly.
            shift = -((first - start_ns) // max(step, 1)) * max(step, 1)
            streams = [self._notes(recording, shift)]
            streams += (self._samples(series, shift) for series in recording.series)
            yield from heapq.merge(*streams, key=lambda event: event.time_ns)
            start_ns = end + shift + (0 if recording.segments else _BETWEEN_STREAMS_NS)

    def _notes(self, recording: Recording, shift: int) -> Iterator[Event]:
        events = []
        for start, end, _ in recording.segments:
            mark = self._pack(SEGMENT, self._time(start + shift), self._time(end + shift))
            events.append(Event(start + shift, "segment", mark))
        for start, end, label in recording.lessons():
            lesson = self._pack(
                TEACH, label, self._time(start + shift), self._time(end + shift), 0.0
            )
            events.append(Event(end + shift - 1, "teach", lesson))
        return iter(sorted(events))

    def _samples(self, series: Series, shift: int) -> Iterator[Event]:
        topic, kind, columns, names = self._routes[series.channels]
        frame = "sensor"
        if self._named and not is_unnamed(names):
            frame += NAMES_MARK + ":".join(names)
        # The column after the last is the zeros of the vector that half an IMU lacks.
        samples = np.pad(series.samples.astype(np.float64), ((0, 0), (0, 1))).take(columns, axis=1)
        types = self._store.types
        vector, unknown = types["geometry_msgs/msg/Vector3"], np.zeros(9)
        # By the message's definition, a covariance that starts with -1 means no orientation.
        orientation = types["geometry_msgs/msg/Quaternion"](0.0, 0.0, 0.0, 1.0), -np.eye(1, 9)[0]
        for time_ns, row in zip((series.times_ns + shift).tolist(), samples, strict=True):
            header = types["std_msgs/msg/Header"](self._time(time_ns), frame)
            body = (
                (*orientation, vector(*row[3:]), unknown, vector(*row[:3]), unknown)
                if kind == IMU
                else (row,)
            )
            yield Event(time_ns, topic, self._pack(kind, header, *body))

    def _time(self, time_ns: int) -> Any:
        return self._store.types["builtin_interfaces/msg/Time"](*divmod(time_ns, SECOND))

    def _pack(self, kind: str, *fields: Any) -> bytes:
        return bytes(self._store.serialize_cdr(self._store.types[kind](*fields), kind))


def _wanted_first(offered: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The offered channels that a model takes, in its order. Empty if it has none of the names."""
    try:
        return [offered[place] for place in match_channels(wanted, offered)]
    except SpikeError:
        if set(_fields(wanted)) & set(_fields(offered)) and not is_unnamed(wanted):
            raise
        return []


def _route(channels: Sequence[str], carried: dict[str, list[str]], recording: str) -> _Route:
    """`carried` has what each sensor's messages hold. It must be the same in every recording."""
    sensor = split_channel(channels[0])[0]
    sent = carried.get(sensor, channels)
    try:
        columns = match_channels(sent, channels)
    except SpikeError as error:
        raise SpikeError(f"{recording} lacks some of the first's {listing(sent)}") from error
    topic, fields = sensor.strip("/"), _fields(sent)
    vectors = {frozenset(IMU_FIELDS[:3]), frozenset(IMU_FIELDS[3:])}
    is_split_imu = vectors <= {frozenset(_fields(own)) for own in carried.values()}
    if sorted(fields) == sorted(IMU_FIELDS):
        topic = "imu/data" if topic in ("", "imu") else topic
    elif not (is_split_imu and frozenset(fields) in vectors):
        return _Route(topic or "samples", SAMPLE, columns, fields)
    places = dict(zip(fields, columns, strict=True))
    return _Route(topic, IMU, [places.get(field, len(channels)) for field in IMU_FIELDS])


def _fields(channels: Sequence[str]) -> list[str]:
    return [split_channel(channel)[1] for channel in channels]
