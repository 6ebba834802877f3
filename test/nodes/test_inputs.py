import math
import sys
import time
from functools import partial

import numpy as np
import pytest
from geometry_msgs.msg import Point, PointStamped, Pose, PoseArray, TwistStamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, JointState, Joy, MagneticField, Range
from std_msgs.msg import Float32MultiArray

from benchmarks.harness import wait_for
from spike_core import Label, Reading, Status, load_data
from spike_core.recordings.probe import Probe
from spike_core.runtime.block import Block
from spike_core.runtime.encoding import Encoding
from spike_core.runtime.offline import cold_frontend, encode
from spike_msgs import msg
from spike_node_base import conversions, wire
from spike_node_base.conversions import to_time
from spike_node_base.node import LATCHED
from support import PERIOD, SHARED, motion, needs_data


def test_a_best_effort_sensor_is_heard_with_sim_time_and_no_clock(robot, stream_model):
    sim = {"use_sim_time": True}
    robot.pipeline(stream_model, sim, sim, qos=qos_profile_sensor_data)
    robot.send(motion("fast", 300), 0.002)
    wait_for(lambda: "fast" in [label.name for label in robot.labels])
    assert robot.status("encoder: clock", "/clock is silent")["level"] == b"\1"


def test_loops_pauses_and_bad_samples_leave_the_labels_right(robot, stream_model):
    robot.pipeline(stream_model)
    start, first = robot.stamp_ns, robot.move("fast")
    robot.stamp_ns = start
    assert robot.move("fast") == first  # a loop resets the state and keeps the weights
    wait_for(lambda: robot.labels[-1].status == msg.Label.STALE)
    robot.stamp_ns -= 2 * PERIOD
    robot.send(np.vstack([motion("fast", 2), np.full((1, 6), np.nan)]))
    assert robot.move("fast", 20).name == "fast"  # a pause does not
    figures = robot.status(f"encoder: input {robot.namespace}/imu")
    assert [figures[key] for key in ("duplicate stamps", "reordered stamps", "missing values")] == [
        "1"
    ] * 3
    robot.stamp_ns += 5 * 365 * 86400 * 10**9
    robot.labels.clear()
    assert robot.move("slow").name == "slow" and len(robot.labels) < 405
    assert robot.status("encoder: inputs")["time jumps"] == "2"


@pytest.mark.parametrize("clock", ["stamp", "node"])
def test_zero_stamps_do_not_freeze_either_clock(robot, stream_model, clock):
    robot.pipeline(stream_model, {"clock": clock})
    started = time.time()
    for _ in range(120):
        robot.imu.publish(Imu())
        time.sleep(0.01)
    wait_for(lambda: sum(bool(x.best) for x in robot.labels) > 60)
    times = [x.header.stamp for x in robot.labels if x.best]
    stamps = [stamp.sec + stamp.nanosec / 1e9 for stamp in times]
    assert stamps[0] > started - 1 and np.diff(stamps) == pytest.approx(0.01, abs=1e-5)
    if clock == "stamp":
        wait_for(lambda: robot.imu.publish(Imu()) or "no usable stamps" in robot.encoder.output)
    else:  # it ticks on with no sensor
        wait_for(lambda: robot.labels[-1].best and robot.labels[-1].status == msg.Label.STALE)


