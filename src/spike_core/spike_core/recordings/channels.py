"""Channel names, written `topic:field`, and how a source's channels meet a model's."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.selectors import covers, dotted, has_wildcard

IMU_FIELDS = tuple(
    f"{v}.{axis}" for v in ("linear_acceleration", "angular_velocity") for axis in "xyz"
)

# EuRoC writes a_RS_S_x and w_RS_S_x.
_COLUMN_NAMES = (
    (r"a|acc|accel|acceleration|accelerometer|linearacceleration|arss", "linear_acceleration"),
    (r"w|g|gyr|gyro|gyroscope|omega|angularvelocity|wrss", "angular_velocity"),
)
_PX4_NAMES = {"accelerometer_m_s2": "linear_acceleration", "gyro_rad": "angular_velocity"}
# How much these move on a robot, in SI units.
_TYPICAL_SIZES = {"linear_acceleration": 1.0, "angular_velocity": 0.3}


def channel_name(topic: str, field: str) -> str:
    return f"{topic}:{field}" if topic else field


def split_channel(channel: str) -> tuple[str, str]:
    """(topic, field). A table's columns have no topic."""
    topic, _, field = channel.rpartition(":")
    return topic, field


def column_field(column: str) -> str:
    """A column's field name: the Imu message's for the usual IMU names, else its own."""
    if (px4 := re.fullmatch(r"(\w+)[.\[]([012])\]?", column)) and px4[1] in _PX4_NAMES:
        return f"{_PX4_NAMES[px4[1]]}.{'xyz'[int(px4[2])]}"
    bare = re.sub(r"[\s._-]", "", re.sub(r"[(\[].*", "", column.lower()))
    for pattern, vector in _COLUMN_NAMES:
        if match := re.fullmatch(f"(?:{pattern})([xyz])", bare):
            return f"{vector}.{match[1]}"
    return column.strip().replace(":", "_")


def with_px4_names(fields: Sequence[str]) -> list[str]:
    """With the fields of PX4's SensorCombined that stand for any of these."""
    own = (f"{vector}.{axis}" for vector in _PX4_NAMES for axis in range(3))
    return [*fields, *(field for field in own if column_field(field) in fields)]


def numbered(count: int) -> tuple[str, ...]:
    """Names for channels that have none."""
    return tuple(f"data.{index}" for index in range(count))


def vector_of(channel: str) -> str:
    """The name that the x, y and z of one quantity share."""
    return re.sub(r"\.[xyz]$", "", channel)


def typical_size(channel: str) -> float:
    """0 for a quantity whose unit is not known."""
    return _TYPICAL_SIZES.get(split_channel(vector_of(channel))[1], 0.0)


def match_channels(wanted: Sequence[str], offered: Sequence[str]) -> list[int]:
    """Where each wanted channel is among the offered: by name, by field, or else by position."""
    return list(_matched(tuple(wanted), tuple(offered)))


@lru_cache(maxsize=64)  # a dataset asks the same for each of its segments
def _matched(wanted: Sequence[str], offered: Sequence[str]) -> list[int]:
    offered = _named_like(offered, wanted)
    wanted = _named_like(wanted, offered)
    by_field: dict[str, list[int]] = {}
    for index, channel in enumerate(offered):
        by_field.setdefault(_field_key(channel), []).append(index)
    found = [_candidates(channel, offered, by_field) for channel in wanted]
    if all(len(places) == 1 for places in found) and len({p[0] for p in found}) == len(found):
        if not is_unnamed(wanted) or len(wanted) == len(offered):
            return [places[0] for places in found]
    elif all(found):
        topics = sorted({split_channel(offered[p])[0] for places in found for p in places})
        raise SpikeError(f"the model's channels fit {listing(topics)} in more than one way")
    if len(wanted) == len(offered) and (is_unnamed(wanted) or is_unnamed(offered)):
        return list(range(len(wanted)))
    if is_unnamed(wanted) or is_unnamed(offered):
        raise SpikeError(f"the model takes {len(wanted)} channels, and there are {len(offered)}")
    missing = [channel for channel, places in zip(wanted, found, strict=True) if not places]
    raise SpikeError(f"the model needs {listing(missing)}, and there is only {listing(offered)}")


def require_order(wanted: Sequence[str], offered: Sequence[str]) -> None:
    """For topics that the user did not name: among themselves, they have no order to match by."""
    topics = by_topic(offered)
    positional = len(topics) > 1 and len(wanted) == len(offered) and is_unnamed(offered)
    if positional and not all(_same_topic(topic, wanted) for topic in topics):
        raise SpikeError(
            f"the numbers on {listing(topics)} have no names: "
            f"name the topics in the order of the model's {listing(wanted)}"
        )


def by_topic(channels: Sequence[str]) -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    for channel in channels:
        topics.setdefault(split_channel(channel)[0], []).append(channel)
    return topics


def selects(selector: str, channel: str) -> bool:
    """Whether `topic`, `topic:field` or `:field` means this channel, or a vector that holds it."""
    topic, colon, field = selector.partition(":")
    own_topic, own_field = split_channel(channel)
    if not colon and not own_topic:  # a column, as `spike inspect` prints it
        topic, field = "", topic
    if topic and not fnmatchcase(own_topic.strip("/"), topic.strip("/")):
        return False
    if has_wildcard(field) and covers(dotted(field), own_field):
        return True
    return not field or f"{_field_key(channel)}.".startswith(f"{_field_key(column_field(field))}.")


def _named_like(channels: Sequence[str], others: Sequence[str]) -> list[str]:
    """An array's numbers take their fields from the same topic on the other side."""
    renamed = {}
    for topic, own in by_topic(channels).items():
        named = _same_topic(topic, others)
        if len(named) == len(own) and is_unnamed(own) and not is_unnamed(named):
            for channel, other in zip(own, named, strict=True):
                renamed[channel] = channel_name(topic, split_channel(other)[1])
    return [renamed.get(channel, channel) for channel in channels]


def _same_topic(topic: str, channels: Sequence[str]) -> list[str]:
    """Those on this topic, in whatever namespace."""
    own = f"/{topic.strip('/')}"
    paths = {f"/{other.strip('/')}": names for other, names in by_topic(channels).items() if other}
    alike = [names for path, names in paths.items() if own.endswith(path) or path.endswith(own)]
    return paths.get(own) or (alike[0] if len(alike) == 1 else [])


def _candidates(channel: str, offered: Sequence[str], by_field: dict[str, list[int]]) -> list[int]:
    """Of the channels with this field, those whose topic shares the longest ending."""
    places = by_field.get(_field_key(channel), [])
    spelled = split_channel(channel)[1].casefold()
    places = [p for p in places if split_channel(offered[p])[1].casefold() == spelled] or places
    path = split_channel(channel)[0].split("/")[::-1]
    shared = [_shared_start(path, split_channel(offered[p])[0].split("/")[::-1]) for p in places]
    return [place for place, count in zip(places, shared, strict=True) if count == max(shared)]


def _shared_start(a: list[str], b: list[str]) -> int:
    differing = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differing, min(len(a), len(b)))


def _field_key(channel: str) -> str:
    """The same for every spelling of one field, such as `acc_x` and `linear_acceleration.x`."""
    field = column_field(split_channel(channel)[1].removeprefix("field."))
    return dotted(field).replace(" ", "_").casefold()


def is_unnamed(channels: Sequence[str]) -> bool:
    return all(re.fullmatch(r"data\.\d+", split_channel(channel)[1]) for channel in channels)
