import os
import time
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Imu

from benchmarks.harness import DEEP, Robot, wait_for
from spike_core.recordings.messages import nanoseconds
from spike_msgs.msg import Label, Lesson
from spike_msgs.srv import Teach
from spike_node_base.conversions import to_time
from support import PERIOD, motion

START = 1_700_000_000 * 10**9

os.environ["FASTDDS_DEFAULT_PROFILES_FILE"] = str(Path(__file__).with_name("quick_discovery.xml"))


class Bench(Robot):
    """A robot with an IMU to drive, which keeps its labels and diagnostics."""

    def __init__(self, folder, executor):
        super().__init__(folder, executor)
        self.labels = self.listen(Label, "label")
        self.lessons = self.listen(Lesson, "lesson")
        self._reports = self.listen(DiagnosticArray, "/diagnostics")
        self.stamp_ns, self.imu = START, None
        self.frame_id = ""
        self._started_ns = time.time_ns()

    def pipeline(self, model=None, encoder=None, classifier=None, qos=DEEP):
        """Start both nodes, and wait until they are joined to each other and to us."""
        shared = {"model": model} if model else {}
        self.encoder = self.start(
            "encoder", **{"topics": "[imu]", "wait_for": ["classifier"]} | shared | (encoder or {})
        )
        self.classifier = self.start(
            "classifier", **{"wait_for": ["probe"]} | shared | (classifier or {})
        )
        self.imu = self.imu or self.node.create_publisher(Imu, "imu", qos)
        self.joined()

    def joined(self):
        wait_for(lambda: "classifier" in self.listeners("spikes"), 90)
        wait_for(lambda: self.node.count_publishers("label"))
        wait_for(lambda: "encoder" in self.listeners("segment"), 90)
        wait_for(lambda: self.node.count_publishers("lesson"))
        # The encoder subscribes only to a publisher that it knows, so this match is mutual.
        wait_for(lambda: not self.imu or self.imu.get_subscription_count())

    def send(self, samples, pause_s=0.0):
        message = Imu()
        message.header.frame_id = self.frame_id
        a, w = message.linear_acceleration, message.angular_velocity
        for row in samples.tolist():
            message.header.stamp = to_time(self.stamp_ns)
            a.x, a.y, a.z, w.x, w.y, w.z = row
            self.imu.publish(message)
            self.stamp_ns += PERIOD
            if pause_s:
                time.sleep(pause_s)

    def move(self, label, ticks=400, seed=0):
        """Send a motion, and give the label of its last tick."""
        seen = len(self.labels)
        self.send(motion(label, ticks, seed))
        last = to_time(self.stamp_ns - PERIOD)

        def arrived():
            """Looks at each label once, to leave the time to the thread that receives them."""
            nonlocal seen
            new = self.labels[seen:]
            seen += len(new)
            return [x for x in new if x.header.stamp == last]

        return wait_for(arrived)[0]

    def status(self, name, text="", meanwhile=lambda: None):
        """Wait for a fresh diagnostic, such as "encoder: inputs", whose message holds `text`."""
        self._reports.clear()
        asked_ns = time.time_ns()

        def fresh(report):
            """Not one that was already on its way. Stamps in sim time cannot tell."""
            return not self._started_ns < nanoseconds(report.header.stamp) < asked_ns

        def found():
            meanwhile()
            reports = filter(fresh, list(self._reports))
            statuses = (status for report in reports for status in report.status)
            return [
                s for s in statuses if s.name == f"{self.namespace}/{name}" and text in s.message
            ]

        status = wait_for(found)[-1]
        return {"level": status.level, "message": status.message} | {
            v.key: v.value for v in status.values
        }

    def hold(self, label, ticks=500):
        """Teach a motion with `teach_label`, and give the answer."""
        before = len(self.lessons)
        assert self.set("classifier", "teach_label", label).successful
        self.move(label, ticks)
        assert self.set("classifier", "teach_label", "").successful
        return wait_for(lambda: self.lessons[before:])[0]

    def time_now(self):
        """The end of what has been sent."""
        return to_time(self.stamp_ns - PERIOD)

    def teach(self, label, **fields):
        return self.call(Teach, "classifier/teach", label=label, **fields)


def pytest_configure(config):
    config.addinivalue_line("markers", "one_executor: the executor cannot matter, so run once")


def pytest_generate_tests(metafunc):
    once = metafunc.definition.get_closest_marker("one_executor")
    if "robot" in metafunc.fixturenames and not once:
        metafunc.parametrize("robot", ["auto", "single"], indirect=True)


@pytest.fixture
def robot(tmp_path, request):
    """Runs a test under the events executor, and under the wait-set one that Humble has."""
    with Bench(tmp_path, getattr(request, "param", "auto")) as bench:
        yield bench
    for process in bench.processes:
        print(process.log.name, process.output, sep="\n")
        assert "Traceback" not in process.output
