"""Bad messages, old and infinite ranges, commands and mixed topics, as bags hold them."""

import math
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from spike_core import Reading, SpikeError, load_data
from spike_core.cli.console import open_data
from spike_core.recordings.bag_types import standard_types
from spike_core.recordings.mixing import CLOCKS, FRAMES, NUMBERS, Turns, crowded
from spike_core.recordings.outputs import playable
from spike_core.recordings.recording import NO_STAMP, SECOND
from spike_core.recordings.sensors import is_sensor
from spike_core.sampling.grid import lay_on_grid
from support import PERIOD

STORE, HUMBLE = standard_types(), get_typestore(Stores.ROS2_HUMBLE)
RANGE, JOINTS = "sensor_msgs/msg/Range", "sensor_msgs/msg/JointState"
FIELD, TWIST = "sensor_msgs/msg/MagneticField", "geometry_msgs/msg/TwistStamped"
ARRAY = "std_msgs/msg/Float64MultiArray"
START = 1000 * SECOND


def packed(kind, stamp_ns, frame, *fields, store=STORE):
    time = store.types["builtin_interfaces/msg/Time"](*divmod(stamp_ns, SECOND))
    header = store.types["std_msgs/msg/Header"](time, frame)
    return bytes(store.serialize_cdr(store.types[kind](header, *fields), kind))


def vector(x):
    return STORE.types["geometry_msgs/msg/Vector3"](x, 0.0, 0.0)


def field(tick, x=1.0, frame="a"):
    return packed(FIELD, START + tick * PERIOD, frame, vector(x), np.zeros(9))


def distance(tick, metres, store=STORE, frame="sonar", limits=(0.25, 4.0)):
    variance = [0.5] * (store is STORE)
    stamp_ns = START + tick * PERIOD
    return packed(RANGE, stamp_ns, frame, 0, 0.5, *limits, metres, *variance, store=store)


def joints(tick, frame, names):
    none = np.zeros(0)
    return packed(JOINTS, START + tick * PERIOD, frame, names, np.ones(len(names)), none, none)


def bag_of(folder, topics, store=STORE):
    """`topics` maps (name, type) to serialized messages, which arrive a period apart."""
    with rosbag2.Writer(folder / "bag", version=9) as writer:
        for (topic, kind), messages in topics.items():
            connection = writer.add_connection(topic, kind, typestore=store)
            for n, raw in enumerate(messages):
                writer.write(connection, START + n * PERIOD, raw)
    return folder / "bag"


def ticks_of(bag):
    """Each tick's first value, and whether it is stale."""
    (recording,) = load_data(bag)
    blocks = lay_on_grid(recording, recording.channels, 100)
    return [(row[0], block.stale) for block in blocks for row in block.samples.tolist()]


def test_undecodable_messages_are_left_out_and_reported(tmp_path):
    messages = [field(n, n) for n in range(100)]
    messages[0], messages[30], messages[90] = b"junk", messages[30][:40], b"\0\1\0\0\7"
    (recording,) = load_data(bag_of(tmp_path, {("/m", FIELD): messages}))
    assert recording.series[0].samples[:, 0].tolist() == sorted({*range(100)} - {0, 30, 90})
    assert recording.remarks == ("/m: 3 of its messages cannot be decoded, and are left out",)


def test_a_topic_with_no_decodable_message_is_named(tmp_path):
    with pytest.raises(SpikeError, match="/m: its messages cannot be decoded as sensor_msgs"):
        load_data(bag_of(tmp_path, {("/m", FIELD): [b"junk"] * 3}))


def test_a_damaged_message_of_a_ros_1_bag_is_left_out(tmp_path):
    with rosbag1.Writer(path := tmp_path / "old.bag") as writer:
        connection = writer.add_connection("/m", FIELD, typestore=get_typestore(Stores.ROS1_NOETIC))
        for n in range(5):
            raw = bytes(STORE.cdr_to_ros1(field(n, n), FIELD))
            writer.write(connection, START + n, raw[:9] if n == 2 else raw)
    assert load_data(path)[0].series[0].samples[:, 0].tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize("defined", [STORE, HUMBLE, None], ids=["jazzy", "humble", "undefined"])
