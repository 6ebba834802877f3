"""Which topics of a bag to play: what went into the pipeline, and not what came out of it."""

from collections.abc import Collection, Mapping

from spike_core.recordings.bag_types import SEGMENT, TEACH
from spike_core.recordings.fields import SAMPLE
from spike_core.recordings.sensors import is_sensor

SPIKES = "spike_msgs/msg/Spikes"

_FOR_A_CLASSIFIER_ALONE = {"encoder_state": "spike_msgs/msg/EncoderState"}
_OUTPUTS_OF_COMMON_TYPES = {"label_name": "std_msgs/msg/String", "raster": "sensor_msgs/msg/Image"}
_HOUSEKEEPING = (
    "rosbag2_interfaces/",
    "rcl_interfaces/msg/Log",
    "rcl_interfaces/msg/ParameterEvent",
    "rosgraph_msgs/msg/Clock",
    "diagnostic_msgs/msg/DiagnosticArray",
)


def playable(kinds: Mapping[str, str], model_topics: Collection[str] = ()) -> list[str]:
    """`kinds` has each topic's type. A model's topics are sensors, whatever their type."""
    inputs = [topic for topic, kind in kinds.items() if not _is_output(topic, kind)]
    own = tuple(model_topics)
    sensed = any(is_sensor(topic, kinds[topic]) or topic.endswith(own) for topic in inputs)
    if sensed or SPIKES not in kinds.values():
        return inputs
    return inputs + [
        topic
        for topic, kind in kinds.items()
        if kind == SPIKES or _FOR_A_CLASSIFIER_ALONE.get(_last_part(topic)) == kind
    ]


def _is_output(topic: str, kind: str) -> bool:
    if kind.startswith("spike_msgs/"):
        return kind not in (SAMPLE, SEGMENT, TEACH)
    return kind.startswith(_HOUSEKEEPING) or _OUTPUTS_OF_COMMON_TYPES.get(_last_part(topic)) == kind


def _last_part(topic: str) -> str:
    return topic.rpartition("/")[2]
