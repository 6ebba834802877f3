"""The link's frames, as link.c writes them. docs/link.md has the format."""

import struct
from binascii import crc_hqx
from typing import NamedTuple

import numpy as np
from cobs import cobs

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.encoders.frontend import Frontend
from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.slots import Slots

VERSION = 1
END = b"\0"
HELLO_EVERY = 20  # frames
_HELLO = struct.Struct("<BQI")
_CRC_START, _CRC_BYTES = 0xFFFF, 2


class Hello(NamedTuple):
    version: int
    encoder: int  # its identity
    frames: int  # of spikes since the chip started, modulo 2^32


class SpikeFrame(NamedTuple):
    sequence: int
    bits: Array  # [tick, slot]


def slots_of(frontend: Frontend) -> Slots:
    if not isinstance(frontend.encoder, IntegerEncoder) or not frontend.encoder.slots:
        raise SpikeError(
            "this model is not for a link: use the link.spike that `spike export` wrote, "
            "or a model that was trained or taught from it"
        )
    return frontend.encoder.slots


def unstuffed(data: bytes) -> bytes:
    """The frame between two zero bytes, or nothing if it is damaged."""
    try:
        return bytes(cobs.decode(data))
    except cobs.DecodeError:
        return b""


def read_hello(frame: bytes) -> Hello | None:
    """A later version may add fields at the end."""
    if len(frame) < _HELLO.size + _CRC_BYTES or crc_hqx(frame, _CRC_START):
        return None
    return Hello(*_HELLO.unpack_from(frame))


def read_spikes(frame: bytes, encoder: int, slots: Slots) -> SpikeFrame | None:
    if len(frame) != 1 + payload_bytes(slots) + _CRC_BYTES or not is_from(frame, encoder):
        return None
    if frame[0] >= sequences(slots):
        return None
    payload = np.frombuffer(frame[1:-_CRC_BYTES], np.uint8)
    bits = np.unpackbits(payload, count=slots.frame_ticks * slots.per_tick, bitorder="little")
    return SpikeFrame(frame[0], bits.reshape(slots.frame_ticks, slots.per_tick))


def is_from(frame: bytes, encoder: int) -> bool:
    return len(frame) > _CRC_BYTES and crc_hqx(frame, crc_start(encoder)) == 0


def crc_start(encoder: int) -> int:
    """The checksum of spikes covers the encoder's identity, which then need not be sent."""
    return crc_hqx(encoder.to_bytes(8, "little"), _CRC_START)


def sequences(slots: Slots) -> int:
    """The sequence number wraps at a multiple of the stride, so it tells whose slots these are."""
    return 256 // slots.stride * slots.stride


def payload_bytes(slots: Slots) -> int:
    return -(-slots.frame_ticks * slots.per_tick // 8)


def wire_bytes(slots: Slots) -> tuple[int, int]:
    """At most, of a frame of spikes and of a hello."""
    return _stuffed(1 + payload_bytes(slots)), _stuffed(_HELLO.size)


def bytes_per_second(slots: Slots, tick_rate: float) -> float:
    spikes, hello = wire_bytes(slots)
    return (spikes + hello / HELLO_EVERY) * tick_rate / slots.frame_ticks


def _stuffed(content: int) -> int:
    checked = content + _CRC_BYTES
    return checked + 1 + checked // 254 + len(END)
