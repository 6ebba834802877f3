"""A sqlite3 storage file, with all that a killed recorder left in it or beside it."""

import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from rosbags.interfaces import Connection

from spike_core.recordings.bag_part import Part, connection
from spike_core.recordings.bag_salvage import salvage

_LOGS = ("-wal", "-journal")


def open_sqlite(path: Path, stack: ExitStack) -> Part:
    logs = [log for end in _LOGS if (log := Path(f"{path}{end}")).is_file() and log.stat().st_size]
    if logs:
        # sqlite merges a log into its database, so it is given a copy of both.
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        path, *_ = [shutil.copyfile(file, scratch / file.name) for file in (path, *logs)]
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path)) as merging:
            merging.execute("PRAGMA journal_mode = DELETE")
    with suppress(sqlite3.DatabaseError):
        address = f"{path.absolute().as_uri()}?immutable=1"  # which makes no file beside it
        database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
        return _indexed(database, whole=not logs)
    return salvage(stack.enter_context(path.open("rb")))


def _indexed(database: sqlite3.Connection, whole: bool) -> Part:
    counts = Counter(dict(database.execute("SELECT topic_id, count(*) FROM messages GROUP BY 1")))
    query = "SELECT count(timestamp), min(timestamp), max(timestamp) FROM messages"
    indexed, first_ns, last_ns = database.execute(query).fetchone()
    connections = _connections(database, counts)
    if indexed != sum(one.msgcount for one in connections):
        raise sqlite3.DatabaseError("the index, the messages and the topics disagree")
    return Part(connections, partial(_in_order, database), first_ns or 0, last_ns or 0, whole)


def _connections(database: sqlite3.Connection, counts: Counter[int]) -> list[Connection]:
    """Later releases have added columns and tables. Humble has no definitions."""
    definitions = {}
    with suppress(sqlite3.DatabaseError):
        query = "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions"
        definitions = {kind: (encoding, text) for kind, encoding, text in database.execute(query)}
    cursor = database.execute("SELECT * FROM topics")
    names = [column[0] for column in cursor.description]
    topics = [dict(zip(names, row, strict=True)) for row in cursor]
    return [
        connection(
            topic["id"],
            topic["name"],
            topic["type"],
            definitions.get(topic["type"], ("", "")),
            topic["serialization_format"],
            topic.get("offered_qos_profiles", ""),
            counts[topic["id"]],
        )
        for topic in topics
    ]


def _in_order(
    database: sqlite3.Connection, chosen: Collection[Connection]
) -> Iterator[tuple[Connection, int, bytes]]:
    by_number = {one.id: one for one in chosen}
    marks = ", ".join("?" * len(by_number))
    query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({marks}) ORDER BY 2"
    for number, time_ns, raw in database.execute(query, list(by_number)):
        yield by_number[number], time_ns, raw
