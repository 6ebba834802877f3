"""The classifier's services. Each waits for the teacher's thread without holding up the labels."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from rclpy import task
from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger

from snn_classifier_ros.teaching import Teaching
from spike_core.base.errors import SpikeError, printable
from spike_msgs.srv import Forget, Load, Save
from spike_node_base.node import SpikeNode


class Services:
    def __init__(self, node: SpikeNode, teaching: Teaching) -> None:
        self._node, self._teaching, teacher = node, teaching, teaching.teacher
        self._waiting: list[tuple[Future[str], task.Future]] = []
        self._group = ReentrantCallbackGroup()
        self._serve(Save, "save", lambda request: teacher.save(request.name, request.overwrite))
        self._serve(Load, "load", lambda request: teacher.load(request.name), switches=True)
        self._serve(Forget, "forget", lambda request: teacher.forget(request.label))
        self._serve(Trigger, "undo", lambda _: teacher.undo(), switches=True)

    def poll(self) -> None:
        while self._waiting and self._waiting[0][0].done():
            self._waiting.pop(0)[1].set_result(None)

    def _serve(
        self, kind: Any, name: str, start: Callable[[Any], "Future[str]"], switches: bool = False
    ) -> None:
        async def callback(request: Any, response: Any) -> Any:
            self._teaching.poll()  # a lesson that has just ended comes first
            job, done = start(request), task.Future(executor=self._node.executor)
            self._waiting.append((job, done))
            await done
            try:
                response.success, response.message = True, job.result()
            except SpikeError as error:
                response.success, response.message = False, str(error)
            if switches and response.success:
                self._teaching.require_encoder()
            self._node.get_logger().info(printable(response.message))
            return response

        self._node.create_service(kind, f"~/{name}", callback, callback_group=self._group)
