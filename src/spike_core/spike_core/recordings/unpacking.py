"""Decompression that gives what there is of a stream that was cut short."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # CDR starts with a zero, so no plain message looks like this


def unpack_file(source: Path, target: Path) -> bool:
    """False if only its first part could be written."""
    with (
        zstd.open(source) as packed,
        target.open("wb") as plain,
        suppress(EOFError, zstd.ZstdError),
    ):
        shutil.copyfileobj(packed, plain, 4096)  # the piece that holds the cut is lost
        return True
    return False


def unpack_chunk(data: bytes, compression: str, size: int) -> bytes:
    """At most `size` bytes, and none if the data is damaged."""
    if not compression:
        return data
    decompressor = {"zstd": zstd.ZstdDecompressor, "lz4": lz4.frame.LZ4FrameDecompressor}
    try:
        return bytes(decompressor[compression]().decompress(data, max_length=size))
    except (KeyError, RuntimeError, OverflowError, zstd.ZstdError):
        return b""


def unpack_message(raw: bytes) -> bytes:
    """Empty for a damaged message, which then fails to decode like any other."""
    if raw[:4] != _ZSTD_MAGIC:
        return raw
    try:
        return zstd.decompress(raw)
    except zstd.ZstdError:
        return b""