def test_a_range_is_read_with_or_without_its_variance(tmp_path, defined):
    forms = [(store, "f" * length) for store in (STORE, HUMBLE) for length in range(5)]
    messages = [distance(n, n, store, frame) for n, (store, frame) in enumerate(forms)]
    cut_short = distance(10, 1.0, HUMBLE)[:-4]
    bag = bag_of(tmp_path, {("/r", RANGE): [*messages, cut_short]}, defined or HUMBLE)
    if defined is None:  # as Humble records
        with closing(sqlite3.connect(bag / "bag.db3")) as database, database:
            database.execute("DELETE FROM message_definitions")
    assert load_data(bag)[0].series[0].samples[:, 0].tolist() == list(range(10))


@pytest.mark.parametrize(
    ("limits", "far"), [((0.25, 4.0), 4.0), ((0.5, 0.5), 0.5), ((0, 0), 10), ((0, math.inf), 10)]
)
def test_an_infinite_range_is_a_reading_and_nan_is_not(tmp_path, limits, far):
    readings = np.repeat([math.inf, -math.inf, math.nan], 100).tolist()
    messages = [distance(n, metres, limits=limits) for n, metres in enumerate(readings)]
    ticks = ticks_of(bag_of(tmp_path, {("/r", RANGE): messages}))
    assert ticks[:200] == [(far, False)] * 100 + [(0, False)] * 100
    assert ticks[-1] == (0, True)


def test_the_infinite_ranges_of_a_scan_are_readings_too(tmp_path):
    kind, ranges = "sensor_msgs/msg/LaserScan", np.float32([math.inf, 2, -math.inf, math.nan])
    scan = packed(kind, START, "", 0, 0, 0, 0, 0, 0.1, 8.0, ranges, np.zeros(0, "f4"))
    bag = bag_of(tmp_path, {("/scan", kind): [scan]})
    (recording,) = load_data(bag, reading=Reading(["/scan:ranges"]))
    np.testing.assert_equal(recording.series[0].samples, [[8, 2, 0, math.nan]])


@pytest.mark.parametrize(
    ("topic", "kind", "sensor"),
    [
        ("/cmd_vel", TWIST, False),
        ("/base/cmdVel", TWIST, False),
        ("/nav_vel", TWIST, False),
        ("/servo_node/delta_twist_cmds", TWIST, False),
        ("/mecanum_controller/reference", TWIST, False),
        ("/forward_position_controller/commands", ARRAY, False),
        ("/mavros/setpoint_raw/local", ARRAY, False),
        ("/joint_command", JOINTS, False),
        ("/target_wrench", "geometry_msgs/msg/WrenchStamped", False),
        ("/pad", "sensor_msgs/msg/Joy", False),
        ("/gps/vel", TWIST, True),
        ("/reflectance", ARRAY, True),
        ("/joint_states", JOINTS, True),
        ("/diff_drive_controller/odom", "nav_msgs/msg/Odometry", True),
        ("/target/imu", "sensor_msgs/msg/Imu", True),
    ],
)
def test_commands_are_told_from_sensors(topic, kind, sensor):
    assert is_sensor(topic, kind) == sensor


def test_a_command_is_left_out_unless_it_is_named_or_the_models_own(tmp_path, capsys):
    twist = STORE.types["geometry_msgs/msg/Twist"](vector(1.0), vector(0.0))
    commands = [packed(TWIST, START, "", twist)]
    bag = bag_of(tmp_path, {("/m", FIELD): [field(0)], ("/a/cmd_vel", TWIST): commands})
    (recording,) = open_data(bag, "TEST", Reading())
    assert [series.channels[0] for series in recording.series] == ["/m:magnetic_field.x"]
    assert "left out as commands, unless named: /a/cmd_vel" in capsys.readouterr().err
    for reading in (
        Reading(["/a/cmd_vel"]),
        Reading(channels=["/a/cmd_vel:twist.linear.x"]),
        Reading(channels=["/b/cmd_vel:twist.linear.x"]),
    ):
        assert "/a/cmd_vel:twist.linear.x" in load_data(bag, reading=reading)[0].channels


