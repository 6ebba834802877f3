"""Input topics that have several publishers, and whether those get in each other's way."""

from rclpy.node import Node

from spike_core.base.errors import listing
from spike_core.recordings.mixing import CROWDED, crowded
from spike_core.sampling.intake import Intake
from spike_encoder_ros.witness import Witness, hidden_node


class Rivals:
    """Keeps `intake.rivalry` up to date. A publisher that is silent is no rival."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._hidden: Node | None = None
        self.witnesses: dict[str, Witness] = {}
        self._alone_interval_ns: dict[str, float] = {}

    def poll(self, intake: Intake, topic: str) -> None:
        publishers = self._node.count_publishers(topic)
        source = intake.sources.get(topic)
        if publishers < 2:
            self.forget(topic)
            intake.rivalry.pop(topic, None)
            if source:
                self._alone_interval_ns[topic] = source.interval_ns
            return
        if topic not in self.witnesses:
            self._hidden = self._hidden or hidden_node(self._node)
            self.witnesses[topic] = Witness(self._hidden, topic, intake.probes[topic].kind)
        witness = self.witnesses[topic]
        cause = witness.cause(intake.fields_of(topic))
        if not witness.numbered and not witness.by_joint and source and not source.unstamped:
            # Humble numbers no messages, so there the rate has to tell.
            usual_ns = self._alone_interval_ns.get(topic, source.period_ns)
            cause = CROWDED if crowded(source.interval_ns, usual_ns, publishers) else ""
        _record(intake, topic, cause)

    def check(self, intake: Intake, topic: str) -> None:
        """Look before a message is used. Joints are slow to decode, so they wait for `poll`."""
        witness = self.witnesses.get(topic)
        if witness and witness.numbered and not witness.by_joint:
            _record(intake, topic, witness.cause(()))

    def forget(self, topic: str) -> None:
        if witness := self.witnesses.pop(topic, None):
            witness.close()

    def unsure(self, topic: str) -> bool:
        """Whether there are several publishers that this ROS cannot tell apart."""
        witness = self.witnesses.get(topic)
        return witness is not None and not witness.numbered and not witness.by_joint

    def names(self, topic: str) -> str:
        publishers = self._node.get_publishers_info_by_topic(topic)
        return listing(sorted(f"{p.node_namespace.rstrip('/')}/{p.node_name}" for p in publishers))


def _record(intake: Intake, topic: str, cause: str) -> None:
    if cause:
        intake.rivalry[topic] = cause
    else:
        intake.rivalry.pop(topic, None)
