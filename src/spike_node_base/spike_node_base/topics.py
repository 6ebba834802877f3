"""Helpers for topics whose type is learned at run time, or whose messages come in floods."""

import importlib
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

from spike_core.base.errors import SpikeError

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

_LOOK_EVERY = 16  # messages


def message_class(kind: str) -> Any:
    """From a name such as `sensor_msgs/msg/Imu`."""
    module, _, name = kind.replace("/", ".").rpartition(".")
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SpikeError(f"the type {kind} is not installed, or not sourced") from error


def names(endpoints: list[Any]) -> set[tuple[str, str]]:
    """The nodes behind some publishers or subscriptions."""
    return {(endpoint.node_namespace, endpoint.node_name) for endpoint in endpoints}


def try_publish(publisher: Publisher, data: bytes) -> bool:
    """False if the middleware is too full to take it, which must not end the node."""
    try:
        publisher.publish(data)
    except RuntimeError:  # rclpy's RCLError, which it does not export
        return False
    return True


class BatchSubscription:
    """Hands over serialized messages: one at a time, or all that wait when the node is behind.

    Only one that is made `closable` may be closed while the node spins.
    """

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        qos: QoSProfile,
        callback: Callable[[list[bytes]], None],
        closable: bool = False,
    ) -> None:
        self._node, self._kind, self._callback = node, kind, callback
        self._most = qos.depth
        self._until_look = 0
        self._closed = False
        # rclpy's own handler of QoS events raises if its event is served after the closing.
        events = SubscriptionEventCallbacks(use_default_callbacks=not closable)
        self.subscription = node.create_subscription(
            kind, topic, self._on_message, qos, event_callbacks=events, raw=True
        )

    def waiting(self) -> list[bytes]:
        """Take what has arrived, ahead of its turn in the executor."""
        batch: list[bytes] = []
        if self._closed:
            return batch
        with self.subscription.handle:
            take = self.subscription.handle.take_message
            while len(batch) < self._most and (taken := take(self._kind, True)):
                batch.append(taken[0])
        return batch

    def close(self) -> None:
        self._closed = True
        self._node.destroy_subscription(self.subscription)

    def _on_message(self, raw: bytes) -> None:
        if self._closed:  # the events executor still serves what it had queued
            return
        if self._until_look:
            self._until_look -= 1
            self._callback([raw])
            return
        # Looking for more costs time, so look now and then, and go on while there is more.
        # No timing tells of a backlog: the pause between callbacks depends on the executor.
        more = self.waiting()
        self._until_look = 0 if more else _LOOK_EVERY - 1
        self._callback([raw, *more])
