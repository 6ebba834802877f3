"""Helpers for topics whose type is learned at run time, or whose messages come in floods."""

import importlib
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

from spike_core.base.errors import SpikeError

_BACK_TO_BACK_S = 50e-6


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
    """Hands over serialized messages: one at a time, or all that wait when the node is behind."""

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        qos: QoSProfile,
        callback: Callable[[list[bytes]], None],
    ) -> None:
        self._kind, self._callback, self._most = kind, callback, qos.depth
        self._idle_since = 0.0
        self.subscription = node.create_subscription(kind, topic, self._on_message, qos, raw=True)

    def waiting(self) -> list[bytes]:
        """Take what has arrived, ahead of its turn in the executor."""
        batch: list[bytes] = []
        with self.subscription.handle:
            take = self.subscription.handle.take_message
            while len(batch) < self._most and (taken := take(self._kind, True)):
                batch.append(taken[0])
        return batch

    def _on_message(self, raw: bytes) -> None:
        # Looking for more costs time, so look only if this message was already waiting.
        behind = time.perf_counter() - self._idle_since < _BACK_TO_BACK_S
        self._callback([raw, *self.waiting()] if behind else [raw])
        self._idle_since = time.perf_counter()
