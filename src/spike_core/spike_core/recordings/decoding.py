"""Decoding that survives bad messages, and that gives distance sensors' readings as numbers."""

import math
import struct
from array import array
from collections.abc import Callable
from typing import Any

Decode = Callable[[bytes], Any]

RANGE = "sensor_msgs/msg/Range"
LASER_SCAN = "sensor_msgs/msg/LaserScan"

_FAR_M = 10.0  # stands for "nothing in range" where a driver states no maximum
_FRAME_AT = 16  # after the encoding, the stamp and the frame's length
_VARIANCE_BYTES = 4
_BLANK_RANGE = struct.pack("<4s8xI24x", b"\0\1\0\0", 1)  # with a variance


def tolerant(kind: str, decode: Decode) -> Decode:
    """The same decoder, but that it gives None for a message that it cannot decode."""
    if kind == RANGE:
        decode = _range_decoder(decode)
    elif kind == LASER_SCAN:
        decode = _scan_decoder(decode)

    def attempt(raw: bytes) -> Any:
        try:
            return decode(raw)
        except Exception:  # rclpy and rosbags raise whatever the bytes lead them to
            return None

    return attempt


def _range_decoder(decode: Decode) -> Decode:
    """Humble's `Range` ends before `variance`. Each message is fitted to the decoder's form."""
    blank = tolerant("", decode)(_BLANK_RANGE)
    extra = _VARIANCE_BYTES if hasattr(blank, "variance") else 0

    def decode_range(raw: bytes) -> Any:
        (frame_length,) = struct.unpack_from("<I" if raw[1] & 1 else ">I", raw, _FRAME_AT - 4)
        # After the frame come one byte, padding to a multiple of 4, and four float32.
        end = (_FRAME_AT + frame_length + 4) // 4 * 4 + 16
        if len(raw) < end:
            return None
        message = decode(bytes(raw[: end + extra]).ljust(end + extra, b"\0"))
        if math.isinf(message.range):
            message.range = _distance(message.range, message.max_range)
        return message

    return decode_range


def _scan_decoder(decode: Decode) -> Decode:
    def decode_scan(raw: bytes) -> Any:
        message = decode(raw)
        readings, farthest = message.ranges, message.range_max
        if math.inf in readings or -math.inf in readings:
            message.ranges = array("f", [_distance(reading, farthest) for reading in readings])
        return message

    return decode_scan


def _distance(reading: float, farthest: float) -> float:
    """By REP-117, +inf is nothing in range and -inf is too close. NaN is an error, and stays."""
    if reading == math.inf:
        return float(farthest) if 0 < farthest < math.inf else _FAR_M
    # Not the minimum range: a sensor that only tells near from far has one equal to its maximum.
    return 0.0 if reading == -math.inf else reading
