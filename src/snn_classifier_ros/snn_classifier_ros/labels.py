"""The topics `label` and `label_name`, and the health of what they carry."""

import time
from collections.abc import Iterable, Iterator

from std_msgs.msg import String

from snn_classifier_ros.ownership import Ownership
from spike_core.network.decision import Label, Status
from spike_core.session.remote import Remote
from spike_core.session.session import Phase
from spike_core.session.teacher import FOREIGN
from spike_msgs import msg
from spike_node_base import wire
from spike_node_base.diagnostics import ERROR, OK, WARN, Health, Rate
from spike_node_base.node import CHANGES, DEEP, SpikeNode
from spike_node_base.topics import try_publish


class Labels:
    def __init__(self, node: SpikeNode, owner: Ownership, remote: Remote) -> None:
        self._node, self._owner, self._session, self._remote = node, owner, owner.session, remote
        self.publisher = node.create_publisher(msg.Label, "label", DEEP)
        self._changes = node.create_publisher(String, "label_name", CHANGES)
        self.last: Label | None = None
        self.behind = False
        self.busy_s = 0.0
        self._count = self._skipped = self._lost_before = self._latency_ns = 0
        self._rate = Rate()

    def publish(self, labels: Iterable[Label]) -> None:
        every = self._owner.settings.output.label_every
        for label in labels:
            last = self.last
            if label.final or not last or label.status != last.status or label.name != last.name:
                self._publish(label)
            elif self.behind:
                self._skipped += 1
            elif every == 1 or label.stamp_ns // self._session.period_ns % every == 0:
                self._publish(label)

    def poll(self) -> None:
        since_s = time.monotonic() - self._session.heard_s - self.busy_s
        if self.last and since_s < 0.1:
            self._latency_ns = self._node.now_ns() - self.last.stamp_ns - round(since_s * 1e9)

    def health(self) -> Iterator[Health]:
        (level, message), lost = self._condition(), self._remote.link.lost
        if level == OK and lost > self._lost_before:
            level, message = WARN, "spike messages are being lost"
        self._lost_before = lost
        values = {
            "label rate (Hz)": self._rate.read(self._count),
            "latency from stamp (ms)": self._latency_ns / 1e6,
            "processing (ms)": self.busy_s * 1e3,
            "lost messages": lost,
            "skipped labels": self._skipped,
        }
        yield Health("labels", level, message, values)

    def _condition(self) -> tuple[bytes, str]:
        phase, last = self._session.phase, self.last
        if phase == Phase.SILENT and not self._session.period_ns:
            return WARN, "no spikes have arrived"
        if phase == Phase.SILENT or (last and last.status == Status.STALE and not last.final):
            return ERROR, "stale: a sensor or the encoder has gone quiet"
        if phase == Phase.FOREIGN:
            return ERROR, f"foreign encoder: {FOREIGN}"
        if last and last.status == Status.STALE and last.final:
            return ERROR, "stale: the last segment lost messages, or a sensor went quiet in it"
        if last and last.status == Status.CHANGED:
            return WARN, "the sensor differs from training: see the encoder's status `sensor`"
        return (WARN if phase == Phase.UNTRAINED else OK), phase.value

    def _publish(self, label: Label) -> None:
        data = wire.pack_label(label, self._session.classes, self._remote.description.frame_id)
        if not try_publish(self.publisher, data):
            self._skipped += 1
        if not self.last or label.name != self.last.name:
            self._changes.publish(String(data=label.name))
        self.last = label
        self._count += 1
