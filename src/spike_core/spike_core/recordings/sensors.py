"""Which topics are sensors, when the user names none. Commands share their types."""

import re

from spike_core.base.errors import listing
from spike_core.recordings.fields import DEFAULT_PATHS

_ALWAYS_MEASURED = (
    "sensor_msgs/msg/Imu",
    "sensor_msgs/msg/MagneticField",
    "sensor_msgs/msg/Range",
    "spike_msgs/msg/Sample",
)
_ALWAYS_COMMANDED = ("sensor_msgs/msg/Joy",)
_COMMAND_WORDS = re.compile(
    r"\b(cmd|cmdvel|command|commanded|set ?point|target|goal|desired|ref|reference"
    r"|teleop|joy|joystick|(nav|key|input) vel)s?\b"
)


def is_sensor(topic: str, kind: str) -> bool:
    return kind in DEFAULT_PATHS and not is_command(topic, kind)


def is_command(topic: str, kind: str) -> bool:
    """Whether a topic that could be read says what the robot should do, not what it feels."""
    if kind not in DEFAULT_PATHS or kind in _ALWAYS_MEASURED:
        return False
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", topic)).lower()
    return kind in _ALWAYS_COMMANDED or bool(_COMMAND_WORDS.search(words))


def left_out(commands: list[str]) -> str:
    return f"left out as commands, unless named: {listing(sorted(commands))}"
