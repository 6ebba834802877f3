"""A node's health on /diagnostics, and in its log when that changes."""

import time
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from spike_core.base.errors import printable

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_REMEMBERED_S = 10.0


class Health(NamedTuple):
    name: str
    level: bytes
    message: str
    values: Mapping[str, Any] = {}


class Rate:
    """Of a counter, between one reading and the next."""

    def __init__(self) -> None:
        self._count, self._time = 0, time.monotonic()

    def read(self, count: int) -> float:
        now = time.monotonic()
        rate = max(count - self._count, 0) / max(now - self._time, 1e-3)
        self._count, self._time = count, now
        return rate


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged: dict[str, str] = {}
        self._faults: dict[str, tuple[float, str, int]] = {}  # last time, last message, count

    def fault(self, name: str, message: str, always_log: bool = False) -> None:
        """Report something that went wrong once. It shows as an error for a while."""
        self._faults[name] = time.monotonic(), message, self._faults.get(name, (0, "", 0))[2] + 1
        if always_log:
            self._node.get_logger().error(printable(message))
        else:
            self._node.get_logger().error(printable(message), throttle_duration_sec=1.0)

    def publish(self, healths: Iterable[Health]) -> None:
        healths = list(healths)
        for health in healths:
            self._log_change(health)
        for name, (when, message, count) in self._faults.items():
            recent = time.monotonic() - when < _REMEMBERED_S
            healths.append(Health(name, ERROR if recent else OK, message, {"count": count}))
        array = DiagnosticArray(status=[self._status(health) for health in healths])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)

    def _log_change(self, health: Health) -> None:
        trouble = "" if health.level == OK else health.message
        if trouble != self._logged.get(health.name, ""):
            self._logged[health.name] = trouble
            line = printable(f"{health.name}: {health.message}")
            if trouble:
                self._node.get_logger().warning(line)
            else:
                self._node.get_logger().info(line)

    def _status(self, health: Health) -> DiagnosticStatus:
        values = [
            KeyValue(key=key, value=f"{value:.4g}" if isinstance(value, float) else str(value))
            for key, value in health.values.items()
        ]
        owner = self._node.get_fully_qualified_name()
        return DiagnosticStatus(
            level=health.level,
            name=f"{owner}: {health.name}",
            message=health.message,
            hardware_id=owner,
            values=values,
        )
