"""Sensors that misbehave, and topics that are no sensors, over DDS."""

import math
import os
import pty
import select
import subprocess

import pytest
import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu, JointState, Range

from benchmarks.harness import DEEP, wait_for
from spike_core.recordings.decoding import RANGE, tolerant
from spike_msgs.msg import Label, Spikes
from spike_node_base.conversions import to_time
from support import PERIOD, motion

JUNK = b"\0\1\0\0junk"


def second_publisher(robot, kind, topic, qos=DEEP):
    """On a node of its own, named `rival`."""
    robot.rival = rclpy.create_node("rival", namespace=robot.namespace, context=robot.node.context)
    publisher = robot.rival.create_publisher(kind, topic, qos)
    wait_for(publisher.get_subscription_count)
    return publisher


def witnessed(robot, topic, *publishers):
    wait_for(lambda: "_encoder_witness" in robot.listeners(topic))
    wait_for(lambda: all(publisher.get_subscription_count() == 2 for publisher in publishers))


def imu_status(robot, *wanted):
    return robot.status(f"encoder: input {robot.namespace}/imu", *wanted)


def test_undecodable_messages_are_counted_before_and_after_the_start(robot, stream_model):
    robot.pipeline(stream_model)
    robot.imu.publish(JUNK)
    assert robot.status("encoder: inputs", "cannot be decoded")["level"] == b"\2"
    assert robot.move("fast").name == "fast"
    robot.imu.publish(JUNK)
    robot.imu.publish(serialize_message(Imu())[:100])
    assert robot.move("slow").name == "slow"
    assert imu_status(robot)["undecodable messages"] == "3"


@pytest.mark.one_executor
def test_the_view_plots_a_sensor_that_sends_undecodable_messages(robot, stream_model):
    robot.pipeline(stream_model)
    robot.move("fast")
    screen, terminal = pty.openpty()
    command = ["timeout", "-s", "KILL", "120", *robot.command("view")]
    environment = robot.environment | {"TERM": "xterm", "COLUMNS": "120", "LINES": "50"}
    view = subprocess.Popen(command, stdout=terminal, env=environment)
    shown = bytearray()

    def read_screen():
        while select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 65536))

    def plots():
        assert view.poll() is None
        robot.imu.publish(JUNK)
        robot.send(motion("fast", 2))
        read_screen()
        return b"angular_velocity.z" in shown

    try:
        wait_for(plots)
        shown.clear()
        wait_for(plots)
    finally:
        view.terminate()
        # A full terminal would block its last frame.
        wait_for(lambda: read_screen() or view.poll() is not None)
        os.close(screen)
        os.close(terminal)


def test_a_range_from_humble_that_sees_nothing_gives_fresh_spikes(robot):
    spikes = robot.listen(Spikes, "spikes")
    robot.start("encoder", wait_for=["probe"], calibration_s=0.5, neurons=16)
    sonar = robot.publisher(Range, "sonar")
    for n in range(300):
        message = Range(max_range=4.0, range=math.inf if n < 200 else -math.inf)
        message.header.stamp = to_time(robot.stamp_ns + n * PERIOD)
        raw = serialize_message(message)
        sonar.publish(raw[:-4] if hasattr(message, "variance") and n % 2 else raw)
    wait_for(lambda: sum(len(message.counts) for message in spikes) == 300)
    assert not any(message.stale for message in spikes)
    figures = robot.status(f"encoder: input {robot.namespace}/sonar")
    assert not figures.keys() & {"missing values", "undecodable messages"}


def test_rclpy_reads_a_range_that_has_no_variance():
    decode = tolerant(RANGE, lambda raw: rclpy.serialization.deserialize_message(raw, Range))
    for length in range(5):
        message = Range(range=1.5)
        message.header.frame_id = "f" * length
        raw = serialize_message(message)
        old = raw[:-4] if hasattr(message, "variance") else raw
        assert decode(old) == decode(old + bytes(4)) == message
        assert decode(old[:-4]) is None


@pytest.mark.one_executor
def test_a_command_is_left_out_and_named(robot):
    commands = robot.node.create_publisher(TwistStamped, "cmd_vel", 10)
    encoder = robot.start("encoder", neurons=16)
    left_out = f"left out as commands, unless named: {robot.namespace}/cmd_vel"
    robot.status("encoder: inputs", f"no sensor topic is publishing; {left_out}")
    robot.imu = robot.publisher(Imu, "imu")
    robot.send(motion("fast", 100))
    assert robot.status("encoder: inputs", "running")["left out"] == f"{robot.namespace}/cmd_vel"
    assert f"reading {robot.namespace}/imu; {left_out}" in encoder.output
    assert not commands.get_subscription_count()


