"""A second ear on a topic that has several publishers, to tell whether they take turns.

Only the middleware's sequence numbers tell two like sensors apart, and rclpy's executors do not
all pass them to a callback. So this listens through a node that is never spun, and takes the
messages by hand. A topic with one publisher costs nothing.
"""

from collections.abc import Collection, Hashable
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from spike_core.recordings.decoding import tolerant
from spike_core.recordings.fields import JOINT_STATE, joint_values
from spike_core.recordings.mixing import TurnsByField
from spike_node_base.topics import message_class

_DEPTH = 32  # a sample of the messages is enough
_EVERY_FIELD: frozenset[Hashable] = frozenset([""])


def hidden_node(owner: Node) -> Node:
    return Node(
        f"_{owner.get_name()}_witness",
        namespace=owner.get_namespace(),
        context=owner.context,
        use_global_arguments=False,  # or it would be given its owner's name
        enable_rosout=False,
        start_parameter_services=False,
    )


class Witness:
    def __init__(self, node: Node, topic: str, kind: str) -> None:
        self._node, self._message = node, message_class(kind)
        self._decode = tolerant(kind, partial(deserialize_message, message_type=self._message))
        self._turns = TurnsByField()
        self.by_joint = kind == JOINT_STATE
        self.numbered = True  # until the middleware shows that it gives no numbers
        qos = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscription = node.create_subscription(
            self._message, topic, lambda _: None, qos, raw=True
        )

    def cause(self, used: Collection[str]) -> str:
        """Why the topic is mixed, if it is. Only `used` joints count, or all if there are none."""
        with self._subscription.handle:
            for _ in range(_DEPTH):
                taken = self._subscription.handle.take_message(self._message, True)
                if not taken:
                    break
                raw, info = taken
                number = info.get("publication_sequence_number")
                self.numbered = number is not None
                if self.numbered:
                    turns = self._turns.of(self._fields(raw, used))
                    turns.see_number(number, info["source_timestamp"])
        return self._turns.cause

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _fields(self, raw: bytes, used: Collection[str]) -> frozenset[Hashable]:
        if not self.by_joint:
            return _EVERY_FIELD
        message = self._decode(raw)
        values = joint_values(message) if message is not None else {}
        given = frozenset(name for name, value in values.items() if value == value)
        return given.intersection(used) if used else given
