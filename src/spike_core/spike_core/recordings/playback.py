"""Recordings as the messages that would have carried them, for the replay node and for bags."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from spike_core.base.errors import SpikeError
from spike_core.recordings.bag_types import SAMPLE, SEGMENT, TEACH, standard_types
from spike_core.recordings.channels import IMU_FIELDS, is_imu, match_channels, split_channel
from spike_core.recordings.fields import IMU
from spike_core.recordings.recording import SECOND, Recording, Series

_BETWEEN_STREAMS_NS = 10 * SECOND  # a jump to the encoder, which therefore starts afresh


class Event(NamedTuple):
    time_ns: int
    topic: str
    data: bytes  # CDR


class Playback:
    """Segments follow each other with no gap. Each stream starts after a jump in time."""

    def __init__(self, recordings: Sequence[Recording], channels: Sequence[str] = ()) -> None:
        """An array has no names, so its numbers go out in the order of `channels`, if given."""
        offered = recordings[0].channels
        with suppress(SpikeError):  # a model may spell a channel in another way
            channels = [offered[place] for place in match_channels(channels, offered)]
        self._order = [split_channel(channel)[1] for channel in (*channels, *offered)]
        self._recordings, self._store = recordings, standard_types()
        self.sensors = dict(map(_topic_and_type, recordings[0].series))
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
        topic, kind = _topic_and_type(series)
        types, samples = self._store.types, series.samples.astype(np.float64)
        fields = [split_channel(channel)[1] for channel in series.channels]
        order = (
            IMU_FIELDS
            if kind == IMU
            else [f for f in dict.fromkeys([*self._order, *fields]) if f in fields]
        )
        samples = samples.take([fields.index(field) for field in order], axis=1)
        vector, unknown = types["geometry_msgs/msg/Vector3"], np.zeros(9)
        # By the message's definition, a covariance that starts with -1 means no orientation.
        orientation = types["geometry_msgs/msg/Quaternion"](0.0, 0.0, 0.0, 1.0), -np.eye(1, 9)[0]
        for time_ns, row in zip((series.times_ns + shift).tolist(), samples, strict=True):
            header = types["std_msgs/msg/Header"](self._time(time_ns), "sensor")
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


def _topic_and_type(series: Series) -> tuple[str, str]:
    topic = split_channel(series.channels[0])[0].strip("/")
    if is_imu(series.channels):
        return "imu/data" if topic in ("", "imu") else topic, IMU
    return topic or "samples", SAMPLE
