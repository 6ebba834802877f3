"""A ROS 1 or ROS 2 bag as a stream of CDR messages. Nothing in or beside it is ever changed."""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from rosbags import rosbag1
from rosbags.interfaces import Connection, ConnectionExtRosbag1, MessageDefinitionFormat
from rosbags.typesys.store import Typestore

from spike_core.base.errors import SpikeError, listing, suggestion
from spike_core.recordings.bag_folder import contents, is_ros_1
from spike_core.recordings.bag_mcap import open_mcap
from spike_core.recordings.bag_part import Part
from spike_core.recordings.bag_sqlite import open_sqlite
from spike_core.recordings.bag_types import Definitions
from spike_core.recordings.decoding import Decode
from spike_core.recordings.probe import Probe
from spike_core.recordings.unpacking import unpack_file, unpack_message


class BagFile:
    """`topics` has one connection for each topic, with the count of all its messages."""

    def __init__(self, parts: Sequence[Part], definitions: Definitions, remarks: list[str]) -> None:
        self._parts, self.definitions, self.remarks = parts, definitions, remarks
        self._stores: dict[str, Typestore] = {}
        connections = [c for part in parts for c in part.connections if c.msgcount]
        counts = Counter[str]()
        for connection in connections:
            counts[connection.topic] += connection.msgcount
        best = sorted(connections, key=lambda c: c.msgdef.format != MessageDefinitionFormat.NONE)
        by_topic = {connection.topic: connection for connection in best}
        self.topics = {topic: by_topic[topic]._replace(msgcount=n) for topic, n in counts.items()}

    def find(self, topic: str) -> str:
        """Its name in the bag, which may have a slash more or less."""
        for name in (topic, f"/{topic}", topic.lstrip("/")):
            if name in self.topics:
                return name
        hint = suggestion(topic, self.topics) or f", only {listing(self.topics)}"
        raise SpikeError(f"there is no topic {topic}{hint}")

    def probe(self, topic: str) -> Probe:
        return Probe(topic, self.topics[topic].msgtype, self.decoder(topic), most=None)

    def type_source(self, topic: str) -> str:
        """To end an error with, if a file that may be of another version defines the type."""
        file = self.definitions.used.get(self.topics[topic].msgtype)
        return f" by {file}: give --msg the version that was recorded" if file else ""

    def decoder(self, topic: str) -> Decode:
        return partial(self._store(topic).deserialize_cdr, typename=self.topics[topic].msgtype)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
        """(topic, arrival time, CDR), one at a time. Other topics are never decoded."""
        for part in self._parts:
            chosen = [c for c in part.connections if c.topic in topics and c.msgcount]
            for connection, arrival_ns, raw in part.messages(chosen) if chosen else ():
                old = isinstance(connection.ext, ConnectionExtRosbag1)
                plain = self._from_ros1(connection, raw) if old else unpack_message(raw)
                yield connection.topic, arrival_ns, plain

    def _from_ros1(self, connection: Connection, raw: bytes) -> bytes:
        """Empty for a damaged message, which then fails to decode like any other."""
        store = self._store(connection.topic)
        try:
            return bytes(store.ros1_to_cdr(raw, connection.msgtype))
        except Exception:  # rosbags raises whatever the bytes lead it to
            return b""

    def _store(self, topic: str) -> Typestore:
        if topic not in self._stores:
            self._stores[topic] = self.definitions.store_for(self.topics[topic])
        return self._stores[topic]


@contextmanager
def open_bag(path: Path, msg_paths: Sequence[str | Path] = ()) -> Iterator[BagFile]:
    definitions = Definitions(msg_paths)
    files, remarks = contents(path)
    with _naming_damage(), ExitStack() as stack:
        parts = [_open_part(file, stack) for file in files]
        if not any(part.count for part in parts):
            cause = "is empty" if all(p.whole for p in parts) else "is truncated or damaged"
            names = listing(file.name for file in files) if files else "any .db3 or .mcap file"
            raise SpikeError(f"the bag {cause}: there is no whole message in {names}")
        for file, part in zip(files, parts, strict=True):
            if not part.whole:
                saved = f"its {part.count:,} whole messages are" if part.count else "none of it is"
                remarks.append(f"{file.name} is unfinished or damaged, and {saved} recovered")
        yield BagFile(parts, definitions, remarks)


def arrival_span(file: Path) -> tuple[int, int] | None:
    """Of one storage file, if it holds any message."""
    with _naming_damage(), ExitStack() as stack:
        part = _open_part(file, stack)
        return (part.first_ns, part.last_ns) if part.count else None


def _open_part(file: Path, stack: ExitStack) -> Part:
    if file.suffix == ".zstd":
        plain = Path(stack.enter_context(tempfile.TemporaryDirectory()), file.stem)
        whole = unpack_file(file, plain)
        part = _open_part(plain, stack)
        return replace(part, whole=part.whole and whole)
    if not is_ros_1(file):
        return open_mcap(file, stack) if file.suffix == ".mcap" else open_sqlite(file, stack)
    try:
        reader = stack.enter_context(rosbag1.Reader(file))
    except rosbag1.ReaderError as error:
        raise SpikeError(
            f"the bag is truncated or damaged ({error}): run `rosbag reindex` on a copy of it"
        ) from error
    return Part(reader.connections, reader.messages, reader.start_time, reader.end_time)


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (SpikeError, OSError):
        raise
    except Exception as error:  # rosbags passes on whatever its storage libraries raise
        raise SpikeError(
            f"the bag is truncated or damaged ({error or type(error).__name__})"
        ) from error
