"""The `raster` image topic, which does no work until somebody watches."""

from array import array
from typing import Any

from sensor_msgs.msg import Image

from spike_core.network.decision import Label
from spike_node_base.conversions import to_time
from spike_node_base.graph import is_bag_tool, is_named
from spike_node_base.node import SpikeNode


class Picture:
    def __init__(self, node: SpikeNode) -> None:
        self._node = node
        self._publisher = node.create_publisher(Image, "raster", 1)
        self.raster: Any = None  # a ScrollingRaster, while it is watched

    def poll(self, label: Label | None) -> None:
        if not (self._publisher.get_subscription_count() and self._watched()):
            self.raster = None
            return
        if self.raster is None:
            from spike_core.reports.raster_image import ScrollingRaster

            self.raster = ScrollingRaster()
        pixels = self.raster.image(label)
        height, width, _ = pixels.shape
        image = Image(
            height=height,
            width=width,
            encoding="rgb8",
            step=3 * width,
            data=array("B", pixels.tobytes()),
        )
        image.header.stamp = to_time(label.stamp_ns if label else 0)
        self._publisher.publish(image)

    def _watched(self) -> bool:
        """A recorder does not count: the picture would be forty times the rest of its bag."""
        listeners = self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)
        return any(is_named(one) and not is_bag_tool(self._node, one) for one in listeners)
