"""Serialized sensor messages to stamps and values, for bags and live topics alike."""

import math
import struct
from collections.abc import Callable, Sequence
from numbers import Integral
from operator import itemgetter
from typing import Any

from spike_core.recordings.decoding import Decode
from spike_core.recordings.fields import (
    JOINT_STATE,
    SAMPLE,
    joint_values,
    leaves,
    sample_values,
    value_at,
)
from spike_core.recordings.mixing import Turns, TurnsByField, present
from spike_core.recordings.recording import NO_STAMP, SECOND

Sample = tuple[int, Sequence[float]]  # a stamp, and the values of the chosen fields

UNDECODABLE = "its messages cannot be decoded"
LACKING = "a selected field is missing, NaN or infinite"

_MOST_LAYOUTS = 256
_EPOCH_US = range(10**15, 4 * 10**15)  # the years 2001 to 2096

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
    if not hasattr(stamp, "nanosec"):
        stamp = getattr(message, "timestamp", None)
    if hasattr(stamp, "nanosec"):
        return nanoseconds(stamp) or NO_STAMP
    if isinstance(stamp, Integral) and 0 < int(stamp) < _EPOCH_US.stop:
        # PX4 counts microseconds. Elsewhere only the size of the number can tell its unit.
        kind = getattr(message, "__msgtype__", type(message).__module__)
        if "px4" in kind or int(stamp) in _EPOCH_US:
            return int(stamp) * 1000
    return NO_STAMP


def frame_of(message: Any) -> str:
    return getattr(getattr(message, "header", None), "frame_id", "")


class JointLayouts:
    """The first message with each set of joints, as several publishers may share a topic."""

    def __init__(self) -> None:
        self.examples: dict[tuple[str, ...], Any] = {}

    def see(self, message: Any) -> None:
        if len(self.examples) < _MOST_LAYOUTS:
            self.examples.setdefault(tuple(message.name), message)


class MessageReader:
    """`read` gives None for a message that is no sample, and `refusal` then says why.

    After it, `mixing` says why the topic seems to be a mix of several sensors, if it does.
    """

    def __init__(
        self, kind: str, decode: Decode, fields: Sequence[str], example: Any, layouts: JointLayouts
    ) -> None:
        self._layouts = layouts
        self.refusal = ""
        self._kind, self._decode, self.fields = kind, decode, fields
        self._paths = [field.split(".") for field in fields]
        self._every_field = frozenset(fields)
        self._by_name = kind == SAMPLE and self._every_field <= sample_values(example).keys()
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
            self.refusal = UNDECODABLE
            return None
        stamp_ns, frame = stamp_of(message), frame_of(message).encode()
        if self._kind == JOINT_STATE:
            self._layouts.see(message)
            joints = joint_values(message)
            if joints.keys().isdisjoint(self.fields):  # another publisher's, with its own stamps
                self.refusal = LACKING
                return None
            values = [joints.get(name, math.nan) for name in self.fields]
            given = present(self.fields, values) if math.isnan(sum(values)) else self._every_field
            self._turns_by_joint.of(given).see(frame, stamp_ns)
            self.mixing = self._turns_by_joint.cause
            return stamp_ns, values
        self.mixing = self._turns.see(frame, stamp_ns)
        if self._by_name:  # each message's own, since the next bag may have another order
            named = sample_values(message)
            return stamp_ns, [named.get(name, math.nan) for name in self.fields]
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