@pytest.mark.parametrize(
    ("frame", "lag", "cause"), [("b", 0, FRAMES), ("a", 3, CLOCKS), ("a", 50_000, CLOCKS)]
)
def test_ticks_are_stale_while_two_sensors_share_a_topic(tmp_path, frame, lag, cause):
    messages = []
    for n in range(700):
        messages += [field(n)] + [field(n - lag, 9.0, frame)] * (100 <= n < 300)
    bag = bag_of(tmp_path, {("/m", FIELD): messages})
    ticks = ticks_of(bag)
    assert ticks[:100] == ticks[-100:] == [(1, False)] * 100
    assert all(stale for _, stale in ticks[115:300])
    assert f"/m: several publishers take turns ({cause})" in load_data(bag)[0].remarks[0]


@pytest.mark.parametrize(("other", "mixed"), [(["grip"], False), (["b", "grip"], True)])
def test_publishers_may_share_joint_states_but_not_a_joint(tmp_path, other, mixed):
    pairs = [(joints(n, "arm", ["a", "b"]), joints(n - 2, "hand", other)) for n in range(100)]
    bag = bag_of(tmp_path, {("/j", JOINTS): [raw for pair in pairs for raw in pair]})
    assert ticks_of(bag)[-1] == (1, mixed)


def causes(headers):
    turns = Turns()
    return [turns.see(frame, tick * PERIOD) for frame, tick in headers]


def test_what_one_publisher_at_a_time_does_is_no_mix():
    run = [("a", n) for n in range(1000, 1050)]
    assert not any(causes(run * 6))  # a short loop
    assert not any(causes(run + [("b", n) for n in range(50)]))  # a bag after the sensor
    assert not any(causes([("a", n // 4) for n in range(200)]))  # coarse stamps
    assert not any(causes([("a", n - 2 * (n % 7 == 0)) for n in range(200)]))  # some disorder


def test_a_rare_second_sensor_is_a_mix():
    assert all(causes([("b" if n % 100 == 50 else "a", n) for n in range(500)])[51:])


def test_a_mix_with_no_stamps_ends_too():
    turns = Turns()
    found = [turns.see(frame, NO_STAMP) for frame in "ab" * 5 + "a" * 300]
    assert found[100] == FRAMES and not found[-1]


def test_sequence_numbers_or_else_the_rate_tell_like_sensors_apart():
    restarted, alternating = Turns(), Turns()
    assert not any(restarted.see_number(n % 50, n * PERIOD) for n in range(100))
    assert [alternating.see_number(n // 2, n * PERIOD) for n in range(9)][-1] == NUMBERS
    assert [crowded(PERIOD / times, PERIOD, 2) for times in (1, 2, 10)] == [False, True, False]


RECORDED = {
    "/r/teach": "spike_msgs/msg/Teach",
    "/r/segment": "spike_msgs/msg/Segment",
    "/r/spikes": "spike_msgs/msg/Spikes",
    "/r/encoder_state": "spike_msgs/msg/EncoderState",
    "/r/model_encoder": "spike_msgs/msg/EncoderState",
    "/r/feedback": "spike_msgs/msg/Feedback",
    "/r/terrain": "spike_msgs/msg/Label",
    "/r/lesson": "spike_msgs/msg/Lesson",
    "/r/label_name": "std_msgs/msg/String",
    "/r/raster": "sensor_msgs/msg/Image",
    "/diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
    "/events/write_split": "rosbag2_interfaces/msg/WriteSplitEvent",
    "/rosout": "rcl_interfaces/msg/Log",
    "/parameter_events": "rcl_interfaces/msg/ParameterEvent",
    "/clock": "rosgraph_msgs/msg/Clock",
}


def test_the_pipelines_outputs_are_played_only_where_there_is_no_sensor():
    notes, spikes = ["/r/teach", "/r/segment"], ["/r/spikes", "/r/encoder_state"]
    others = {"/r/m": FIELD, "/camera": "sensor_msgs/msg/Image"}
    assert playable(RECORDED | others) == [*notes, *others]
    assert playable(RECORDED | {"/cmd_vel": TWIST}) == [*notes, "/cmd_vel", *spikes]
    custom = RECORDED | {"/r/motor": "my_msgs/msg/Motor"}
    assert playable(custom, ["/motor"]) == [*notes, "/r/motor"]
