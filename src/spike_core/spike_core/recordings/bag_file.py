"""A ROS 1 or ROS 2 bag as a stream of CDR messages."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection, MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from spike_core.base.errors import SpikeError
from spike_core.recordings.decoding import Decode

SAMPLE, SEGMENT, TEACH = (f"spike_msgs/msg/{name}" for name in ("Sample", "Segment", "Teach"))
LESSON = "spike_msgs/msg/Lesson"

# The same as in spike_msgs, which is absent where there is no ROS. A test compares them.
_SPAN = "builtin_interfaces/Time start\nbuiltin_interfaces/Time end\n"
_DEFINITIONS = {
    SAMPLE: "std_msgs/Header header\nfloat64[] data",
    SEGMENT: _SPAN,
    TEACH: f"string label\n{_SPAN}float64 last_s",
    LESSON: (
        "uint8 LEARNED=0\nuint8 REFUSED=1\nuint8 UNDONE=2\nuint8 status\nstring label\n"
        f"{_SPAN}string message\nfloat64 seconds\nuint32 state\nbool saved\n"
        "string[] classes\nfloat32[] before\nfloat32[] after"
    ),
}


def standard_types() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for kind, definition in _DEFINITIONS.items():
        store.register(get_types_from_msg(definition, kind))
    return store


class BagFile:
    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self._stores: dict[str, Typestore] = {}
        self._standard = standard_types()
        self.connections: list[Connection] = [c for c in reader.connections if c.msgcount]
        self.topics = {connection.topic: connection for connection in self.connections}

    def decoder(self, topic: str) -> Decode:
        return partial(self._store(topic).deserialize_cdr, typename=self.topics[topic].msgtype)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
        """(topic, arrival time, CDR), one at a time. Other topics are never decoded."""
        chosen = [connection for connection in self.connections if connection.topic in topics]
        old = isinstance(self._reader, rosbag1.Reader)
        for connection, arrival_ns, raw in self._reader.messages(chosen) if chosen else ():
            if old:
                raw = self._from_ros1(connection, raw)
            yield connection.topic, arrival_ns, raw

    def _from_ros1(self, connection: Connection, raw: bytes) -> bytes:
        """Empty for a damaged message, which then fails to decode like any other."""
        store = self._store(connection.topic)
        try:
            return bytes(store.ros1_to_cdr(raw, connection.msgtype))
        except Exception:  # rosbags raises whatever the bytes lead it to
            return b""

    def _store(self, topic: str) -> Typestore:
        if topic not in self._stores:
            self._stores[topic] = self._types_of(self.topics[topic])
        return self._stores[topic]

    def _types_of(self, connection: Connection) -> Typestore:
        """Each topic's types are kept apart, so that an odd one spoils no other."""
        kind, (form, text) = connection.msgtype, connection.msgdef
        if form == MessageDefinitionFormat.NONE or not text.strip():
            if kind not in self._standard.types:
                raise SpikeError(f"{connection.topic}: the bag does not define the type {kind}")
            return self._standard
        if form == MessageDefinitionFormat.MSG:
            types = get_types_from_msg(text, kind)
        else:
            parts = filter(str.strip, re.split(r"={80}\nIDL: .*\n", text))
            types = {k: v for part in parts for k, v in get_types_from_idl(part).items()}
        header = "std_msgs/msg/Header"  # in ROS 1 it has a field that `ros1_to_cdr` drops
        store = get_typestore(Stores.EMPTY)
        store.register({**types, header: self._standard.fielddefs[header]})
        return store


@contextmanager
def open_bag(path: Path) -> Iterator[BagFile]:
    try:
        with (rosbag1.Reader if path.suffix == ".bag" and path.is_file() else rosbag2.Reader)(
            path
        ) as reader:
            yield BagFile(reader)
    except (SpikeError, GeneratorExit):
        raise
    except Exception as error:  # rosbags passes on whatever its three storage libraries raise
        raise SpikeError(
            f"the bag is truncated or damaged ({error or type(error).__name__})"
        ) from error
