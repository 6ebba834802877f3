"""The topics and messages that are left in a damaged sqlite3 storage file.

A page does not say which table it belongs to, so each row is known by the types of its values.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from typing import BinaryIO

from rosbags.interfaces import Connection

from spike_core.recordings.bag_part import Part, connection
from spike_core.recordings.sqlite_pages import Pages, Row


def salvage(file: BinaryIO) -> Part:
    pages, counts = Pages(file), Counter[int]()
    first_keys: dict[int, int] = {}  # of the pages with messages
    texts: dict[tuple[int, ...], list[str]] = {}
    first_ns, last_ns = 2**63, 0
    for number in pages.numbers:
        for row in pages.rows(number):
            if head := _head(pages, row):
                first_keys.setdefault(number, row.key)
                counts[head[0]] += 1
                first_ns, last_ns = min(first_ns, head[1]), max(last_ns, head[1])
            elif values := pages.values(row):
                own = [v.decode(errors="replace") for v in values[1:] if isinstance(v, bytes)]
                texts[row.key, number] = [*own, "", "", "", ""]
    definitions = {own[0]: (own[1], own[2]) for own in texts.values() if own[1].startswith("ros2")}
    connections = [
        connection(key, topic, kind, definitions.get(kind, ("", "")), form, qos, counts[key])
        for (key, _), (topic, kind, form, qos, *_) in texts.items()
        if form == "cdr"
    ]
    in_order = sorted(first_keys, key=first_keys.__getitem__)
    return Part(connections, partial(_messages, pages, in_order), first_ns, last_ns, whole=False)


def _head(pages: Pages, row: Row) -> tuple[int, int] | None:
    """A message's topic and arrival time. None for a row of another table."""
    values = pages.values(row, 3) if len(row.types) == 4 and row.types[3] % 2 == 0 else None
    if values and isinstance(values[1], int) and isinstance(values[2], int):
        return values[1], values[2]
    return None


def _messages(
    pages: Pages, numbers: list[int], chosen: Collection[Connection]
) -> Iterator[tuple[Connection, int, bytes]]:
    by_number, last_key = {one.id: one for one in chosen}, 0
    for row in (row for number in numbers for row in pages.rows(number)):
        head = _head(pages, row)
        # A page that was being split may have left its rows twice.
        if head and head[0] in by_number and row.key > last_key:
            last_key, values = row.key, pages.values(row)
            if values and isinstance(values[3], bytes):
                yield by_number[head[0]], head[1], values[3]