@pytest.mark.one_executor
def test_a_command_that_is_named_is_read(robot):
    robot.start("encoder", topics="[cmd_vel]", tick_rate=100)
    commands = robot.publisher(TwistStamped, "cmd_vel")
    for _ in range(70):
        commands.publish(TwistStamped())
    assert "left out" not in robot.status("encoder: inputs", "running")


def take_turns(robot, rival, frame, ticks=200):
    """Two sensors at the same rate and on one clock, half a period apart."""
    own = robot.imu
    for mine, theirs in zip(motion("fast", ticks), motion("slow", ticks), strict=True):
        robot.send(mine[None])
        robot.imu, robot.frame_id = rival, frame
        robot.stamp_ns -= PERIOD // 2
        robot.send(theirs[None], 0.001)
        robot.imu, robot.frame_id = own, ""
        robot.stamp_ns -= PERIOD // 2


@pytest.mark.parametrize("frame", ["other", ""])
def test_two_sensors_on_a_topic_give_stale_labels_and_are_named(robot, stream_model, frame):
    robot.pipeline(stream_model)
    rival = second_publisher(robot, Imu, "imu")
    witnessed(robot, "imu", robot.imu, rival)
    assert robot.move("fast").name == "fast"  # a silent publisher does no harm
    onset = to_time(robot.stamp_ns + 20 * PERIOD)
    take_turns(robot, rival, frame)

    def mixed_labels():
        after = (onset.sec, onset.nanosec)
        return [x for x in robot.labels if (x.header.stamp.sec, x.header.stamp.nanosec) > after]

    wait_for(lambda: len(mixed_labels()) > 150)
    assert {label.status for label in mixed_labels()} == {Label.STALE}
    status = imu_status(robot, "sensors share it", lambda: take_turns(robot, rival, frame, 2))
    assert status["level"] == b"\2"
    assert status["message"].endswith(f"sent by {robot.namespace}/probe, {robot.namespace}/rival")
    robot.rival.destroy_node()
    wait_for(lambda: "_encoder_witness" not in robot.listeners("imu"))
    assert robot.move("buzz", 600).name == "buzz"


@pytest.mark.one_executor
def test_a_cold_start_does_not_measure_the_rate_of_two_sensors(robot):
    robot.start("encoder", topics="[imu]", calibration_s=0.5, neurons=16)
    robot.imu = robot.publisher(Imu, "imu")
    take_turns(robot, second_publisher(robot, Imu, "imu"), "other", 100)
    assert f"{robot.namespace}/rival" in robot.status("encoder: inputs", "share it")["message"]
    robot.rival.destroy_node()
    wait_for(lambda: robot.send(motion("fast", 10)) or " Hz on " in robot.processes[0].output)
    assert " at 100 Hz on " in robot.processes[0].output


def test_a_bag_may_play_while_the_sensor_is_silent(robot, stream_model):
    robot.pipeline(stream_model)
    assert robot.move("fast").name == "fast"
    sensor, robot.imu = robot.imu, second_publisher(robot, Imu, "imu")
    witnessed(robot, "imu", sensor, robot.imu)
    robot.stamp_ns, robot.frame_id = robot.stamp_ns - 10**15, "recorded"
    assert robot.move("slow").name == "slow"


def test_an_arm_and_a_gripper_may_share_joint_states(robot):
    spikes = robot.listen(Spikes, "spikes")
    robot.start("encoder", wait_for=["probe"], calibration_s=0.5, neurons=16, tick_rate=100)
    arm = robot.publisher(JointState, "joint_states")
    gripper = second_publisher(robot, JointState, "joint_states")
    witnessed(robot, "joint_states", arm, gripper)

    def send(finger):
        for publisher, name in ((arm, "elbow"), (gripper, finger)):
            message = JointState(name=[name], position=[1.0])
            message.header.stamp = to_time(robot.stamp_ns)
            publisher.publish(message)
        robot.stamp_ns += PERIOD

    wait_for(lambda: send("finger") or sum(len(message.counts) for message in spikes) > 150)
    assert not any(message.stale for message in spikes)
    wait_for(lambda: send("elbow") or "their messages alternate" in robot.processes[0].output)


def test_the_encoder_follows_a_change_of_qos_while_the_sensor_streams(robot, stream_model):
    robot.pipeline(stream_model)
    robot.move("fast")
    lossy = robot.node.create_publisher(Imu, "imu", qos_profile_sensor_data)
    wait_for(lambda: robot.send(motion("fast", 100)) or "best_effort" in robot.encoder.output)
    robot.node.destroy_publisher(lossy)
    wait_for(lambda: robot.send(motion("slow", 50), 0.002) or robot.labels[-1].name == "slow")
    assert robot.encoder.poll() is None
