"""Real IMU samples as a stream, and a driver that publishes them at a steady rate."""

import struct
import time

import numpy as np

from benchmarks.datasets import label_of, samples_of, segments
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.playback import Playback
from spike_core.recordings.recording import SECOND, Interval, Recording, Series, period_ns
from spike_node_base.topics import try_publish


def imu_stream(options, rate):
    """BasicMotions' training split end to end, a class after another, as if sampled at `rate`."""
    parts = segments("BasicMotions", options)[0]
    span = len(samples_of(parts[0])) * period_ns(rate)
    labels = list(map(label_of, parts))
    intervals = (
        Interval(labels.index(k) * span, (labels.index(k) + labels.count(k)) * span, k)
        for k in set(labels)
    )
    series = Series.regular(IMU_FIELDS, np.vstack(list(map(samples_of, parts))), rate)
    return Recording("stream", (series,), tuple(sorted(intervals)))


class Driver:
    """Sends Imu messages and takes the replies on one thread, to leave the cores to the nodes."""

    def __init__(self, robot, recording, rate, reply_type, reply_topic):
        import rclpy
        from sensor_msgs.msg import Imu

        events = Playback([recording]).events(SECOND)
        self._bodies = [event.data[12:] for event in events if event.topic != "teach"]
        self._period_ns, self._count, self._type = period_ns(rate), 0, reply_type
        # A node that is never spun: its replies wait until `send` takes them.
        self._node = rclpy.create_node(
            "driver", namespace=robot.namespace, context=robot.node.context
        )
        self.publisher = self._node.create_publisher(Imu, "imu", 5000)
        self._replies = self._node.create_subscription(
            reply_type, reply_topic, print, 5000, raw=True
        )

    def send(self, rate, seconds, patience_s=0.25):
        """The seconds from each message to the publishing of its reply, for those that get one."""
        sent, latencies, total, started = {}, [], round(rate * seconds), time.perf_counter()
        deadline, number = started + seconds + patience_s, 0
        while len(latencies) < total and (now := time.perf_counter()) < deadline:
            for _ in range(min(number + 200, total, int((now - started) * rate) + 1) - number):
                self._count, number = self._count + 1, number + 1
                stamp = struct.pack(
                    "<iI", *divmod(1000 * SECOND + self._count * self._period_ns, SECOND)
                )
                message = b"\0\1\0\0" + stamp + self._bodies[self._count % len(self._bodies)]
                sent[stamp] = time.time_ns()
                try_publish(self.publisher, message)
            time.sleep(max(min(started + number / rate - time.perf_counter(), 0.005), 0.0005))
            while taken := self._replies.handle.take_message(self._type, True):
                if sent_ns := sent.pop(taken[0][4:12], None):
                    latencies.append((taken[1]["source_timestamp"] - sent_ns) / 1e9)
            if len(sent) > 1000 + patience_s * rate:  # it has fallen behind
                break
        return latencies
