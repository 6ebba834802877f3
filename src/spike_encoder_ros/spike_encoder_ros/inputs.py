"""The encoder's sensor topics: found, subscribed to with a QoS that hears them, and watched."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rclpy.exceptions import InvalidTopicNameException
from rclpy.expand_topic_name import expand_topic_name
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import InputSettings
from spike_core.recordings.channels import split_channel
from spike_core.recordings.fields import DEFAULT_PATHS, parse_selectors
from spike_core.sampling.intake import Intake
from spike_core.sampling.source import Source
from spike_node_base.diagnostics import ERROR, OK, WARN, Health, Rate
from spike_node_base.node import SpikeNode
from spike_node_base.topics import BatchSubscription, message_class


class Inputs:
    """`on_samples` is called whenever `intake` may have new ticks."""

    def __init__(
        self, node: SpikeNode, settings: InputSettings, on_samples: Callable[[], None]
    ) -> None:
        self._node, self._settings, self._on_samples = node, settings, on_samples
        self._namespace = node.get_namespace().rstrip("/")
        self.named = {
            self._resolve(t): paths for t, paths in parse_selectors(settings.topics).items()
        }
        self._subscriptions: dict[str, BatchSubscription] = {}
        self._rates: dict[str, Rate] = {}
        self._polls = 0

    @property
    def frame_id(self) -> str:
        """Of the first sensor in use that has one. It is known before the first ticks."""
        return self.intake.frame_id

    def open(self, channels: Sequence[str], tick_rate: float) -> None:
        """Start over, for a model's channels or, with none, for whatever the topics carry."""
        topics = dict.fromkeys(split_channel(channel)[0] for channel in channels)
        self._paths = self.named
        if not self.named and all(topic.startswith("/") for topic in topics):
            self._paths = {self._in_namespace(topic): [] for topic in topics}
        self.intake = Intake(self._settings, self._paths, channels, tick_rate)
        self._trouble = WARN, "waiting for the sensors"
        self._drop(list(self._subscriptions))

    def poll(self) -> None:
        self._polls += 1
        # Once sampling, only a publisher with another QoS can be news, and that can wait.
        if self.intake.sampler and self._polls % 10:
            return
        try:
            self._discover()
            if not self.intake.sampler:
                self._trouble = WARN, self.intake.try_start(self._node.now_ns())
                if self.intake.sampler:
                    self._drop([t for t in self._subscriptions if t not in self.intake.sources])
                    self._node.get_logger().info(f"reading {', '.join(self.intake.sources)}")
                    self._on_samples()
        except SpikeError as error:
            self._trouble = ERROR, str(error)

    def health(self) -> Iterator[Health]:
        if not self.intake.sampler:
            yield Health("inputs", *self._trouble)
            return
        yield Health("inputs", OK, "running", {"time jumps": self.intake.sampler.jumps})
        for topic, source in self.intake.sources.items():
            yield self._health_of(topic, source)

    def _discover(self) -> None:
        for topic, kinds in self._node.get_topic_names_and_types():
            known = topic.startswith(f"{self._namespace}/") and kinds[0] in DEFAULT_PATHS
            wanted = topic in self._paths if self._paths else known
            if self.intake.sampler:
                wanted = topic in self.intake.sources
            if wanted and (publishers := self._node.get_publishers_info_by_topic(topic)):
                best_effort = ReliabilityPolicy.BEST_EFFORT
                lossy = any(p.qos_profile.reliability == best_effort for p in publishers)
                self._subscribe(topic, publishers[0].topic_type, lossy)

    def _subscribe(self, topic: str, kind: str, lossy: bool) -> None:
        """Best effort hears every publisher, but reliable loses nothing when playback is fast."""
        choice = self._settings.reliability
        lossy = lossy if choice == "auto" else choice == "best_effort"
        policy = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
        if existing := self._subscriptions.get(topic):
            if not lossy or existing.subscription.qos_profile.reliability == policy:
                return
            self._drop([topic])
        try:
            message = message_class(kind)
        except SpikeError as error:
            raise SpikeError(f"{topic}: {error}") from error
        self.intake.add_topic(topic, kind, partial(deserialize_message, message_type=message))
        self._node.get_logger().info(f"subscribed to {topic} ({kind}, {policy.name.lower()})")
        qos = QoSProfile(depth=self._settings.queue_depth, reliability=policy)
        self._subscriptions[topic] = BatchSubscription(
            self._node, message, topic, qos, partial(self._receive, topic), closable=True
        )

    def _receive(self, topic: str, batch: list[bytes]) -> None:
        if topic in self._subscriptions:
            for raw in batch:
                self.intake.receive(topic, raw, self._node.now_ns())
            self._on_samples()

    def _drop(self, topics: list[str]) -> None:
        for topic in topics:
            self._subscriptions.pop(topic).close()

    def _health_of(self, topic: str, source: Source) -> Health:
        now_ns, rate = self._node.now_ns(), self._rates.setdefault(topic, Rate())
        if source.silent(now_ns):
            level, message = ERROR, "stale: no messages"
        elif source.expired(source.stamp_ns or 0):
            level, message = ERROR, "stale: a selected field is missing, NaN or infinite"
        elif source.unstamped and self._settings.clock == "stamp":
            level, message = (
                WARN,
                "no usable stamps: using arrival times, which playback speed changes",
            )
        else:
            level, message = OK, "fresh"
        values = {
            "rate (Hz)": rate.read(source.samples),
            "age (s)": (now_ns - source.arrival_ns) / 1e9,
        }
        return Health(f"input {topic}", level, message, values | dict(source.faults))

    def _resolve(self, topic: str) -> str:
        try:
            expand_topic_name(topic, self._node.get_name(), self._node.get_namespace())
        except (InvalidTopicNameException, ValueError) as error:
            raise SpikeError(f"topics: {topic!r} is not a topic's name") from error
        return str(self._node.resolve_topic_name(topic))

    def _in_namespace(self, topic: str) -> str:
        inside = topic.startswith(f"{self._namespace}/")
        return self._resolve(topic if inside else self._namespace + topic)
