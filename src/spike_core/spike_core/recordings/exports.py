"""Tables that ROS's tools and PX4's write, with the channels that the topic itself would have."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from spike_core.base.errors import SpikeError
from spike_core.recordings.channels import channel_name, column_field, split_channel
from spike_core.recordings.columns import Column
from spike_core.recordings.fields import DEFAULT_PATHS, QUANTITIES
from spike_core.recordings.selectors import dotted
from spike_core.recordings.sensors import is_sensor

NOT_DEFAULT = "no default channel of such a message"
OTHER_TOPIC = "of a command or of no known sensor, unless --topic names it"

_IN_EXPORTS = re.compile(r"^field\.|(^|\W)header[./](stamp|seq|frame_id)|^__time$|^layout\.")
_NEVER_DEFAULT = re.compile(r"header\.seq|.*variance")
# What the known types carry beside their default channels.
_BESIDE_DEFAULTS = re.compile(
    r"orientation|pose\.|layout\.|radiation_type|field_of_view|(min|max)_range|position\..*wheel"
    r"|.*(_dt|clipping|calibration_count)$",
    re.IGNORECASE,
)
# For an Imu, a MagneticField and an Odometry: the number of cells, and where each vector starts.
_VECTORS = {
    40: {17: "angular_velocity", 29: "linear_acceleration"},
    15: {4: "magnetic_field"},
    89: {48: "twist.twist.linear", 51: "twist.twist.angular"},
}
_HEADER = "header.stamp.sec", "header.stamp.nanosec", "header.frame_id"
_RANGE = "radiation_type", "field_of_view", "min_range", "max_range", "range", "variance"

Fields = dict[str, Column]


def is_px4(columns: Sequence[Column]) -> bool:
    first, names = columns[0], [column.name for column in columns]
    if first.name != "timestamp" or not first.is_whole or len(first.cells) < 2:
        return False
    marked = "timestamp_sample" in names or any(name.endswith("[0]") for name in names)
    return marked and bool(np.median(first.steps()) > 100)


def topic_of(column: Column) -> str:
    return split_channel(column.channel)[0]


def name_channels(columns: Sequence[Column], named_topics: Collection[str]) -> None:
    """Give each column its name as a channel, and leave out what a bag's reader would."""
    if not (is_px4(columns) or any(_IN_EXPORTS.search(column.name) for column in columns)):
        for column in columns:
            column.channel = column_field(column.name)
        return
    names = {column.name for column in columns}
    topics: dict[str, Fields] = {}
    for column in filter(lambda column: column.name, columns):
        topic = _topic(column.name, names)
        topics.setdefault(topic, {})[_field(column.name, topic, names)] = column
    topics = {topic: _by_joint(fields) for topic, fields in topics.items()}
    kinds = {topic: _kind(fields) for topic, fields in topics.items()}
    sensors = [topic for topic, kind in kinds.items() if is_sensor(topic, kind)]
    for topic, fields in topics.items():
        for field, column in fields.items():
            column.channel = channel_name(topic, field)
            if topic and sensors and topic not in (*sensors, *named_topics):
                column.left_out = OTHER_TOPIC
            elif _NEVER_DEFAULT.match(field) or (kinds[topic] and _BESIDE_DEFAULTS.match(field)):
                column.left_out = NOT_DEFAULT


def name_echoed(columns: Sequence[Column]) -> None:
    """`ros2 topic echo --csv` writes no names. Its rows are known by the message's header."""
    if len(columns) <= len(_HEADER) or not _is_header(*columns[:3]):
        return
    texts = [column for column in columns[3:] if column.is_text]
    numbers = [column for column in columns[3:] if not column.is_text]
    names = dict(enumerate(_HEADER, 1))
    if len(columns) in _VECTORS and len(texts) <= (len(columns) == 89):  # a child frame
        for start, vector in _VECTORS[len(columns)].items():
            names |= {start + n: f"{vector}.{axis}" for n, axis in enumerate("xyz")}
        for column in numbers:
            column.left_out = "" if column.place in names else NOT_DEFAULT
    elif texts:  # a JointState's joints
        names |= {column.place: f"name.{n}" for n, column in enumerate(texts)}
        for quantity in QUANTITIES:  # an empty array is one empty cell
            count = 1 if numbers and numbers[0].cells.isna().all() else len(texts)
            names |= {column.place: f"{quantity}.{n}" for n, column in enumerate(numbers[:count])}
            numbers = numbers[count:]
    elif len(columns) in (8, 9) and [c.cells.dtype.kind for c in numbers[:2]] == ["i", "f"]:
        names |= dict(enumerate(_RANGE, 4))
    else:  # a wrench and a twist look alike, so a model takes these by their order
        names |= {column.place: f"data.{n}" for n, column in enumerate(numbers)}
    for column in columns:
        column.name = names.get(column.place, "")


def _is_header(seconds: Column, nanos: Column, frame: Column) -> bool:
    if not (seconds.is_whole and nanos.is_whole and (frame.is_text or frame.is_empty)):
        return False
    return bool(nanos.values.max() == 0 or 1e6 < nanos.values.max() < 1e9)


def _kind(fields: Fields) -> str:
    """A known type whose default channels these hold, if there is one."""
    own = [f"{field}." for field in fields if not re.fullmatch(r"data|position\.[xyz]", field)]
    for kind, paths in DEFAULT_PATHS.items():
        if any(field.startswith(f"{path}.") for field in own for path in paths):
            return kind
    return ""


def _topic(name: str, names: Collection[str]) -> str:
    """PlotJuggler joins a topic and a field in one path. A header shows where they meet."""
    if not name.startswith("/"):
        return ""
    stamped = (other.partition("/header/")[0] for other in names if "/header/" in other)
    if own := [topic for topic in stamped if name.startswith(f"{topic}/")]:
        return max(own, key=len)
    parent = name.partition("/layout/")[0] if "/layout/" in name else name.rpartition("/")[0]
    leaves = {other.removeprefix(f"{parent}/") for other in names if other.startswith(f"{parent}/")}
    return (leaves <= set("xyzw") and parent.rpartition("/")[0]) or parent


def _field(name: str, topic: str, names: Collection[str]) -> str:
    """Each tool has its own way to write a path, and an array's index."""
    path = name.removeprefix(topic).removeprefix("field.").replace("/", ".").strip(".")
    field = dotted(path)
    indexed = re.fullmatch(r"(.*?[^\d._])_?(\d+)", field)
    if indexed and f"{name.removesuffix(indexed[2])}0" in names:
        field = f"{indexed[1]}.{indexed[2]}"
    return column_field(field)


def _by_joint(fields: Fields) -> Fields:
    """A JointState's numbers go by their joint's name, as in `effort.elbow`."""
    naming = [column for field, column in fields.items() if re.fullmatch(r"name(\.\d+)?", field)]
    if any(column.changes().any() for column in naming) and "position.0" in fields:
        raise SpikeError("its rows name different joints: use the bag, where they are told apart")
    # bagpy puts all the names in one cell.
    joints = [j for column in naming for j in re.findall(r"[^\[\]', ]+", str(column.cells.iloc[0]))]
    renamed = {}
    for field, column in fields.items():
        first, _, last = field.rpartition(".")
        if first in QUANTITIES and last.isdigit() and int(last) < len(joints):
            field = f"{first}.{joints[int(last)].replace(':', '_')}"
        elif first and last in QUANTITIES and "/" in column.name:  # PlotJuggler's order
            field = f"{last}.{first}"
        renamed[field] = column
    return renamed
