"""Units of acceleration and angular velocity that a table's header states."""

import math
import re
from collections.abc import Sequence

from spike_core.recordings.channels import split_channel, vector_of
from spike_core.recordings.columns import Column

GRAVITY = 9.80665  # m/s^2
DEGREE = math.pi / 180

_DEGREES = r"(?:deg(?:ree)?s?|[°º])(?:/s(?:ec(?:ond)?)?)?|dps"
# For each quantity: its unit in ROS, and other units with their size in that.
_UNITS = {
    "linear_acceleration": ("m/s^2", {"g": GRAVITY, "mg": GRAVITY / 1000}),
    "angular_velocity": ("rad/s", {_DEGREES: DEGREE, "mdps": DEGREE / 1000, "rpm": 6 * DEGREE}),
}


def unit_factors(columns: Sequence[Column], remarks: list[str]) -> dict[str, float]:
    """For each channel that is in another unit than ROS's. Adds to `remarks`."""
    factors = {}
    for column in columns:
        quantity = split_channel(vector_of(column.channel))[1]
        own_unit, others = _UNITS.get(quantity, ("", {}))
        in_name = re.search(r"[(\[](.*)", column.name)
        stated = re.sub(r"[\s()\[\]]", "", in_name[1] if in_name else column.unit)
        for pattern, factor in others.items():
            if re.fullmatch(pattern, stated, re.IGNORECASE):
                factors[column.channel] = factor
                change = f"{quantity} is converted from {stated} to {own_unit}"
                if (remark := f"{change} (--keep-units changes that)") not in remarks:
                    remarks.append(remark)
    return factors
