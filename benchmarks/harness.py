"""Real nodes as processes, and a node of our own to talk to them. The tests use it too."""

import os
import signal
import socket
import subprocess
import threading
import time
import uuid
from functools import cache
from pathlib import Path

import rclpy
from ament_index_python.packages import get_package_prefix
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

from spike_node_base.topics import BatchSubscription

PACKAGES = {
    "encoder": "spike_encoder_ros",
    "bridge": "spike_encoder_ros",
    "replay": "spike_encoder_ros",
    "classifier": "snn_classifier_ros",
    "view": "snn_classifier_ros",
}
DEEP = QoSProfile(depth=5000)
# Seldom used by people, and their ports lie outside Linux's range of ephemeral ones.
DOMAINS = range(215, 232)


@cache
def claim_domain():
    """A domain id that no other test or benchmark here has, and the socket that holds it.

    The socket's name is only a lock, which the kernel frees however this process ends.
    """
    lock = socket.socket(socket.AF_UNIX)
    for domain in DOMAINS:
        try:
            lock.bind(f"\0spike-ros-domain-{domain}")
        except OSError:
            continue
        return domain, lock
    raise RuntimeError(f"over {len(DOMAINS)} test workers and benchmarks are running at once")


def stay_local():
    """Keep this process's ROS traffic, and its children's, on this machine and to itself."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(claim_domain()[0])
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


def node_command(name, namespace, parameters):
    program = Path(get_package_prefix(PACKAGES[name]), "lib", PACKAGES[name], f"{name}_node")
    values = (["-p", f"{key}:={value}"] for key, value in parameters.items())
    return [
        str(program),
        "--ros-args",
        "-r",
        f"__ns:={namespace}",
        *(x for pair in values for x in pair),
    ]


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.01)
    return result


class Process(subprocess.Popen):
    """Dies by an alarm after `limit_s`, whatever becomes of its parent."""

    def __init__(self, command, log, limit_s=120, **options):
        self.log = log
        with log.open("w") as file:
            alarm = lambda: signal.alarm(limit_s)  # noqa: E731
            super().__init__(command, stdout=file, stderr=file, preexec_fn=alarm, **options)

    @property
    def output(self):
        return self.log.read_text()

    def stop(self, number=signal.SIGINT):
        self.send_signal(number)
        return self.wait(30)


class Robot:
    """A namespace and a ROS home of its own. Leaving it kills every process that it started.

    Every node that it starts gets `executor`.
    """

    def __init__(self, folder, executor="auto"):
        stay_local()
        self.executor, self._clients = executor, {}
        self.folder, self.namespace, self.processes = Path(folder), f"/r{uuid.uuid4().hex[:8]}", []
        self.environment = os.environ | {"ROS_HOME": str(self.folder / "ros")}
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context)
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=self._context)
        self._executor, self._leaving = SingleThreadedExecutor(context=self._context), False
        self._executor.add_node(self.node)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # A killed node leaves its shared memory behind, so ask first.
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        self._leaving = True
        self._executor.wake()
        self._thread.join()
        self.node.destroy_node()
        self._context.shutdown()

    def run(self, command, limit_s=120, **options):
        log = self.folder / f"{len(self.processes)}-{Path(command[0]).name}.log"
        self.processes.append(Process(command, log, limit_s, env=self.environment, **options))
        return self.processes[-1]

    def command(self, name, **parameters):
        return node_command(name, self.namespace, {"executor": self.executor} | parameters)

    def start(self, name, limit_s=120, **parameters):
        return self.run(self.command(name, **parameters), limit_s)

    def listeners(self, topic):
        """The names of the nodes that subscribe to a topic."""
        found = self.node.get_subscriptions_info_by_topic(self.node.resolve_topic_name(topic))
        return [subscription.node_name for subscription in found]

    def listen(self, kind, topic, qos=DEEP, raw=False):
        """A list that fills with the topic's messages."""
        messages = []

        def keep(batch):
            messages.extend(batch if raw else [deserialize_message(m, kind) for m in batch])

        profile = QoSProfile(depth=qos) if isinstance(qos, int) else qos
        BatchSubscription(self.node, kind, topic, profile, keep)
        return messages

    def publisher(self, kind, topic, qos=DEEP, listeners=1):
        """A reliable one repeats what it sends for a listener that learns of the match late."""
        publisher = self.node.create_publisher(kind, topic, qos)
        wait_for(lambda: publisher.get_subscription_count() >= listeners)
        return publisher

    def client(self, kind, service):
        """One per service, so that each is discovered only once."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        wait_for(self._clients[service].service_is_ready)
        return self._clients[service]

    def call(self, kind, service, **fields):
        future = self.client(kind, service).call_async(kind.Request(**fields))
        wait_for(future.done)
        return future.result()

    def set(self, node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]

    def _spin(self):
        while not self._leaving:
            self._executor.spin_once(timeout_sec=0.05)
