"""The base of every node."""

import time
from collections.abc import Iterator

from rclpy.clock import Clock, ClockType
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile

from spike_core.base.errors import SpikeError, listing
from spike_core.base.node_settings import CommonSettings, FrozenSettings
from spike_node_base.diagnostics import ERROR, WARN, Diagnostics, Health
from spike_node_base.graph import full_name
from spike_node_base.parameters import ParameterNode
from spike_node_base.topics import names

QUEUE_DEPTH = 5000
DEEP = QoSProfile(depth=QUEUE_DEPTH)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
CHANGES = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # loses no quick one

_POLL_S = 0.1
_POLLS_PER_REPORT = 10  # REP-107 asks for 1 Hz


class SpikeNode(ParameterNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.common = self.declare(CommonSettings())
        self.diagnostics = Diagnostics(self)
        self.finished = False
        # Sim time may stand still, or never come, and the node must still say so.
        self.steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._polls = 0

    def start(self) -> None:
        """Call once every parameter is declared."""
        self._strangers = self.report_parameters()
        self.create_timer(_POLL_S, self._on_timer, clock=self.steady)

    def declare_frozen(self) -> bool:
        frozen = self.declare(FrozenSettings()).frozen
        if frozen and not self.common.model:
            raise SpikeError("frozen needs a model")
        return frozen

    def now_ns(self) -> int:
        """The node's time, or the wall's while sim time has not begun."""
        sim_ns = self._clock.now().nanoseconds if self._clock.ros_time_is_active else 0
        return sim_ns or time.time_ns()

    def awaited(self, *publishers: Publisher) -> list[str]:
        """Those of `wait_for` that are not yet known to hear any of these."""
        missing = set(self.common.wait_for)
        for publisher in publishers if missing else ():
            listeners = self.get_subscriptions_info_by_topic(publisher.topic_name)
            if publisher.get_subscription_count() >= len(listeners):
                own = self.get_namespace()
                heard = {full_name(*listener) for listener in names(listeners)}
                missing = {name for name in missing if full_name(own, name) not in heard}
        return sorted(missing)

    def poll(self) -> None:
        """Housekeeping, ten times a second."""

    def health(self) -> Iterator[Health]:
        return iter(())

    def close(self) -> None:
        """The last thing that the process does."""

    def _on_timer(self) -> None:
        self.poll()
        self._polls += 1
        if self._polls % _POLLS_PER_REPORT == 0:
            self.diagnostics.publish([*self.health(), *self._own_health()])

    def _own_health(self) -> Iterator[Health]:
        if self._strangers:
            yield Health("parameters", ERROR, f"there is no parameter {listing(self._strangers)}")
        if self._clock.ros_time_is_active and not self._clock.now().nanoseconds:
            yield Health("clock", WARN, "use_sim_time is set and /clock is silent: using wall time")
