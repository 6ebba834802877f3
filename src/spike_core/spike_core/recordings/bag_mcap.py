"""An MCAP file: by its index if it has one, and else record by record, as far as they are whole.

A record is an opcode, a length and a body. See https://mcap.dev/spec.
"""

import struct
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import McapReader

from spike_core.recordings.bag_part import Part, connection
from spike_core.recordings.unpacking import unpack_chunk

_MAGIC = b"\x89MCAP0\r\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 0x03, 0x04, 0x05, 0x06, 0x0F
_DAMAGE = -1  # no opcode: it stands for a chunk that could not be read
_RECORD = struct.Struct("<BQ")
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")  # channel, arrival time
_CHUNK_HEAD = struct.Struct("<16xQI")  # size and checksum, once unpacked


def open_mcap(path: Path, stack: ExitStack) -> Part:
    reader = McapReader(path)
    with suppress(Exception):  # rosbags raises whatever the bytes lead it to
        reader.open()
        stack.callback(reader.close)
        if any(chunk.channel_count for chunk in reader.chunks):
            times = reader.metadata
            return Part(reader.connections, reader.messages, times.start_time, times.end_time)
    return _scanned(path)


def _scanned(path: Path) -> Part:
    schemas: dict[int, list[str]] = {}
    channels: dict[int, bytes] = {}
    counts, opcodes = Counter[int](), set()
    first_ns, last_ns = 2**64, 0
    for opcode, body in _records(path):
        opcodes.add(opcode)
        if opcode == _MESSAGE:
            number, time_ns = _MESSAGE_HEAD.unpack_from(body)
            counts[number] += 1
            first_ns, last_ns = min(first_ns, time_ns), max(last_ns, time_ns)
        elif opcode == _SCHEMA:
            schemas[int.from_bytes(body[:2], "little")] = [t.decode() for t in _texts(body[2:])]
        elif opcode == _CHANNEL:
            channels[int.from_bytes(body[:2], "little")] = body
    connections = []
    for number, body in channels.items():
        kind, encoding, text, *_ = schemas.get(int.from_bytes(body[2:4], "little"), [""] * 3)
        topic, form, pairs, *_ = _texts(body[4:])
        extras = _texts(pairs)
        qos = dict(zip(extras[::2], extras[1::2], strict=True)).get(b"offered_qos_profiles", b"")
        names = topic.decode(), kind, (encoding, text), form.decode(), qos.decode()
        connections.append(connection(number, *names, counts[number]))
    whole = _DATA_END in opcodes and _DAMAGE not in opcodes
    return Part(connections, partial(_messages, path), first_ns, last_ns, whole)


def _messages(
    path: Path, chosen: Collection[Connection]
) -> Iterator[tuple[Connection, int, bytes]]:
    by_number = {one.id: one for one in chosen}
    for opcode, body in _records(path):
        if opcode == _MESSAGE:
            number, time_ns = _MESSAGE_HEAD.unpack_from(body)
            if number in by_number:
                yield by_number[number], time_ns, body[_MESSAGE_HEAD.size :]


def _records(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each whole record, with those of a chunk in its place."""
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            return
        for opcode, body, whole in _framed(file, path.stat().st_size):
            if opcode == _CHUNK:
                yield from _unchunked(body, whole)
            elif whole:
                yield opcode, body


def _unchunked(body: bytes, whole: bool) -> Iterator[tuple[int, bytes]]:
    if len(body) < _CHUNK_HEAD.size + 4:
        return
    size, checksum = _CHUNK_HEAD.unpack_from(body)
    (length,) = struct.unpack_from("<I", body, _CHUNK_HEAD.size)
    name_at = _CHUNK_HEAD.size + 4
    compression = body[name_at : name_at + length].decode(errors="replace")
    data = unpack_chunk(body[name_at + length + 8 :], compression, size)
    if whole and (len(data) != size or checksum not in (0, zlib.crc32(data))):
        yield _DAMAGE, b""
        return
    yield from ((op, inner) for op, inner, intact in _framed(BytesIO(data), len(data)) if intact)


def _framed(stream: BinaryIO, size: int) -> Iterator[tuple[int, bytes, bool]]:
    """Each record, and whether it is whole.

    After a power cut a file may end in zeros. They may begin inside the record before them.
    """
    head = stream.read(_RECORD.size)
    while len(head) == _RECORD.size and head[0]:
        opcode, length = _RECORD.unpack(head)
        body = stream.read(min(length, size - stream.tell()))
        head = stream.read(_RECORD.size)
        zeros_follow = head[:1] == b"\0"
        sound = opcode != _MESSAGE or length >= _MESSAGE_HEAD.size
        yield opcode, body, len(body) == length and sound and not zeros_follow


def _texts(data: bytes) -> list[bytes]:
    """Fields that each start with their length."""
    texts, at = [], 0
    while at < len(data):
        length = int.from_bytes(data[at : at + 4], "little")
        texts.append(data[at + 4 : at + 4 + length])
        at += 4 + length
    return texts
