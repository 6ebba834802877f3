"""The classifier node: spikes in, labels out."""

import time
from collections.abc import Iterator

from std_msgs.msg import String

from snn_classifier_ros.picture import Picture
from snn_classifier_ros.services import Services
from snn_classifier_ros.teaching import Teaching
from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import OutputSettings
from spike_core.base.settings import LabelSettings
from spike_core.network.decision import Label, Status
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier
from spike_core.runtime.warm_up import warm_networks
from spike_msgs import msg
from spike_node_base import wire
from spike_node_base.diagnostics import ERROR, OK, WARN, Health, Rate
from spike_node_base.node import CHANGES, DEEP, QUEUE_DEPTH, SpikeNode
from spike_node_base.topics import BatchSubscription, try_publish

_CAUSES = {
    Status.OK: (OK, "labelling"),
    Status.UNKNOWN: (OK, "labelling"),
    Status.UNTRAINED: (WARN, "nothing has been taught yet"),
    Status.STALE: (ERROR, "stale: a sensor or the encoder has gone quiet"),
    Status.FOREIGN: (ERROR, "foreign encoder: give both nodes the same model, or teach anew"),
}


class ClassifierNode(SpikeNode):
    def __init__(self) -> None:
        super().__init__("classifier")
        self._classifier = Classifier(None, self.declare(LabelSettings(), self._on_labelling))
        self._output = self.declare(OutputSettings(), self._on_output)
        self._teaching = Teaching(self)
        self.start()
        self._labels = self.create_publisher(msg.Label, "label", DEEP)
        self._changes = self.create_publisher(String, "label_name", CHANGES)
        self._picture = Picture(self)
        warm_networks()
        wire.warm_up()

        self._last: Label | None = None
        self._sequence: int | None = None
        self._heard_s, self._period_s = time.monotonic(), 0.0
        self._in_segment = False
        self._count = self._lost = self._lost_before = self._skipped = 0
        self._rate, self._latency_ns, self._busy_s = Rate(), 0, 0.0
        self._requests = Services(self, self._teaching)
        self._teaching.subscribe()
        self._spikes: BatchSubscription | None = None

    def _on_spikes(self, batch: list[bytes]) -> None:
        started = time.monotonic()
        # With the queue this full, spikes are about to be lost: give up repeated labels instead.
        hurry = len(batch) > QUEUE_DEPTH // 2
        for raw in batch:
            try:
                block, sequence = wire.unpack_spikes(raw)
            except SpikeError as error:
                self.diagnostics.fault("spikes", f"{self.resolve_topic_name('spikes')}: {error}")
                continue
            if self._sequence is not None and sequence > self._sequence + 1:
                self._lost += sequence - self._sequence - 1
            self._sequence = sequence
            self._classify(block, hurry)
        self._heard_s = time.monotonic()
        self._busy_s = self._heard_s - started

    def _classify(self, block: Block, hurry: bool) -> None:
        classifier, model, every = (
            self._classifier,
            self._teaching.teacher.model,
            self._output.label_every,
        )
        if model is not classifier.model and model:
            classifier.use(model)
        for label in classifier.process(block):
            if label.final or not self._last or label[:2] != self._last[:2]:
                self._publish(label)
            elif hurry:
                self._skipped += 1
            elif label.stamp_ns // block.period_ns % every == 0:
                self._publish(label)
        self._teaching.stale, self._period_s = False, block.period_ns / 1e9
        self._in_segment = block.segment
        self._teaching.record(block)
        if self._picture.raster:
            self._picture.raster.add(block.spikes)

    def _publish(self, label: Label) -> None:
        if not try_publish(self._labels, wire.pack_label(label, self._classifier.classes)):
            self._skipped += 1
        if not self._last or label.name != self._last.name:
            self._changes.publish(String(data=label.name))
        self._last = label
        self._count += 1

    def poll(self) -> None:
        if not self._spikes and not self.awaited(self._labels):
            self._spikes = BatchSubscription(self, msg.Spikes, "spikes", DEEP, self._on_spikes)
        self._teaching.poll()
        self._requests.poll()
        self._picture.poll(self._last)
        quiet = time.monotonic() - self._heard_s > max(
            self._output.stale_after_s, 3 * self._period_s
        )
        if quiet and not self._teaching.stale:
            self._teaching.stale = True
            self._publish(
                self._classifier.no_label(Status.STALE, self._last.stamp_ns if self._last else 0)
            )
        if self._last and time.monotonic() - self._heard_s < 0.1:
            self._latency_ns = (
                self.now_ns()
                - self._last.stamp_ns
                - round((time.monotonic() - self._heard_s) * 1e9)
            )

    def health(self) -> Iterator[Health]:
        level, message = _CAUSES[self._last.status] if self._last else (WARN, "no label yet")
        if self._teaching.stale and self._sequence is None:
            level, message = WARN, "no spikes have arrived"
        elif self._in_segment and not self._teaching.stale and self._last and not self._last.final:
            level, message = OK, "a segment is under way"
        if level == OK and self._lost > self._lost_before:
            level, message = WARN, "spike messages are being lost"
        self._lost_before = self._lost
        values = {
            "label rate (Hz)": self._rate.read(self._count),
            "latency from stamp (ms)": self._latency_ns / 1e6,
            "processing (ms)": self._busy_s * 1e3,
            "lost messages": self._lost,
            "skipped labels": self._skipped,
        }
        yield Health("labels", level, message, values)
        yield from self._teaching.health()

    def close(self) -> None:
        self._teaching.close()

    def _on_labelling(self, settings: LabelSettings) -> None:
        self._classifier.settings = settings

    def _on_output(self, settings: OutputSettings) -> None:
        self._output = settings
