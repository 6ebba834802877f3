"""Serialized sensor messages to stamps and values, for bags and live topics alike."""

import math
import struct
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.channels import channel_name, split_channel
from spike_core.recordings.decoding import Decode, tolerant
from spike_core.recordings.fields import JOINT_STATE, choose_fields, joint_values, leaves, value_at
from spike_core.recordings.mixing import Turns, TurnsByField, present
from spike_core.recordings.recording import NO_STAMP, SECOND

Sample = tuple[int, Sequence[float]]  # a stamp, and the values of the chosen fields

PROBE_MESSAGES = 64
PROBE_NS = 5 * SECOND
_BACKLOG = 20_000  # messages kept per topic while others are awaited

# A header, then nothing but float64: read without building a message, in a tenth of the time.
FLAT_TYPES = (
    "sensor_msgs/msg/Imu",
    "sensor_msgs/msg/MagneticField",
    "geometry_msgs/msg/WrenchStamped",
    "geometry_msgs/msg/TwistStamped",
)
_HEADER = struct.Struct("<HxxiII")
_LITTLE_ENDIAN = 0x0100


def nanoseconds(time: Any) -> int:
    return int(time.sec) * SECOND + int(time.nanosec)


def stamp_of(message: Any) -> int:
    stamp = getattr(getattr(message, "header", message), "stamp", None)
    return (nanoseconds(stamp) if hasattr(stamp, "nanosec") else 0) or NO_STAMP


def frame_of(message: Any) -> str:
    return getattr(getattr(message, "header", None), "frame_id", "")


def probed(times_ns: Array) -> Array:
    """The first of a sensor's times: those that a live encoder sees before it starts."""
    first = times_ns[:PROBE_MESSAGES]
    return np.asarray(first[first - first[0] < PROBE_NS])


class MessageReader:
    """`read` gives None for a message that cannot be decoded, as `decode` must.

    After it, `mixing` says why the topic seems to be a mix of several sensors, if it does.
    """

    def __init__(self, kind: str, decode: Decode, fields: Sequence[str], example: Any) -> None:
        self._kind, self._decode, self.fields = kind, decode, fields
        self._paths = [field.split(".") for field in fields]
        self._every_field = frozenset(fields)
        self.mixing = ""
        self._turns = Turns()
        self._turns_by_joint = TurnsByField()
        self.read: Callable[[bytes], Sample | None] = self.read_decoded
        order = [name for name, _ in leaves(example)] if kind in FLAT_TYPES else []
        if len(fields) > 1 and set(fields) <= set(order):
            self._body = struct.Struct(f"<{len(order)}d")
            self._pick = itemgetter(*map(order.index, fields))
            self.read = self.read_flat

    def read_decoded(self, raw: bytes) -> Sample | None:
        message = self._decode(raw)
        if message is None:
            return None
        stamp_ns, frame = stamp_of(message), frame_of(message).encode()
        if self._kind == JOINT_STATE:
            joints = joint_values(message)
            values = [joints.get(name, math.nan) for name in self.fields]
            given = present(self.fields, values) if math.isnan(sum(values)) else self._every_field
            self._turns_by_joint.of(given).see(frame, stamp_ns)
            self.mixing = self._turns_by_joint.cause
            return stamp_ns, values
        self.mixing = self._turns.see(frame, stamp_ns)
        found = (value_at(message, path) for path in self._paths)
        return stamp_ns, [math.nan if value is None else float(value) for value in found]

    def read_flat(self, raw: bytes) -> Sample | None:
        try:
            encoding, seconds, nanos, frame_length = _HEADER.unpack_from(raw)
            values = self._body.unpack_from(raw, 4 + (12 + frame_length + 7) // 8 * 8)
        except struct.error:
            return self.read_decoded(raw)
        if encoding != _LITTLE_ENDIAN:
            return self.read_decoded(raw)
        stamp_ns = seconds * SECOND + nanos or NO_STAMP
        self.mixing = self._turns.see(raw[16 : 15 + frame_length], stamp_ns)
        return stamp_ns, self._pick(values)


class Probe:
    """A topic's first messages, kept until its channels are settled."""

    def __init__(self, topic: str, kind: str, decode: Decode) -> None:
        self.topic, self.kind = topic, kind
        self._decode = tolerant(kind, decode)
        self.messages: deque[tuple[int, bytes]] = deque(maxlen=_BACKLOG)  # with arrival times
        self.undecodable = 0

    def add(self, arrival_ns: int, raw: bytes) -> None:
        """Only those that settle the channels are checked here. The reader checks the rest."""
        if len(self.messages) < PROBE_MESSAGES and self._decode(raw) is None:
            self.undecodable += 1
        else:
            self.messages.append((arrival_ns, raw))

    def unreadable(self) -> SpikeError:
        return SpikeError(f"{self.topic}: its messages cannot be decoded as {self.kind}")

    def full(self, now_ns: int) -> bool:
        waited = bool(self.messages) and now_ns - self.messages[0][0] > PROBE_NS + SECOND // 2
        return waited or len(self.messages) >= PROBE_MESSAGES

    def frame_id(self) -> str:
        return frame_of(self._first(1)[0][1])

    def times_ns(self) -> Array:
        stamps = [(stamp_of(message), arrival) for arrival, message in self._first(PROBE_MESSAGES)]
        return probed(np.array([arrival if s == NO_STAMP else s for s, arrival in stamps]))

    def channels(self, paths: Sequence[str], wanted: Sequence[str]) -> list[str]:
        """What this topic offers. If `wanted` names its channels outright, just those."""
        messages = [message for _, message in self._first(PROBE_MESSAGES)]
        topics_and_fields = [split_channel(channel) for channel in wanted]
        own = [field for topic, field in topics_and_fields if topic == self.topic]
        try:
            fields = choose_fields(self.kind, messages, paths, [f for _, f in topics_and_fields])
        except SpikeError as error:
            raise SpikeError(f"{self.topic}: {error}") from error
        if own and set(own) <= set(fields):
            fields = own
        return [channel_name(self.topic, field) for field in fields]

    def reader(self, channels: Sequence[str]) -> MessageReader:
        fields = [split_channel(channel)[1] for channel in channels]
        return MessageReader(self.kind, self._decode, fields, self._first(1)[0][1])

    def _first(self, count: int) -> list[tuple[int, Any]]:
        """Decoded, with their arrival times."""
        decoded = ((arrival_ns, self._decode(raw)) for arrival_ns, raw in self.messages)
        first = list(islice((pair for pair in decoded if pair[1] is not None), count))
        if not first:
            raise self.unreadable()
        return first
