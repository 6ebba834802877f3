"""Names for the cells of `ros2 topic echo --csv`, which writes no header."""

from collections.abc import Sequence

from spike_core.recordings.columns import Column
from spike_core.recordings.exports import NOT_DEFAULT
from spike_core.recordings.fields import QUANTITIES

# For an Imu, a MagneticField and an Odometry: the number of cells, and where each vector starts.
_VECTORS = {
    40: {17: "angular_velocity", 29: "linear_acceleration"},
    15: {4: "magnetic_field"},
    89: {48: "twist.twist.linear", 51: "twist.twist.angular"},
}
_HEADER = "header.stamp.sec", "header.stamp.nanosec", "header.frame_id"
_RANGE = "radiation_type", "field_of_view", "min_range", "max_range", "range", "variance"


def name_echoed(columns: Sequence[Column]) -> None:
    """Does nothing unless the rows start with a message's header."""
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
