"""The manual's lines, with the real `ros2` command, from inside a parent launch file."""

import os
import shutil
import signal
import subprocess

import numpy as np
import pytest
from sensor_msgs.msg import Imu

from benchmarks.harness import DEEP, wait_for
from spike_core import load_data, load_model, train
from spike_core.recordings.bag_writer import write_bag
from spike_core.runtime.offline import classify
from spike_msgs.msg import Lesson
from support import motion, stream

pytest.importorskip("ros2bag", reason="`ros2 bag` is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="there is no `ros2` command")

PARENT = """<launch><group>
  <push-ros-namespace namespace="{namespace}"/>
  <include file="$(find-pkg-share spike_encoder_ros)/launch/pipeline.launch.py">
    <arg name="topics" value="imu"/> <arg name="params_file" value="{parameters}"/>
  </include>
</group></launch>"""


@pytest.fixture
def ros2(robot):
    started = []

    def start(*arguments):
        command = ["ros2", *map(str, arguments)]
        started.append(robot.run(command, 300, start_new_session=True, stdin=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
            process.wait(30)


@pytest.mark.one_executor
def test_teaching_while_recording_and_then_playing_it_all_back(robot, ros2):
    def done(*arguments):
        process = ros2(*arguments)
        assert process.wait(120) == 0, process.output
        return process.output

    def set_label(name):
        options = "--no-daemon", "--spin-time", 3
        assert "successful" in done("param", "set", *options, classifier, "teach_label", name)

    def autosaves():
        return {path: path.read_bytes() for path in robot.folder.glob("ros/spike/*/*/*/*")}

    space, classifier = robot.namespace, f"{robot.namespace}/classifier"
    (parameters := robot.folder / "p.yaml").write_text(
        "/**: {ros__parameters: {window_s: 0.5, stale_after_s: 60.0, autosave_s: 3600.0}}"
    )
    (parent := robot.folder / "robot.launch.xml").write_text(
        PARENT.format(namespace=space, parameters=parameters)
    )
    launch, session = ros2("launch", parent), robot.folder / "session"
    robot.imu = robot.node.create_publisher(Imu, "imu", DEEP)
    robot.joined()
    recorder = ros2("bag", "record", "-a", "-o", session)
    for topic in ("imu", "lesson", "spikes", "raster", "encoder_state"):
        wait_for(lambda: "rosbag2_recorder" in robot.listeners(topic), 60)  # noqa: B023

    def drive(name, ticks=600):
        robot.send(motion(name, ticks), 0.002)
        return robot.move(name, 1)

    drive("still")
    for name in ("slow", "fast"):
        set_label(name)
        drive(name)
        set_label("")
    drive("buzz")
    request = "spike_msgs/srv/Teach", "{label: buzz, last_s: 4.0}"
    assert "success=True" in done("service", "call", f"{classifier}/teach", *request)
    drive("odd")
    done(
        "topic",
        "pub",
        "--once",
        "-w",
        1,
        f"{space}/teach",
        "spike_msgs/msg/Teach",
        "{label: odd, last_s: 4.0}",
    )
    wait_for(lambda: len(robot.lessons) == 4)
    assert {lesson.status for lesson in robot.lessons} == {Lesson.LEARNED}
    os.killpg(recorder.pid, signal.SIGINT)
    recorder.wait(30)

    assert f"{space}/raster | Type: sensor_msgs/msg/Image | Count: 0 " in done(
        "bag", "info", session
    )
    recordings = load_data(session)
    assert train(recordings, {}).classes == ("buzz", "fast", "odd", "slow")

    done("service", "call", f"{classifier}/save", "spike_msgs/srv/Save", "{name: taught}")
    before = autosaves()
    done(
        "bag", "play", session, "--delay", 4, "--rate", 4, "--remap", f"{space}/label:={space}/old"
    )
    model = load_model(robot.folder / "ros/spike/taught.spike")
    expected = [(x.name, np.float32(x.scores).tolist()) for _, x in classify(model, recordings)]
    wait_for(lambda: [(x.name, list(x.scores)) for x in robot.labels[-len(expected) :]] == expected)
    assert launch.output.count("has the publishers") == 1 and "/rosbag2_player" in launch.output

    write_bag([stream(["slow", "fast"], 200)], converted := robot.folder / "converted")
    remapped = (f"/imu/data:={space}/imu", f"/teach:={space}/teach")
    done("bag", "play", converted, "--delay", 4, "--rate", 2, "--remap", *remapped)
    wait_for(lambda: launch.output.count("/rosbag2_player is playing lessons") >= 2)
    assert autosaves() == before
    assert robot.status("classifier: labels")["lost messages"] == "0"
