"""The classifier's services. Each waits for the session's answer without holding up the labels."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from std_srvs.srv import Trigger

from snn_classifier_ros.teaching import teach
from spike_core.base.errors import printable
from spike_core.session.outputs import Answer, Reply, Verdict
from spike_core.session.remote import Remote
from spike_core.session.session import Session
from spike_msgs.srv import Forget, History, Load, Rename, Restore, Save, Teach
from spike_node_base.node import SpikeNode

_SWITCH_S = 5.0  # the longest wait for the encoder to take another model's weights


class _Call(NamedTuple):
    send: Callable[[Any, Any], None]
    response: Any
    header: Any


class Services:
    def __init__(
        self, node: SpikeNode, session: Session, remote: Remote, catch_up: Callable[[], None]
    ) -> None:
        """`catch_up` takes the waiting spikes, and brings the parameters up to date."""
        self._catch_up = catch_up
        self._node, self._remote, commands = node, remote, session.commands
        self._calls: dict[int, _Call] = {}  # by ticket
        self._replies: deque[tuple[Reply, float]] = deque()
        self._switches = 0  # that have been replied to
        self._session = session
        self._serve(Teach, "teach", lambda request: teach(session, request))
        self._serve(Save, "save", lambda request: commands.save(request.name, request.overwrite))
        self._serve(Load, "load", lambda request: commands.load(request.name))
        self._serve(Forget, "forget", lambda request: commands.forget(request.label))
        self._serve(Rename, "rename", lambda request: commands.rename(request.label, request.to))
        self._serve(Restore, "restore", lambda request: commands.restore(request.state))
        self._serve(History, "history", lambda _: commands.history())
        self._serve(Trigger, "undo", lambda _: commands.undo())
        self._serve(Trigger, "move", lambda _: commands.move())

    def answer(self, answer: Answer) -> None:
        self._send(Reply(answer.ticket, answer.verdict == Verdict.LEARNED, answer.message))

    def reply(self, reply: Reply) -> None:
        self._replies.append((reply, time.monotonic()))

    def poll(self, patient: bool = True) -> None:
        """A command that switches the encoder is done only once the encoder has replied."""
        while self._replies:
            reply, since_s = self._replies[0]
            if patient and self._remote.switching and time.monotonic() - since_s < _SWITCH_S:
                return
            self._replies.popleft()
            switches = self._session.in_force.switches
            if switches != self._switches and (obstacle := self._remote.obstacle):
                message = f"{reply.message}, but {obstacle}; undo takes it back"
                reply = reply._replace(success=False, message=message)
            self._switches = switches
            if reply.success:
                self._node.get_logger().info(printable(reply.message))
            else:
                self._node.get_logger().error(printable(reply.message))
            self._send(reply)

    def _send(self, reply: Reply) -> None:
        if reply.ticket not in self._calls:
            return
        send, response, header = self._calls.pop(reply.ticket)
        response.success, response.message = reply.success, reply.message
        if reply.states:
            response.states = [state.number for state, _ in reply.states]
            response.descriptions = [line for _, line in reply.states]
        with suppress(RuntimeError):  # rclpy's RCLError: the caller has gone
            send(response, header)

    def _serve(self, kind: Any, name: str, start: Callable[[Any], int]) -> None:
        tickets: deque[int] = deque()

        def callback(request: Any, response: Any) -> Any:
            self._catch_up()
            tickets.append(start(request))
            self._catch_up()  # a command ends a held label
            return response

        def hold_back(response: Any, header: Any) -> None:
            self._calls[tickets.popleft()] = _Call(send, response, header)

        # Jazzy's events executor cannot run a coroutine, so the sending itself is put off.
        service = self._node.create_service(kind, f"~/{name}", callback)
        send, service.send_response = service.send_response, hold_back
