"""Which numbers of a message are channels. Works on rclpy's messages and on rosbags' alike."""

import math
import numbers
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from spike_core.base import limits
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.selectors import covers, has_wildcard

IMU = "sensor_msgs/msg/Imu"
JOINT_STATE = "sensor_msgs/msg/JointState"
SAMPLE = "spike_msgs/msg/Sample"
NAMES_MARK = ";names:"  # a Sample's frame_id may go on with this and its numbers' names
QUANTITIES = ("position", "velocity", "effort")

_MOST_LEAVES = 16 * limits.CHANNELS  # are looked at in one message, which may be an image
_BOOKKEEPING = re.compile(r"stamp|variance|(^|[._])(time|tick|seq|sequence|crc|layout)($|[._])")
_NUMERIC = (
    "Float32",
    "Float64",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "UInt8",
    "UInt16",
    "UInt32",
    "UInt64",
)

# Orientation and pose are left out: they say where the robot is, not what is happening to it.
DEFAULT_PATHS: dict[str, tuple[str, ...]] = {
    IMU: ("linear_acceleration", "angular_velocity"),
    JOINT_STATE: QUANTITIES,
    "sensor_msgs/msg/MagneticField": ("magnetic_field",),
    "sensor_msgs/msg/Range": ("range",),
    "sensor_msgs/msg/Joy": ("axes", "buttons"),
    "geometry_msgs/msg/WrenchStamped": ("wrench",),
    "geometry_msgs/msg/TwistStamped": ("twist",),
    "nav_msgs/msg/Odometry": ("twist.twist",),
    SAMPLE: ("data",),
    **{f"std_msgs/msg/{kind}MultiArray": ("data",) for kind in _NUMERIC},
}


def choose_fields(
    kind: str, messages: Sequence[Any], paths: Sequence[str], wanted: Sequence[str] = ()
) -> list[str]:
    """The fields under `paths`, or else this type's defaults and any of `wanted` that it has."""
    if kind == SAMPLE and (named := _chosen_names(messages[0], paths, wanted)):
        return named
    found: dict[str, bool] = {}  # whether each field was ever finite
    for path in paths or (*DEFAULT_PATHS.get(kind, ()), *wanted):
        own = [leaf for message in messages for leaf in _leaves_at(kind, message, path)]
        if paths and not own:
            own = [leaf for message in messages for leaf in _leaves_like(kind, message, path)]
        if paths and not own:
            known = field_names(kind, messages[-1])
            raise SpikeError(f"there is no numeric field {path}, only {listing(known)}")
        for name, value in own:
            # A wheel's angle only ever grows.
            if paths or name in wanted or not re.match(r"position\..*wheel", name, re.IGNORECASE):
                found[name] = found.get(name, False) or math.isfinite(value)
    if not found and kind not in DEFAULT_PATHS:
        found = dict.fromkeys(_measurements(messages[0]), True)
    limits.require("channels", len(found), limits.CHANNELS)
    fields = [n for n, finite in found.items() if finite or paths or n in wanted]
    return sorted(fields) if kind == JOINT_STATE else fields


def field_names(kind: str, message: Any) -> list[str]:
    """A message's numbers, with one `*` for all the places of an array."""
    if kind == JOINT_STATE:
        return list(joint_values(message))
    names = (name for name, _ in islice(leaves(message), _MOST_LEAVES))
    return list(dict.fromkeys(re.sub(r"\.\d+", ".*", name) for name in names))


def value_at(message: Any, steps: Sequence[str]) -> Any:
    """What lies at a path, or NaN if this message does not reach that far."""
    try:
        for step in steps:
            message = message[int(step)] if step.isdigit() else getattr(message, step)
    except (AttributeError, IndexError, TypeError):
        return math.nan if steps[-1].isdigit() else None
    return message


def joint_values(message: Any) -> dict[str, float]:
    values: dict[str, float] = {}
    for quantity, names in _joint_fields(tuple(message.name)):
        values.update(zip(names, getattr(message, quantity).tolist(), strict=False))
    return values


def sample_values(message: Any) -> dict[str, float]:
    """By name. Empty if the message does not name its numbers."""
    _, mark, text = message.header.frame_id.partition(NAMES_MARK)
    names = text.split(":")
    if not mark or len(names) != len(message.data):
        return {}
    return dict(zip(names, message.data.tolist(), strict=True))


def _chosen_names(message: Any, paths: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """Empty where a Sample's numbers are asked for by their places, or have no names."""
    names = list(sample_values(message))
    numbered = [path for path in (*paths, *wanted) if re.fullmatch(r"data\.[\d*]+", path)]
    if not names or (numbered and set(names).isdisjoint(paths if numbered[0] in paths else wanted)):
        return []
    chosen = []
    for path in paths or ["data"]:
        own = [name for name in names if path == "data" or covers(path, name)]
        if not own:
            raise SpikeError(f"there is no numeric field {path}, only {listing(names)}")
        chosen += own
    return list(dict.fromkeys(chosen))


@lru_cache(maxsize=64)
def _joint_fields(joints: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    return [(q, [f"{q}.{joint.replace(':', '_')}" for joint in joints]) for q in QUANTITIES]


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Every number under `value` but the header's, in the order of its definition."""
    prefix = f"{name}." if name else ""
    if isinstance(value, numbers.Real) or getattr(value, "shape", None) == ():
        yield name, value
    elif fields := _own_fields(value):
        for field in fields:
            if field != "header":
                yield from leaves(getattr(value, field), prefix + field)
    elif isinstance(value, Iterable) and not isinstance(value, str):
        for index, item in enumerate(value):
            yield from leaves(item, f"{prefix}{index}")


def _measurements(message: Any) -> list[str]:
    """Of an unknown type. Beside real numbers, whole ones are mostly flags and counters."""
    found = islice(leaves(message), _MOST_LEAVES)
    values = {name: value for name, value in found if not _BOOKKEEPING.search(name)}
    real = [name for name, value in values.items() if isinstance(value, (float, np.floating))]
    return real or list(values)


def _leaves_like(kind: str, message: Any, path: str) -> list[tuple[str, float]]:
    """For a path with a wildcard, or one that leads through an array."""
    if kind == JOINT_STATE:
        values = joint_values(message).items()
        return [(n, v) for n, v in values if covers(path, n) or covers(path, n.partition(".")[2])]
    first = path.partition(".")[0]
    found = leaves(message) if has_wildcard(first) else leaves(getattr(message, first, None), first)
    return [(name, value) for name, value in islice(found, _MOST_LEAVES) if covers(path, name)]


def _leaves_at(kind: str, message: Any, path: str) -> Iterable[tuple[str, float]]:
    if kind == JOINT_STATE:  # a path is a quantity, a joint, or both
        values = joint_values(message).items()
        return [(name, v) for name, v in values if path in ("", name, *name.split(".", 1))]
    *parent, last = path.split(".")
    owner = value_at(message, parent) if parent else message
    if last.isdigit() and not (hasattr(owner, "__len__") and int(last) < len(owner)):
        return []
    return islice(leaves(value_at(owner, [last]) if path else message, path), limits.CHANNELS + 1)


def _own_fields(value: Any) -> list[str]:
    if hasattr(value, "get_fields_and_field_types"):
        return list(value.get_fields_and_field_types())
    fields = getattr(value, "__dataclass_fields__", ())
    return [name for name in fields if not name.startswith("_") and not name.isupper()]
