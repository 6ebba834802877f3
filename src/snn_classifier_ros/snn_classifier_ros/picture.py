"""The `raster` image topic, which does no work until somebody subscribes."""

from array import array
from typing import Any

from sensor_msgs.msg import Image

from spike_core.network.decision import Label
from spike_node_base.conversions import to_time
from spike_node_base.node import SpikeNode


class Picture:
    def __init__(self, node: SpikeNode) -> None:
        self._publisher = node.create_publisher(Image, "raster", 1)
        self.raster: Any = None  # a ScrollingRaster, while it is watched

    def poll(self, label: Label | None) -> None:
        if not self._publisher.get_subscription_count():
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
