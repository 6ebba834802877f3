"""The topics of teaching: `teach` in, and `lesson` and `feedback` out."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from rclpy.duration import Duration

from snn_classifier_ros.ownership import Ownership
from spike_core.base.errors import printable
from spike_core.learning.learner import Feedback
from spike_core.recordings.messages import nanoseconds
from spike_core.session.outputs import Answer, Verdict
from spike_core.session.session import Session
from spike_msgs import msg
from spike_node_base import conversions
from spike_node_base.diagnostics import OK, WARN, Health
from spike_node_base.graph import Players, beside_spikes
from spike_node_base.node import DEEP, SpikeNode

_DISCOVERY_S = 3.0
_HARM = 0.1  # a lesson that takes this share from another class is logged as a warning


def teach(session: Session, request: Any) -> int:
    """The message and the service have the same fields."""
    start_ns, end_ns = nanoseconds(request.start) or None, nanoseconds(request.end) or None
    return session.teach(request.label, start_ns, end_ns, request.last_s)


class Teaching:
    def __init__(self, node: SpikeNode, owner: Ownership) -> None:
        self._node, self._owner, self._session = node, owner, owner.session
        self._answers = node.create_publisher(msg.Lesson, "lesson", DEEP)
        self._feedback = node.create_publisher(msg.Feedback, beside_spikes(node, "feedback"), 100)
        self._players = Players(node, "teach")
        self._unsorted: deque[tuple[float, msg.Teach]] = deque()  # until their sender is known
        node.create_subscription(msg.Teach, "teach", self._on_teach, DEEP)

    def poll(self, patient: bool = True) -> None:
        trusting = self._owner.settings.teaching.learn_from_bags
        player = "" if trusting else self._players.look()
        while self._unsorted:
            since_s, message = self._unsorted[0]
            unsure = not trusting and not player and self._players.unsure
            if unsure and patient and time.monotonic() - since_s < _DISCOVERY_S:
                return
            self._unsorted.popleft()
            if player:
                reason = f"{player} is playing lessons: set learn_from_bags, or call the service"
                self._session.refuse(message.label, reason)
            else:
                teach(self._session, message)

    def publish(self, output: Answer | Feedback) -> None:
        if isinstance(output, Feedback):
            return self._feedback.publish(conversions.to_feedback(output))
        self._answers.publish(conversions.to_lesson(output))
        harmful = any(effect.before - effect.after > _HARM for effect in output.effects.values())
        unsaved = output.verdict == Verdict.LEARNED and not output.saved
        if output.verdict == Verdict.REFUSED:
            self._node.diagnostics.fault("teach", output.message, always_log=True)
        elif harmful or unsaved:
            self._node.get_logger().warning(printable(output.message))
        elif output.verdict == Verdict.LEARNED:
            self._node.get_logger().info(printable(output.message))

    def wait_until_heard(self) -> None:
        self._answers.wait_for_all_acked(Duration(seconds=1))

    def health(self) -> Iterator[Health]:
        settings, session = self._owner.settings, self._session
        learns = settings.teaching.learn and not settings.frozen
        level, message = OK, "ready to learn" if learns else "learning is off"
        if session.held_label and learns:
            message = f"teaching {session.held_label!r}"
        elif session.held_label:
            level, message = WARN, "teach_label is set, but learn is false"
        model = session.in_force.model
        values = {"classes": ", ".join(model.classes), "lessons": model.lessons} if model else {}
        yield Health("learning", level, message, values | {"queued": session.unfinished})

    def _on_teach(self, message: msg.Teach) -> None:
        self._unsorted.append((time.monotonic(), message))
        self.poll()
