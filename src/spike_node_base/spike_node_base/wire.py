"""Spikes and labels straight to and from CDR bytes.

They pass at every tick, and building rclpy's message objects would cost more than the network.
Tests hold these functions equal to rclpy's own serialization.
"""

import struct
from functools import lru_cache

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.network.decision import Label
from spike_core.recordings.recording import SECOND
from spike_core.runtime.block import EPOCHS, Block
from spike_core.runtime.events import from_events, to_events
from spike_core.sampling.ticks import nearest_tick
from spike_core.session.handshake import COUNT_BITS
from spike_msgs.msg import Spikes

_LITTLE_ENDIAN = b"\0\1\0\0"
_SPIKES = struct.Struct("<4siIQQqII???xI")  # up to the length of `counts`
_LENGTH = struct.Struct("<I")
_SHORTEST_PERIOD_NS = SECOND / limits.TICK_RATE - 1


def pack_spikes(block: Block, sequence: int) -> bytes:
    encoder, epoch, first, period_ns, spikes, segment, ends, stale, _, change = block
    ticks, neurons = spikes.shape
    counts, indices = np.zeros(ticks + ticks % 2, np.uint16), np.empty(spikes.size + 1, np.uint16)
    total = to_events(spikes, counts, indices)
    seconds, nanos = time_fields(first * period_ns)
    head = _SPIKES.pack(
        _LITTLE_ENDIAN,
        seconds,
        nanos,
        encoder,
        sequence,
        period_ns,
        epoch % EPOCHS + change * EPOCHS,
        neurons,
        segment,
        ends,
        stale,
        ticks,
    )
    return b"".join((head, counts.data, _LENGTH.pack(total), indices.data[:total]))


def unpack_spikes(raw: bytes) -> tuple[Block, int]:
    """The block and its sequence number. Raises SpikeError if the message makes no sense."""
    if raw[1] != 1:  # from a big-endian host
        raw = serialize_message(deserialize_message(raw, Spikes))
    try:
        (
            _,
            seconds,
            nanos,
            encoder,
            sequence,
            period_ns,
            epoch,
            neurons,
            segment,
            ends,
            stale,
            ticks,
        ) = _SPIKES.unpack_from(raw)
        at = _SPIKES.size + 2 * (ticks + ticks % 2)
        counts = np.frombuffer(raw, np.uint16, ticks, _SPIKES.size)
        indices = np.frombuffer(raw, np.uint16, _LENGTH.unpack_from(raw, at)[0], at + 4)
    except (struct.error, ValueError) as error:
        raise SpikeError("the message is cut short") from error
    if not 0 < neurons <= limits.NEURONS or ticks > limits.TICKS_PER_BLOCK:
        raise SpikeError(f"{ticks} ticks of {neurons} neurons is outside the limits")
    if not _SHORTEST_PERIOD_NS <= period_ns <= 1000 * SECOND:
        raise SpikeError(f"a period of {period_ns} ns is outside the limits")
    spikes = np.zeros((ticks, neurons), np.uint8)
    if not from_events(counts, indices, spikes):
        raise SpikeError(f"an index is out of range for {neurons} neurons, or the counts are wrong")
    first = nearest_tick(seconds * SECOND + nanos, period_ns)
    change, epoch = divmod(epoch, EPOCHS)
    change = change if sequence >> COUNT_BITS else 0  # in run 0, of 0.1.0, those bits are random
    block = Block(encoder, epoch, first, period_ns, spikes, segment, ends, stale, False, change)
    return block, sequence


def pack_label(label: Label, classes: tuple[str, ...], frame_id: str = "") -> bytes:
    name, status, best, confidence, novelty, scores, stamp_ns, final = label
    seconds, nanos = time_fields(stamp_ns)
    layout, frame = _label_head(frame_id)
    head = layout.pack(_LITTLE_ENDIAN, seconds, nanos, frame, status, final, confidence, novelty)
    names, floats = _label_names(name, best, classes)
    return head + names + floats.pack(*scores)


def warm_up() -> None:
    unpack_spikes(pack_spikes(Block(0, 0, 0, SECOND, np.ones((1, 1), np.uint8)), 0))


@lru_cache(maxsize=16)
def _label_head(frame_id: str) -> tuple[struct.Struct, bytes]:
    text = frame_id.encode() + b"\0"
    frame = _LENGTH.pack(len(text)) + text
    padding = -(len(frame) + 2) % 4
    return struct.Struct(f"<4siI{len(frame)}sB?{padding}xff"), frame


@lru_cache(maxsize=1024)
def _label_names(name: str, best: str, classes: tuple[str, ...]) -> tuple[bytes, struct.Struct]:
    count = _LENGTH.pack(len(classes))
    parts = _string(name), _string(best), count, *map(_string, classes), count
    return b"".join(parts), struct.Struct(f"<{len(classes)}f")


def _string(text: str) -> bytes:
    data = text.encode() + b"\0"
    return _LENGTH.pack(len(data)) + data + bytes(-len(data) % 4)


def time_fields(stamp_ns: int) -> tuple[int, int]:
    """Wrapped, since a wild stamp may round to a tick past the range of ROS time."""
    seconds, nanos = divmod(stamp_ns, SECOND)
    return (seconds + 2**31) % 2**32 - 2**31, nanos
