"""The view node: a running pipeline in the terminal, or as plain lines elsewhere."""

import sys
import time
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from rich.live import Live

from spike_core.base.errors import SpikeError, printable
from spike_core.base.node_settings import ViewSettings
from spike_core.recordings.messages import MessageReader, nanoseconds
from spike_core.recordings.probe import Probe
from spike_core.recordings.recording import Interval
from spike_core.reports import event_text
from spike_core.reports.dashboard import Dashboard
from spike_core.reports.raster_image import caption
from spike_core.reports.tally import Tally
from spike_msgs import msg
from spike_node_base import conversions, wire
from spike_node_base.diagnostics import OK
from spike_node_base.node import DEEP, SpikeNode
from spike_node_base.topics import message_class

_LAST_LABELS_S = 5.0


class ViewNode(SpikeNode):
    def __init__(self) -> None:
        super().__init__("view")
        self._until_done = self.declare(ViewSettings()).until_done
        self.start()
        self._board, self._tally = Dashboard(), Tally()
        self._reports: dict[str, DiagnosticArray] = {}
        self._sensor = ""
        self._reader: MessageReader | None = None
        self._replay_seen_s: float | None = None
        self._screen = Live(auto_refresh=False) if sys.stdout.isatty() else None
        self.create_subscription(msg.Label, "label", self._on_label, DEEP)
        self.create_subscription(msg.Event, "event", self._on_event, DEEP)
        self._truths = None
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        if self._screen:
            self.create_subscription(msg.Spikes, "spikes", self._on_spikes, 100, raw=True)
            self.create_subscription(msg.Lesson, "lesson", self._on_lesson, 10)
            self._screen.start()

    def poll(self) -> None:
        # Only for a replay: `ros2 topic pub --once` could take this for the classifier, and leave.
        if (
            not self._truths
            and ("replay", self.get_namespace()) in self.get_node_names_and_namespaces()
        ):
            self._truths = self.create_subscription(msg.Teach, "teach", self._on_truth, DEEP)
        if self._screen:
            self._board.score = self._tally.summary()
            self._screen.update(self._board.render(self._screen.console.width), refresh=True)
        if self.count_publishers("teach"):
            self._replay_seen_s = time.monotonic()
        elif self._until_done and self._replay_seen_s:
            waited = time.monotonic() - self._replay_seen_s
            self.finished = waited > (0.5 if self._tally.complete else _LAST_LABELS_S)

    def close(self) -> None:
        if self._screen:
            self._screen.stop()
        if self._until_done:
            if self.finished and not self._tally.count:
                raise SpikeError("no labels came over the topics")
            print(self._tally.summary(final=True), flush=True)

    def _on_label(self, message: msg.Label) -> None:
        label, self._board.classes = conversions.from_label(message), message.classes
        self._tally.add_label(label)
        if self._board.show(label) and not self._screen:
            print(f"{label.stamp_ns / 1e9:.2f}  {caption(label)}", flush=True)

    def _on_event(self, message: msg.Event) -> None:
        self._board.events.append(event := conversions.from_event(message))
        self._tally.add_event(event)
        if not self._screen:
            print(f"{event.stamp_ns / 1e9:.2f}  {event_text.caption(event)}", flush=True)

    def _on_lesson(self, message: msg.Lesson) -> None:
        self._board.lesson = message.message

    def _on_truth(self, message: msg.Teach) -> None:
        if start_ns := nanoseconds(message.start):
            self._tally.add_truth(Interval(start_ns, nanoseconds(message.end), message.label))

    def _on_spikes(self, raw: bytes) -> None:
        try:
            self._board.raster.add(wire.unpack_spikes(raw)[0].spikes)
        except SpikeError as error:
            self._board.warnings = [f"spikes: {error}"]

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        owner = array.status[0].hardware_id if array.status else ""
        if not owner or owner.rpartition("/")[0] != self.get_namespace().rstrip("/"):
            return
        self._reports[owner] = array
        statuses = [status for report in self._reports.values() for status in report.status]
        warnings = [f"{s.name}: {s.message}" for s in statuses if s.level != OK]
        for warning in (
            () if self._screen or self._until_done else set(warnings) - set(self._board.warnings)
        ):
            print(printable(warning), flush=True)
        figures = {value.key: value.value for status in statuses for value in status.values}
        shown = ("tick rate (Hz)", "label rate (Hz)", "spike density", "lost messages")
        self._board.warnings = warnings
        self._board.rates = "   ".join(f"{key} {figures[key]}" for key in shown if key in figures)
        inputs = [topic for status in statuses if (topic := status.name.partition(": input ")[2])]
        if self._screen and inputs and not self._sensor:
            self._watch(inputs[0])

    def _watch(self, topic: str) -> None:
        """Show the signals of the encoder's first input."""
        for publisher in self.get_publishers_info_by_topic(topic)[:1]:
            self._sensor, kind = topic, message_class(publisher.topic_type)
            probe = Probe(
                topic, publisher.topic_type, partial(deserialize_message, message_type=kind)
            )
            self.create_subscription(
                kind, topic, partial(self._on_sample, probe), qos_profile_sensor_data, raw=True
            )

    def _on_sample(self, probe: Probe, raw: bytes) -> None:
        if self._reader is None:
            probe.add(0, raw)
            if not probe.messages:  # it cannot be decoded, which the encoder reports
                return
            channels = probe.channels((), ())
            self._board.channels = [channel.rpartition(":")[2] for channel in channels]
            self._reader = probe.reader(channels)
        if sample := self._reader.read(raw):
            self._board.samples.append(sample[1])
