"""The topic `event`, and the health of a model of events or alarms."""

from collections.abc import Iterator

from snn_classifier_ros.ownership import Ownership
from spike_core.base.errors import printable
from spike_core.reports.event_text import caption
from spike_core.session.remote import Remote
from spike_msgs import msg
from spike_node_base import conversions
from spike_node_base.diagnostics import OK, WARN, Health
from spike_node_base.node import DEEP, SpikeNode


class Events:
    def __init__(self, node: SpikeNode, owner: Ownership, remote: Remote) -> None:
        self._node, self._owner, self._remote = node, owner, remote
        self._session, self._due = owner.session, owner.session.events
        self._publisher = node.create_publisher(msg.Event, "event", DEEP)
        self._count = 0

    def publish(self) -> None:
        while self._due:
            event = self._due.popleft()
            self._publisher.publish(conversions.to_event(event, self._remote.description.frame_id))
            self._count += 1
            if event is self._session.alarm:
                self._node.get_logger().warning(printable(caption(event)))

    def health(self) -> Iterator[Health]:
        model, alarm = self._session.in_force.model, self._session.alarm
        if not model or not (model.events or model.alarms):
            return
        shortfall = model.shortfall(self._owner.settings.labels.false_alarms_per_hour)
        message = caption(alarm) if alarm else shortfall or "watching"
        yield Health("events", WARN if alarm else OK, message, {"reported": self._count})
