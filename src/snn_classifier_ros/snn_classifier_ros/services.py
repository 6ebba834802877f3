"""The classifier's services. Each waits for the teacher's thread without holding up the labels."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from std_srvs.srv import Trigger

from snn_classifier_ros.teaching import Teaching
from spike_core.base.errors import SpikeError, printable
from spike_msgs.srv import Forget, Load, Save
from spike_node_base.node import SpikeNode


class Services:
    def __init__(self, node: SpikeNode, teaching: Teaching) -> None:
        self._node, self._teaching, teacher = node, teaching, teaching.teacher
        self._jobs: deque[tuple[Future[str], bool]] = deque()
        self._replies: deque[tuple[Callable[[Any, Any], None], Any, Any]] = deque()
        self._serve(Save, "save", lambda request: teacher.save(request.name, request.overwrite))
        self._serve(Load, "load", lambda request: teacher.load(request.name), switches=True)
        self._serve(Forget, "forget", lambda request: teacher.forget(request.label))
        self._serve(Trigger, "undo", lambda _: teacher.undo(), switches=True)

    def poll(self) -> None:
        while self._jobs and self._jobs[0][0].done():
            (job, switches), (send, response, header) = (
                self._jobs.popleft(),
                self._replies.popleft(),
            )
            try:
                response.message, response.success = job.result(), True
            except SpikeError as error:
                response.message = str(error)
            if switches and response.success:
                self._teaching.require_encoder()
            self._node.get_logger().info(printable(response.message))
            send(response, header)

    def _serve(
        self, kind: Any, name: str, start: Callable[[Any], "Future[str]"], switches: bool = False
    ) -> None:
        def callback(request: Any, response: Any) -> Any:
            self._teaching.poll()  # a lesson that has just ended comes first
            self._jobs.append((start(request), switches))
            return response

        # The reply is held back here, since Jazzy's events executor cannot run a coroutine.
        service = self._node.create_service(kind, f"~/{name}", callback)
        send = service.send_response
        service.send_response = lambda response, to: self._replies.append((send, response, to))
