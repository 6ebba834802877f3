from functools import partial

import numpy as np

from spike_core.base.node_settings import InputSettings
from spike_core.recordings.bag_types import standard_types
from spike_core.sampling.intake import Intake

STORE, FIELD = standard_types(), "sensor_msgs/msg/MagneticField"


def sample(frame):
    time = STORE.types["builtin_interfaces/msg/Time"](1, 0)
    header = STORE.types["std_msgs/msg/Header"](time, frame)
    vector = STORE.types["geometry_msgs/msg/Vector3"](1.0, 2.0, 3.0)
    return bytes(STORE.serialize_cdr(STORE.types[FIELD](header, vector, np.zeros(9)), FIELD))


def test_the_frame_is_that_of_the_first_sensor_in_use_that_has_one():
    frames = {"/unused": "mast", "/bare": "", "/wrist": "tool", "/base": "base_link"}
    channels = [f"{topic}:magnetic_field.x" for topic in frames if topic != "/unused"]
    intake = Intake(InputSettings(), dict.fromkeys(frames, ()), channels, 100)
    for topic, frame in frames.items():
        intake.add_topic(topic, FIELD, partial(STORE.deserialize_cdr, typename=FIELD))
        intake.receive(topic, sample(frame), 0)
    assert intake.frame_id == ""
    assert intake.try_start(10**10) == "" and intake.frame_id == "tool"