def test_late_topics_of_any_type_are_named_while_absent_then_fused(robot):
    states, spikes = (
        robot.listen(msg.EncoderState, "encoder_state", LATCHED),
        robot.listen(msg.Spikes, "spikes"),
    )
    robot.start("encoder", topics="[joints, 'tip:point.z']", calibration_s=0.5)
    joints = robot.publisher(JointState, "joints")
    joints.publish(JointState(name=["a", "b"], position=[1.0, 2.0]))
    robot.status("encoder: inputs", f"no messages on {robot.namespace}/tip")
    tip = robot.publisher(PointStamped, "tip")

    def send(ticks, with_tip):
        for n in ticks:
            arm, grip, point = (
                JointState(name=["b", "a"], position=[2.0, 1.0], effort=[math.nan] * 2),
                JointState(name=["grip"], position=[0.5]),
                PointStamped(),
            )
            arm.header.stamp = grip.header.stamp = point.header.stamp = to_time(
                robot.stamp_ns + n * PERIOD
            )
            joints.publish(arm)
            joints.publish(grip)
            if with_tip and n % 4 == 0:
                tip.publish(point)
            time.sleep(0.003)

    send(range(400), True)
    frontend = conversions.from_state(wait_for(lambda: states)[0])
    assert [c.removeprefix(robot.namespace) for c in frontend.channels] == [
        "/joints:position.a",
        "/joints:position.b",
        "/joints:position.grip",
        "/tip:point.z",
    ]
    assert frontend.tick_rate == 100 and not wait_for(lambda: spikes)[-1].stale
    send(range(400, 700), False)
    wait_for(lambda: spikes[-1].stale)
    robot.status(f"encoder: input {robot.namespace}/tip", "stale")


