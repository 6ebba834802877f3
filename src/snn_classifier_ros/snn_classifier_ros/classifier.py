"""The classifier node: spikes in, labels out. The session decides; this carries its messages."""

import time
from collections.abc import Iterator
from typing import Any

from snn_classifier_ros.encoder_link import EncoderLink
from snn_classifier_ros.events import Events
from snn_classifier_ros.labels import Labels
from snn_classifier_ros.ownership import Ownership
from snn_classifier_ros.picture import Picture
from snn_classifier_ros.services import Services
from snn_classifier_ros.teaching import Teaching
from spike_core.base.errors import SpikeError
from spike_core.session.outputs import Answer, Reply
from spike_core.session.remote import Remote
from spike_core.session.warm_up import warm_networks
from spike_msgs import msg
from spike_node_base import wire
from spike_node_base.diagnostics import Health
from spike_node_base.node import DEEP, QUEUE_DEPTH, SpikeNode
from spike_node_base.topics import BatchSubscription


class ClassifierNode(SpikeNode):
    def __init__(self) -> None:
        super().__init__("classifier")
        self._owner = Ownership(self)
        self._session = self._owner.session
        self._remote = Remote(self._session)
        self.start()
        self._labels = Labels(self, self._owner, self._remote)
        self._events = Events(self, self._owner, self._remote)
        self._picture = Picture(self)
        warm_networks()
        wire.warm_up()

        self._session.poll(time.monotonic())
        self._teaching = Teaching(self, self._owner)
        self._requests = Services(self, self._session, self._remote, self._catch_up)
        self._encoder = EncoderLink(self, self._remote, self._labels.publish)
        self._spikes: BatchSubscription | None = None
        self._owner.begin()

    def poll(self) -> None:
        if not self._spikes and not self.awaited(self._labels.publisher):
            self._spikes = BatchSubscription(self, msg.Spikes, "spikes", DEEP, self._on_spikes)
        self._catch_up()  # or a node that was held up would take its own delay for silence
        self._labels.publish(self._session.poll(time.monotonic()))
        self._teaching.poll()
        self._pass_on_outputs()
        self._encoder.poll()
        self._events.publish()  # of spikes that had been held back
        self._requests.poll()
        self._labels.poll()
        self._picture.poll(self._labels.last)

    def health(self) -> Iterator[Health]:
        for part in (self._labels, self._events, self._encoder, self._teaching, self._owner):
            yield from part.health()

    def check_change(self, name: str, value: Any) -> None:
        if name != "teach_label" or value == self._session.held_label:
            return
        self._catch_up()  # the label starts and ends at the latest tick
        try:
            if value:
                self._session.check(value, held=True)
        except SpikeError as error:
            self._session.refuse(value, str(error))
            raise

    def close(self) -> None:
        self._catch_up()
        self._teaching.poll(patient=False)
        try:
            self._session.close()
        finally:
            self._pass_on_outputs()
            self._requests.poll(patient=False)
            self._teaching.wait_until_heard()

    def _catch_up(self) -> None:
        if self._spikes and (batch := self._spikes.waiting()):
            self._on_spikes(batch)
        self._owner.poll()

    def _on_spikes(self, batch: list[bytes]) -> None:
        remote, labels, started_s = self._remote, self._labels, time.monotonic()
        if not remote.link.live:
            self._encoder.poll()
        # With the queue this full, spikes are about to be lost: give up repeated labels instead.
        labels.behind = len(batch) > QUEUE_DEPTH // 2
        for raw in batch:
            try:
                block, sequence = wire.unpack_spikes(raw)
            except SpikeError as error:
                self.diagnostics.fault("spikes", f"{self.resolve_topic_name('spikes')}: {error}")
                continue
            if due := remote.receive(block, sequence, started_s):
                if self._session.events:
                    self._events.publish()
                labels.publish(due)
            if self._picture.raster and remote.link.follows(sequence):
                self._picture.raster.add(block.spikes)
        labels.busy_s = time.monotonic() - started_s
        if self._session.held_label != self._owner.settings.teaching.teach_label:
            self._owner.poll()

    def _pass_on_outputs(self) -> None:
        outputs = self._session.outputs()
        self._owner.poll()  # first, so that whoever hears an answer finds the parameters right
        for output in outputs:
            if isinstance(output, Reply):
                self._requests.reply(output)
                continue
            self._teaching.publish(output)
            if isinstance(output, Answer):
                self._requests.answer(output)
