"""Who is at the other end of a topic. A bag's player must not pass for a user or an encoder."""

import math
import time
from typing import Any

from rclpy.node import Node

_UNNAMED = "_NODE_NAME_UNKNOWN_"
_LINGER_S = 1.0  # a player's last messages may be read after it has gone


def beside_spikes(node: Node, name: str) -> str:
    """A topic in the namespace of `spikes`, so that remapping that one is enough."""
    return f"{node.resolve_topic_name('spikes').rpartition('/')[0]}/{name}"


def attach_service(node: Node) -> str:
    return f"{node.resolve_topic_name('spikes')}/attach"


def full_name(namespace: str, name: str) -> str:
    return f"{namespace.rstrip('/')}/{name}"


def is_named(endpoint: Any) -> bool:
    """Discovery tells of a publisher or a subscription a moment before it tells of its node."""
    return bool(endpoint.node_name != _UNNAMED)


def is_bag_tool(node: Node, endpoint: Any) -> bool:
    """Our replay, or rosbag2's player or recorder under any name."""
    name, namespace = endpoint.node_name, endpoint.node_namespace
    if name == "replay" or name.startswith("rosbag2_"):
        return True
    try:
        services = node.get_service_names_and_types_by_node(name, namespace)
    except RuntimeError:  # it has just left
        return False
    return any(kind.startswith("rosbag2_interfaces/") for _, kinds in services for kind in kinds)


class Players:
    """Those of one topic. A message does not say who sent it, so with a player none is trusted."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node, self._topic = node, node.resolve_topic_name(topic)
        self._name, self._seen_s = "", -math.inf
        self.unsure = False  # a publisher's node is not known yet

    def look(self) -> str:
        """The name of a player that publishes the topic, or has just done so."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        self.unsure = not all(map(is_named, publishers))
        for publisher in filter(is_named, publishers):
            if is_bag_tool(self._node, publisher):
                self._name = full_name(publisher.node_namespace, publisher.node_name)
                self._seen_s = time.monotonic()
        return self._name if time.monotonic() - self._seen_s < _LINGER_S else ""

    def suspected(self) -> bool:
        return bool(self.look()) or self.unsure
