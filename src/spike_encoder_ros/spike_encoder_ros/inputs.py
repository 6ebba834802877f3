"""The encoder's sensor topics: found, subscribed to with a QoS that hears them, and watched."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rclpy.exceptions import InvalidTopicNameException
from rclpy.expand_topic_name import expand_topic_name
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from spike_core.base.errors import SpikeError, listing
from spike_core.base.node_settings import InputSettings
from spike_core.recordings.channels import split_channel
from spike_core.recordings.corrections import Correction
from spike_core.recordings.messages import LACKING
from spike_core.recordings.selectors import expand_topics, has_wildcard, parse_selectors
from spike_core.recordings.sensors import is_command, is_sensor, left_out
from spike_core.sampling.intake import Intake
from spike_core.sampling.opening import MixedError
from spike_core.sampling.source import Source
from spike_encoder_ros.rivals import Rivals
from spike_node_base.diagnostics import ERROR, OK, WARN, Health, Rate
from spike_node_base.node import SpikeNode
from spike_node_base.topics import BatchSubscription, message_class


class Inputs:
    """`on_samples` is called whenever `intake` may have new ticks."""

    def __init__(
        self, node: SpikeNode, settings: InputSettings, on_samples: Callable[[], None]
    ) -> None:
        self._node, self._settings, self._on_samples = node, settings, on_samples
        for text in settings.corrections:
            Correction.parse(text)  # refused now, and not once the sensor is heard
        self._namespace = node.get_namespace().rstrip("/")
        self.named = {
            self._resolve(t): paths for t, paths in parse_selectors(settings.topics).items()
        }
        self._subscriptions: dict[str, BatchSubscription] = {}
        self._rates: dict[str, Rate] = {}
        self._rivals = Rivals(node)
        self._warned: set[str] = set()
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
        self._commands: list[str] = []  # left out, though their types could be read
        self._drop(list(self._subscriptions))

    def poll(self) -> None:
        self._polls += 1
        for topic in self._subscriptions:
            self._rivals.poll(self.intake, topic)
        if self.intake.sampler:
            self.intake.sampler.flush(self._node.now_ns())
            self._on_samples()
        # Once sampling, only a publisher with another QoS can be news, and that can wait.
        if self.intake.sampler and self._polls % 10:
            return
        try:
            self._discover()
            if not self.intake.sampler:
                self._try_start()
        except MixedError as error:
            self._trouble = ERROR, f"{error}; sent by {self._rivals.names(error.topic)}"
        except SpikeError as error:
            self._trouble = ERROR, str(error)

    def health(self) -> Iterator[Health]:
        values: dict[str, object] = {"left out": listing(self._commands)} if self._commands else {}
        if not self.intake.sampler:
            level, message = self._trouble
            yield Health("inputs", level, message + self._about_commands(), values)
            return
        yield Health("inputs", OK, "running", {"time jumps": self.intake.sampler.jumps} | values)
        for topic, source in self.intake.sources.items():
            yield self._health_of(topic, source)

    def _try_start(self) -> None:
        self._trouble = WARN, self.intake.try_start(self._node.now_ns())
        if self.intake.sampler:
            self._drop([topic for topic in self._subscriptions if topic not in self.intake.sources])
            topics = ", ".join(self.intake.sources)
            self._node.get_logger().info(f"reading {topics}{self._about_commands()}")
            self._on_samples()

    def _about_commands(self) -> str:
        return f"; {left_out(self._commands)}" if self._commands else ""

    def _discover(self) -> None:
        for topic in self.intake.sources or self._named_topics() or self._find_sensors():
            if has_wildcard(topic):  # nothing fits it yet
                continue
            if publishers := self._node.get_publishers_info_by_topic(topic):
                best_effort = ReliabilityPolicy.BEST_EFFORT
                lossy = any(p.qos_profile.reliability == best_effort for p in publishers)
                self._subscribe(topic, publishers[0].topic_type, lossy)

    def _named_topics(self) -> list[str]:
        if not any(map(has_wildcard, self._paths)):
            return list(self._paths)
        kinds = dict(self._node.get_topic_names_and_types())
        sensors = [topic for topic in kinds if is_sensor(topic, kinds[topic][0])]
        return list(expand_topics(self._paths, kinds, sensors))

    def _find_sensors(self) -> list[str]:
        """Those in the namespace, whose own name says nothing about them."""
        sensors, self._commands = [], []
        for topic, kinds in self._node.get_topic_names_and_types():
            if not topic.startswith(f"{self._namespace}/"):
                continue
            name = topic.removeprefix(self._namespace)
            if is_sensor(name, kinds[0]):
                sensors.append(topic)
            elif is_command(name, kinds[0]):
                self._commands.append(topic)
        return sensors

    def _subscribe(self, topic: str, kind: str, lossy: bool) -> None:
        """Best effort hears every publisher, but reliable loses nothing when playback is fast."""
        choice = self._settings.reliability
        if lossy and choice == "reliable" and topic not in self._warned:
            self._warned.add(topic)
            self._node.get_logger().warning(
                f"{topic} has a best-effort publisher, which reliability:=reliable cannot hear"
            )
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
        if len(batch) > 1 and len(self._subscriptions) > 1:
            self._catch_up(topic, batch)
        else:
            if self._rivals.witnesses:
                self._rivals.check(self.intake, topic)
            for raw in batch:
                self.intake.receive(topic, raw, self._node.now_ns())
        self._on_samples()

    def _catch_up(self, topic: str, batch: list[bytes]) -> None:
        """Take all the topics' backlogs in step, or those that wait would seem to be silent."""
        queue = []
        for name, subscription in self._subscriptions.items():
            backlog = batch if name == topic else subscription.waiting()
            self._rivals.check(self.intake, name)
            queue += [(n / len(backlog), name, raw) for n, raw in enumerate(backlog)]
        for _, name, raw in sorted(queue):
            self.intake.receive(name, raw, self._node.now_ns())

    def _drop(self, topics: list[str]) -> None:
        for topic in topics:
            self._subscriptions.pop(topic).close()
            self._rivals.forget(topic)

    def _health_of(self, topic: str, source: Source) -> Health:
        now_ns, rate = self._node.now_ns(), self._rates.setdefault(topic, Rate())
        if source.silent(now_ns) and now_ns - source.refused_ns < source.timeout_ns:
            level, message = ERROR, f"stale: {source.refusal}"
        elif source.silent(now_ns):
            level, message = ERROR, "stale: no messages"
        elif cause := self.intake.mixing(topic):
            names = self._rivals.names(topic)
            level, message = ERROR, f"stale: several sensors share it ({cause}); sent by {names}"
        elif source.expired(source.stamp_ns or 0):
            level, message = ERROR, f"stale: {LACKING}"
        elif source.unstamped and self._settings.clock == "stamp":
            remedy = "using arrival times, which playback speed changes"
            level, message = WARN, f"no usable stamps ({source.unstamped}): {remedy}"
        elif self._rivals.unsure(topic):
            names = self._rivals.names(topic)
            level, message = WARN, f"only one of its publishers may send: {names}"
        else:
            level, message = OK, "fresh"
        values: dict[str, object] = {
            "rate (Hz)": rate.read(source.samples),
            "age (s)": (now_ns - source.arrival_ns) / 1e9,
        }
        if source.clock.evened:
            values["samples from bursts"] = source.clock.evened
        if late := self.intake.late_channels(topic):
            values["left out, as they came after the start"] = listing(late)
        return Health(f"input {topic}", level, message, values | dict(source.faults))

    def _resolve(self, topic: str) -> str:
        if has_wildcard(topic):
            return topic if topic.startswith("/") else f"{self._namespace}/{topic}"
        try:
            expand_topic_name(topic, self._node.get_name(), self._node.get_namespace())
        except (InvalidTopicNameException, ValueError) as error:
            raise SpikeError(f"topics: {topic!r} is not a topic's name") from error
        return str(self._node.resolve_topic_name(topic))

    def _in_namespace(self, topic: str) -> str:
        inside = topic.startswith(f"{self._namespace}/")
        return self._resolve(topic if inside else self._namespace + topic)
