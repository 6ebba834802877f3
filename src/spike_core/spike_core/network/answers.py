"""What is said once for each occurrence: an event, or the start of an alarm."""

from typing import NamedTuple

BACKGROUND_NAME = "none"  # the first class of a model of events
NORMAL_NAME = "normal"


class Event(NamedTuple):
    name: str  # "unknown" for an alarm
    confidence: float  # the probability that it is real and has this name
    start_ns: int  # when it began
    stamp_ns: int  # when it was reported
    channels: tuple[str, ...] = ()  # behind an alarm, strongest first
