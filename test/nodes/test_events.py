"""Events and alarms over DDS."""

import re
import signal
import sys

import pytest
from geometry_msgs.msg import Twist

from benchmarks.harness import node_command, wait_for
from spike_core import Pipeline, load_model
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.messages import nanoseconds
from spike_msgs.msg import Event, Lesson
from spike_msgs.srv import Teach
from support import PERIOD, ROOT, bumpy, motion

pytestmark = pytest.mark.one_executor
PATIENT = {"stale_after_s": 60.0}


def test_a_terrain_and_a_bump_classifier_run_on_one_encoder(robot, stream_model):
    events = robot.listen(Event, "bumps/event")
    parameters = PATIENT | {"events": True, "executor": robot.executor}
    command = node_command("classifier", f"{robot.namespace}/bumps", parameters)
    robot.run([*command, "-r", f"spikes:={robot.namespace}/spikes"])
    robot.pipeline(stream_model, {"wait_for": ["classifier", "bumps/classifier"]})
    robot.status("bumps/classifier: encoder", "following the live encoder")
    robot.status("classifier: encoder", "following the live encoder")
    stops, guide = robot.listen(Twist, "cmd_vel"), (ROOT / "docs" / "events.md").read_text()
    reacting = [sys.executable, "-c", re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]]
    remaps = ["-r", f"__ns:={robot.namespace}", "-r", "event:=bumps/event"]
    reactor = robot.run([*reacting, "--ros-args", *remaps])
    wait_for(
        lambda: (
            robot.node.count_subscribers("bumps/event") == 2
            and robot.node.count_publishers("cmd_vel")
        )
    )
    drive, start_ns = bumpy(["bump"] * 9), robot.stamp_ns
    samples = drive.series[0].samples
    for first in range(0, 6 * 400, 400):
        robot.send(samples[first + 150 * bool(first) : first + 550])
        end = {"end": robot.time_now()}
        answer = robot.call(Teach, "bumps/classifier/teach", label="bump", last_s=3.0, **end)
        assert answer.success and "the event began" in answer.message
    taught_ns = robot.stamp_ns
    robot.send(samples[2550:])

    def fresh():
        return [event for event in events if nanoseconds(event.header.stamp) > taught_ns]

    assert robot.move("fast").name == "fast"
    wait_for(lambda: len(fresh()) >= 3)
    for event, truth in zip(fresh(), drive.intervals[6:], strict=False):
        began, told = (nanoseconds(t) - start_ns for t in (event.start, event.header.stamp))
        assert (
            event.name == "bump" and truth.start_ns <= began <= told <= truth.start_ns + 10 * PERIOD
        )
    wait_for(lambda: len(stops) >= 3)
    reactor.stop(signal.SIGKILL)
    terrain = [
        x.best
        for x in robot.labels
        if 200 < (nanoseconds(x.header.stamp) - start_ns) // PERIOD < 400
    ]
    assert set(terrain) == {"slow"}
    assert "too little" in robot.status("bumps/classifier: events")["message"]
    assert robot.set("bumps/classifier", "false_alarms_per_hour", 1000.0).successful
    assert robot.status("bumps/classifier: events", "watching")["level"] == b"\0"


def test_an_alarm_is_the_offline_one_and_a_lesson_ends_it(robot, alarm_model):
    alarms, offline = robot.listen(Event, "event"), Pipeline(load_model(alarm_model))
    robot.pipeline(alarm_model, classifier=PATIENT)
    start_ns, samples = robot.stamp_ns, motion("slow", 2600, 5)
    samples[800:, 4] += motion("odd", 1800)[:, 0]
    robot.send(samples[:2000])
    offline.feed(samples[:2000])
    (expected,), (alarm,) = offline.events(), wait_for(lambda: list(alarms))
    assert nanoseconds(alarm.header.stamp) - start_ns == expected.stamp_ns
    assert (alarm.name, alarm.channels[0]) == ("unknown", IMU_FIELDS[4])
    assert robot.status("classifier: events", IMU_FIELDS[4])["level"] == b"\1"
    assert robot.teach("normal", last_s=5.0, end=robot.time_now()).success
    robot.send(samples[2000:])
    wait_for(lambda: robot.labels[-1].name == "normal")
    assert len(alarms) == 1 and robot.lessons[-1].status == Lesson.LEARNED


def test_events_are_not_taught_to_a_model_of_states(robot, stream_model):
    classifier = robot.start("classifier", model=stream_model, events=True)
    assert classifier.wait(60) != 0 and "train it with --events" in classifier.output
