"""The rows of a damaged sqlite file, straight from its pages.

The pages that lead to the rows are written after them, so sqlite itself may reach none of the rows
of a file that was cut. See https://www.sqlite.org/fileformat.html.
"""

import struct
from typing import BinaryIO, NamedTuple

Value = int | bytes | None

_TABLE_LEAF = 0x0D
_USUAL_PAGE = 4096
_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)  # of the values of each fixed type
_ZERO, _ONE, _BLOB = 8, 9, 12


class Row(NamedTuple):
    key: int
    types: list[int]
    start: bytes  # of the values: as much as is on the row's own page
    next_page: int


class Pages:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = _USUAL_PAGE
        size = int.from_bytes(self._page(1)[16:18], "big")
        self._size = 65536 if size == 1 else size if size >= 512 else _USUAL_PAGE
        self.numbers = range(2, file.seek(0, 2) // self._size + 1)

    def rows(self, number: int) -> list[Row]:
        """Of whichever table the page belongs to. None at all, if any of them is damaged."""
        page = self._page(number)
        if page[0] != _TABLE_LEAF:
            return []
        try:
            places = struct.unpack_from(f">{int.from_bytes(page[3:5], 'big')}H", page, 8)
            return [self._row(page, at) for at in places]
        except (IndexError, ValueError, struct.error):
            return []

    def values(self, row: Row, count: int | None = None) -> list[Value] | None:
        """The first `count` of them. None if they go on in a page that is lost."""
        types = row.types[:count]
        data, number, needed = bytearray(row.start), row.next_page, sum(map(_size_of, types))
        while len(data) < needed:
            if number not in self.numbers or not any(page := self._page(number)):
                return None
            number = int.from_bytes(page[:4], "big")
            data += page[4:]
        values: list[Value] = []
        at = 0
        for kind in types:
            own = bytes(data[at : at + _size_of(kind)])
            at += len(own)
            whole = (
                kind - _ZERO if kind in (_ZERO, _ONE) else int.from_bytes(own, "big", signed=True)
            )
            values.append(own if kind >= _BLOB else whole if kind else None)
        return values

    def _page(self, number: int) -> bytes:
        self._file.seek((number - 1) * self._size)
        return self._file.read(self._size)

    def _row(self, page: bytes, at: int) -> Row:
        size, at = _varint(page, at)
        key, start = _varint(page, at)
        local = self._local_size(size)
        header_size, at = _varint(page, start)
        types = []
        while at < start + header_size:
            kind, at = _varint(page, at)
            types.append(kind)
        if not types or header_size + sum(map(_size_of, types)) != size:
            raise ValueError("the row's values do not add up to its size")
        end = start + local
        next_page = int.from_bytes(page[end : end + 4], "big") if local < size else 0
        return Row(key, types, page[at:end], next_page)

    def _local_size(self, size: int) -> int:
        most = self._size - 35
        if size <= most:
            return size
        least = (self._size - 12) * 32 // 255 - 23
        local = least + (size - least) % (self._size - 4)
        return local if local <= most else least


def _size_of(kind: int) -> int:
    return (kind - _BLOB) // 2 if kind >= _BLOB else _SIZES[kind]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends. No number here needs the ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("too long for a size or a key")
