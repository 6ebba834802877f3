"""The replay node: a dataset or a bag, as sensor topics with their segments and true labels."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock

from spike_core.base.errors import SpikeError, listing, printable
from spike_core.base.node_settings import ReplaySettings
from spike_core.recordings.bag_types import SEGMENT, TEACH
from spike_core.recordings.outputs import SPIKES
from spike_core.recordings.recording import SECOND
from spike_encoder_ros.reels import open_reel
from spike_node_base.conversions import to_time
from spike_node_base.node import SpikeNode
from spike_node_base.topics import message_class, try_publish

_SETTLE_S = 0.5  # discovery is not mutual at once


class ReplayNode(SpikeNode):
    def __init__(self) -> None:
        super().__init__("replay")
        self._settings = self.declare(ReplaySettings(), self._on_settings)
        self.start()
        if not self._settings.dataset:
            raise SpikeError("set dataset to a file, a bag or a dataset's folder")
        self._reel, self._outputs = open_reel(self._settings, self.common.model), {}
        for remark in self._reel.remarks:
            self.get_logger().warning(printable(remark))
        for topic, (kind, qos) in self._reel.topics.items():
            try:
                self._outputs[topic] = self.create_publisher(message_class(kind), topic, qos)
            except SpikeError as error:
                self.get_logger().warning(f"leaving out {topic}: {error}")
        if not self._outputs:
            raise SpikeError(f"{self._settings.dataset}: none of its topics can be published")
        self._sim_clock = (
            self.create_publisher(Clock, "/clock", 1) if self._settings.publish_clock else None
        )
        self._wake, self._stopping = threading.Event(), False
        self._playing = ThreadPoolExecutor(1).submit(self._play)

    def poll(self) -> None:
        self.finished = self._playing.done()

    def close(self) -> None:
        self._stopping = True
        self._wake.set()
        self._playing.result()

    def _on_settings(self, settings: ReplaySettings) -> None:
        self._settings = settings
        self._wake.set()

    def _play(self) -> None:
        self._wait_for_subscribers()
        self.get_logger().info(f"playing {listing(self._outputs)}")
        last_ns, self._due = 0, time.monotonic()
        while not self._stopping:
            for time_ns, topic, data in self._reel.events(last_ns, set(self._outputs)):
                if last_ns and time_ns > last_ns:
                    self._pause(time_ns - last_ns)
                if self._stopping:
                    return
                if self._sim_clock and time_ns != last_ns:
                    self._sim_clock.publish(Clock(clock=to_time(time_ns)))
                if not try_publish(self._outputs[topic], data):
                    self.diagnostics.fault("dropped", f"{topic} lost a message: lower the rate")
                last_ns = time_ns
            if not self._settings.loop:
                break
        for publisher in self._outputs.values():
            publisher.wait_for_all_acked(Duration(seconds=5))
        self.get_logger().info("finished")

    def _pause(self, data_ns: int) -> None:
        """Wait out some of the data's time, at a rate that may change meanwhile."""
        rate = self._settings.rate
        # After a stall, catch up a little, not in one flood.
        self._due = max(self._due, time.monotonic() - 0.5) + data_ns / SECOND / rate
        while (
            (left := self._due - time.monotonic()) > 0
            and not self._stopping
            and self._wake.wait(left)
        ):
            self._wake.clear()
            left, old_rate, rate = self._due - time.monotonic(), rate, self._settings.rate
            self._due += left * (old_rate / rate - 1)

    def _wait_for_subscribers(self) -> None:
        deadline = time.monotonic() + self._settings.wait_s
        heard_since = None
        while not self._stopping and (now := time.monotonic()) < deadline:
            heard_since = (heard_since or now) if self._heard() else None
            if heard_since and now - heard_since > _SETTLE_S:
                return
            time.sleep(0.05)
        if not self._stopping and not heard_since and self._settings.wait_s:
            self.get_logger().warning("the subscribers did not come in time: playing anyway")

    def _heard(self) -> bool:
        """Someone listens to the data, and the nodes of `wait_for` listen too."""
        kinds = {topic: self._reel.topics[topic][0] for topic in self._outputs}
        data = [self._outputs[t] for t, kind in kinds.items() if kind not in (SEGMENT, TEACH)]
        lessons = [self._outputs[t] for t, kind in kinds.items() if kind == TEACH]
        # Not `segment`: an encoder listens to that before it has found its sensors.
        awaited = set(self.awaited(*data, *lessons))
        if SPIKES in kinds.values():  # they go past any encoder
            awaited.discard("encoder")
        return not awaited and any(publisher.get_subscription_count() for publisher in data)