@pytest.mark.one_executor
def test_wildcards_arrays_of_structs_and_bursts_work_over_dds(robot):
    spikes = robot.listen(msg.Spikes, "spikes")
    settings = {"wait_for": ["probe"], "calibration_s": 0.5, "neurons": 16}
    encoder = robot.start("encoder", topics="['to?s:poses.position.z']", **settings)
    toes = robot.publisher(PoseArray, "toes")
    for n in range(200):
        poses = [Pose(position=Point(z=math.sin(n + toe))) for toe in range(2)]
        message = PoseArray(poses=poses)
        message.header.stamp = to_time(robot.stamp_ns + n // 8 * 8 * PERIOD)
        toes.publish(message)
    wait_for(lambda: sum(len(message.counts) for message in spikes) == 200)
    channels = (f"{robot.namespace}/toes:poses.{toe}.position.z" for toe in range(2))
    assert f"at 100 Hz on {', '.join(channels)}" in encoder.output


def test_the_wrong_channels_are_an_error_that_names_the_topic(robot, stream_model):
    robot.start("encoder", model=stream_model, topics="[force]")
    force = robot.publisher(WrenchStamped, "force")
    for _ in range(70):
        force.publish(WrenchStamped())
    assert (
        robot.status("encoder: inputs", "/force: the model needs linear_acceleration.x")["level"]
        == b"\2"
    )


@pytest.mark.one_executor
def test_a_node_uses_one_blas_thread(robot):
    robot.environment.pop("OPENBLAS_NUM_THREADS")
    (robot.folder / "counting.py").write_text(
        "import threadpoolctl, numpy, sys\n"
        "sys.exit(str({pool['num_threads'] for pool in threadpoolctl.threadpool_info()}))"
    )
    code = "from spike_node_base.spinning import run; run('counting', 'Node')"
    process = robot.run([sys.executable, "-c", code], cwd=robot.folder)
    assert process.wait(60) == 1 and process.output == "{1}\n"


@needs_data
@pytest.mark.parametrize(
    ("name", "topics", "usable_stamps"),
    [
        ("microstrain_imu", [], True),
        ("turtlebot3", [], True),
        ("phidgets_imu.bag", [], True),
        ("iiwa_wrench.bag", [], True),
        ("auv_zero_stamps", ["coug2/modem_imu"], False),
    ],
)
def test_real_bags_give_the_offline_spikes(robot, name, topics, usable_stamps):
    bag, raw = SHARED / "bags" / name, robot.listen(msg.Spikes, "spikes", raw=True)
    assert load_data(bag)
    recordings = load_data(bag, reading=Reading(topics))
    expected = np.vstack(
        [b.spikes.copy() for b in encode(Encoding(cold_frontend(recordings, {})), recordings[0])]
    )
    robot.start("encoder", wait_for=["probe"], **{"topics": topics} if topics else {})
    wait_for(lambda: robot.node.count_subscribers("segment"), 90)
    assert (
        robot.start(
            "replay", dataset=bag, wait_for=["encoder"], rate=15 if usable_stamps else 4
        ).wait(60)
        == 0
    )
    if usable_stamps:
        live = wait_for(
            lambda: sum(len(wire.unpack_spikes(m)[0].spikes) for m in raw) >= len(expected) and raw
        )
        assert np.array_equal(
            np.vstack([wire.unpack_spikes(message)[0].spikes for message in live]), expected
        )
    else:
        assert wire.unpack_spikes(wait_for(lambda: raw)[0])[0].spikes.any()


def probe_of(message):
    kind = type(message)
    name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
    probe = Probe("/t", name, partial(deserialize_message, message_type=kind))
    probe.add(0, serialize_message(message))
    return probe


@pytest.mark.parametrize(
    ("message", "count", "last"),
    [
        (Imu(), 6, "angular_velocity.z"),
        (
            JointState(name=["wheel", "arm"], position=[0.0] * 2, velocity=[0.0] * 2),
            3,
            "velocity.wheel",
        ),
        (WrenchStamped(), 6, "wrench.torque.z"),
        (MagneticField(), 3, "magnetic_field.z"),
        (TwistStamped(), 6, "twist.angular.z"),
        (Odometry(), 6, "twist.twist.angular.z"),
        (Range(range=math.inf), 1, "range"),
        (Joy(axes=[0.5, 1.0], buttons=[1]), 3, "buttons.0"),
        (Float32MultiArray(data=[1.0, 2.0]), 2, "data.1"),
    ],
)
def test_default_channels(message, count, last):
    probe = probe_of(message)
    channels = probe.channels((), ())
    assert (len(channels), channels[-1]) == (count, f"/t:{last}")
    assert len(probe.reader(channels).read(probe.messages[0][1])[1]) == count


@pytest.mark.parametrize("kind", [Imu, MagneticField, WrenchStamped, TwistStamped])
def test_reading_the_bytes_equals_decoding_the_message(kind):
    rng = np.random.default_rng(0)
    for length in range(17):
        message = kind()
        message.header.frame_id, message.header.stamp = (
            "f" * length,
            to_time(int(rng.integers(2**60))),
        )
        probe = probe_of(message)
        raw, reader = (
            probe.messages[0][1][:-48] + rng.normal(size=6).tobytes(),
            probe.reader(probe.channels([""], ())),
        )
        (stamp, values), (plain_stamp, plain) = reader.read(raw), reader.read_decoded(raw)
        assert (
            reader.read == reader.read_flat
            and (stamp, list(values)) == (plain_stamp, plain)
            and any(plain)
        )


@pytest.mark.parametrize("seed", range(10))
def test_hand_packed_messages_equal_rclpys(seed):
    rng = np.random.default_rng(seed)
    spikes = (rng.random((seed % 5, 37)) < rng.random()).astype(np.uint8)
    block = Block(
        2**55 + seed, seed, 170_000_000_000 + seed, PERIOD, spikes, *(rng.random(3) < 0.5).tolist()
    )
    message = msg.Spikes(
        stamp=to_time(block.first * PERIOD),
        encoder=block.encoder,
        sequence=7,
        period_ns=PERIOD,
        epoch=seed,
        neurons=37,
        segment=block.segment,
        ends=block.ends,
        stale=block.stale,
        counts=spikes.sum(1).tolist(),
        indices=np.nonzero(spikes)[1].tolist(),
    )
    assert deserialize_message(wire.pack_spikes(block, 7), msg.Spikes) == message
    np.testing.assert_equal(wire.unpack_spikes(serialize_message(message)), (block, 7))

    classes = tuple("é" * int(n) + "x" for n in rng.integers(9, size=seed % 4))
    label = Label(
        "n" * seed,
        Status(seed % 5),
        "best",
        0.5,
        0.25,
        [0.125] * len(classes),
        10**18 + seed,
        seed > 4,
    )
    message = deserialize_message(
        wire.pack_label(label, classes, "é" * (seed % 3) + "f" * seed), msg.Label
    )
    assert message.header.frame_id == "é" * (seed % 3) + "f" * seed
    assert conversions.from_label(message) == label and tuple(message.classes) == classes
    assert getattr(msg.Label, label.status.name) == label.status
