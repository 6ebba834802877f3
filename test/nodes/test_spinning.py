"""What every node relies on, under both executors: batches, closing, and steady memory."""

import subprocess
import sys

import pytest

from benchmarks.harness import claim_domain
from support import ROOT

# A node that has sent itself 1,000 messages before it first spins.
FLOODED = """
import time
from rclpy.duration import Duration
from std_msgs.msg import Int32
from spike_node_base.node import DEEP, SpikeNode
from spike_node_base.topics import BatchSubscription

class Flooded(SpikeNode):
    def __init__(self):
        super().__init__("flooded")
        self.start()
        self.batches = []
        self.batching = BatchSubscription(self, Int32, "n", DEEP, self.on_batch, closable=True)
        self.out = self.create_publisher(Int32, "n", DEEP)
        while not self.out.get_subscription_count():
            time.sleep(0.01)
        self.flood()

    def flood(self):
        for n in range(1000):
            self.out.publish(Int32(data=n))
        self.out.wait_for_all_acked(Duration(seconds=20))
"""


def printed_by(robot, code):
    """Run the class `Node` of some code as the real nodes are run."""
    (robot.folder / "trial.py").write_text(code)
    main = "import sys; from spike_node_base.spinning import run; sys.exit(run('trial', 'Node'))"
    arguments = robot.command("encoder")[1:]
    process = robot.run([sys.executable, "-c", main, *arguments], cwd=robot.folder)
    assert process.wait(60) == 0
    return process.output.splitlines()[-1]


def test_a_backlog_comes_in_batches_and_in_order(robot):
    code = """
class Node(Flooded):
    def on_batch(self, batch):
        self.batches.append([int.from_bytes(raw[4:8], "little") for raw in batch])
        self.finished = sum(map(len, self.batches)) == 1000

    def close(self):
        print(sum(self.batches, []) == list(range(1000)), len(self.batches))
"""
    in_order, batches = printed_by(robot, FLOODED + code).split()
    assert in_order == "True" and int(batches) <= 17


def test_a_subscription_that_is_closed_with_messages_queued_hears_no_more(robot):
    code = """
class Node(Flooded):
    def on_batch(self, batch):
        self.batches.append(batch)
        self.flood()
        self.batching.close()

    def poll(self):
        self.finished = bool(self.batches)

    def close(self):
        print(len(self.batches), self.batching.waiting())
"""
    assert printed_by(robot, FLOODED + code) == "1 []"


# A node that reads two sensors, which it drives itself.
FUSING = """
from rclpy.duration import Duration
from sensor_msgs.msg import MagneticField
from spike_core.base.node_settings import InputSettings
from spike_encoder_ros.inputs import Inputs
from spike_node_base.conversions import to_time
from spike_node_base.node import DEEP, SpikeNode

class Fusing(SpikeNode):
    def __init__(self):
        super().__init__("fusing")
        self.start()
        self.sensors = [self.create_publisher(MagneticField, topic, DEEP) for topic in "ab"]
        self.inputs = Inputs(self, InputSettings(topics=("a", "b")), self.on_samples)
        self.inputs.open((), 100)
        self.sent, self.stale = 0, []

    def send(self, count):
        message = MagneticField()
        for sensor in self.sensors:
            for n in range(self.sent, self.sent + count):
                message.header.stamp = to_time(10**12 + n * 10**7)
                sensor.publish(message)
            sensor.wait_for_all_acked(Duration(seconds=20))
        self.sent += count

    def on_samples(self):
        sampler = self.inputs.intake.sampler
        for ticks in sampler.take() if sampler else ():
            self.stale += [ticks.stale] * len(ticks.samples)
"""


def test_the_inputs_may_be_opened_anew_while_the_sensors_stream(robot):
    code = """
class Node(Fusing):
    openings = 0

    def poll(self):
        self.inputs.poll()
        self.send(100)
        if self.inputs.intake.sampler:
            self.inputs.open(self.inputs.intake.channels, 100)
            self.openings += 1
        self.finished = self.openings == 5

    def close(self):
        print(self.openings, bool(self.stale))
"""
    assert printed_by(robot, FUSING + code) == "5 True"


def test_the_backlog_of_one_sensor_does_not_make_another_stale(robot):
    code = """
class Node(Fusing):
    flooded = False

    def poll(self):
        self.inputs.poll()
        if not self.inputs.intake.sampler:
            self.send(20)
        elif not self.flooded:
            self.flooded, self.stale = True, []
            self.send(3000)
        self.finished = len(self.stale) >= 3000

    def close(self):
        print(sum(self.stale))
"""
    assert printed_by(robot, FUSING + code) == "0"


def test_spinning_keeps_no_memory(robot):
    code = """
import gc
from spike_node_base import spinning
from spike_node_base.node import SpikeNode

spinning._SPIN_S = 0.0005

class Node(SpikeNode):
    def __init__(self):
        super().__init__("idle")
        self.start()
        self.objects = []

    def poll(self):
        gc.collect()
        self.objects.append(len(gc.get_objects()))
        self.finished = len(self.objects) == 8

    def close(self):
        print(self.objects[7] - self.objects[1])
"""
    assert int(printed_by(robot, code)) < 50


@pytest.mark.one_executor
def test_another_test_process_gets_another_domain(robot):
    code = "from benchmarks.harness import claim_domain; print(claim_domain()[0])"
    other = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, timeout=60)
    assert int(other) != claim_domain()[0] == int(robot.environment["ROS_DOMAIN_ID"])
