import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Imu

from benchmarks.harness import DEEP, Robot, wait_for
from spike_msgs.msg import Label
from spike_node_base.conversions import to_time
from support import PERIOD, motion

START = 1_700_000_000 * 10**9


class Bench(Robot):
    """A robot with an IMU to drive, which keeps its labels and diagnostics."""

    def __init__(self, folder):
        super().__init__(folder)
        self.labels = self.listen(Label, "label")
        self._reports = self.listen(DiagnosticArray, "/diagnostics")
        self.stamp_ns, self.imu = START, None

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
        def listens(name, topic):
            return name in [
                s.node_name
                for s in self.node.get_subscriptions_info_by_topic(f"{self.namespace}/{topic}")
            ]

        wait_for(
            lambda: listens("classifier", "spikes") and listens("encoder", "model_encoder"), 90
        )
        wait_for(lambda: not self.imu or self.imu.get_subscription_count())
        time.sleep(0.4)

    def send(self, samples, pause_s=0.0):
        for row in samples.tolist():
            message = Imu()
            message.header.stamp = to_time(self.stamp_ns)
            a, w = message.linear_acceleration, message.angular_velocity
            a.x, a.y, a.z, w.x, w.y, w.z = row
            self.imu.publish(message)
            self.stamp_ns += PERIOD
            time.sleep(pause_s)

    def move(self, label, ticks=400, seed=0):
        """Send a motion, and give the label of its last tick."""
        before = len(self.labels)
        self.send(motion(label, ticks, seed))
        last = to_time(self.stamp_ns - PERIOD)
        return wait_for(lambda: [x for x in self.labels[before:] if x.header.stamp == last])[0]

    def status(self, name, text=""):
        """Wait for a fresh diagnostic, such as "encoder: inputs", whose message holds `text`."""
        self._reports.clear()

        def found():
            statuses = (status for report in list(self._reports) for status in report.status)
            return [
                s for s in statuses if s.name == f"{self.namespace}/{name}" and text in s.message
            ]

        status = wait_for(found)[-1]
        return {"level": status.level, "message": status.message} | {
            v.key: v.value for v in status.values
        }

    def learned(self, lessons):
        wait_for(
            lambda: (
                (s := self.status("classifier: learning")).get("lessons") == str(lessons)
                and s["queued"] == "0"
            )
        )


@pytest.fixture
def robot(tmp_path):
    with Bench(tmp_path) as bench:
        yield bench
    for process in bench.processes:
        print(process.log.name, process.output, sep="\n")
        assert "Traceback" not in process.output
