"""For `colcon test`: the messages were built for this machine's ROS and Python."""

from rclpy.serialization import deserialize_message, serialize_message

from spike_msgs.msg import Label
from spike_node_base.conversions import to_time


def test_a_label_survives_the_middlewares_serialization():
    sent = Label(name="gravel", scores=[0.25, 0.75])
    sent.header.stamp = to_time(3_000_000_007)
    received = deserialize_message(serialize_message(sent), Label)
    assert (received.name, list(received.scores)) == ("gravel", [0.25, 0.75])
    assert (received.header.stamp.sec, received.header.stamp.nanosec) == (3, 7)
