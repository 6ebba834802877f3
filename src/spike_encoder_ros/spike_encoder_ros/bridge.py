"""The bridge node: a microcontroller's serial link in, spikes out."""

import time
from collections.abc import Iterator

import numpy as np

from spike_core.base.errors import SpikeError, listing
from spike_core.base.node_settings import BridgeSettings
from spike_core.encoders.device import Device
from spike_core.export.receiver import Receiver
from spike_core.formats.model_file import load_model
from spike_encoder_ros.handover import Handover
from spike_encoder_ros.port import Port
from spike_msgs.msg import Spikes
from spike_node_base import wire
from spike_node_base.diagnostics import ERROR, OK, WARN, Health, Rate
from spike_node_base.node import DEEP, SpikeNode
from spike_node_base.topics import try_publish

_READ_S = 0.01
_IN_FIRMWARE = (
    "the encoder is in the chip: flash the other one, and start the bridge with its model"
)


class BridgeNode(SpikeNode):
    def __init__(self) -> None:
        super().__init__("bridge")
        self._settings = self.declare(BridgeSettings())
        if not (self._settings.port and self.common.model):
            raise SpikeError("the bridge needs a port, and the link.spike of its firmware as model")
        self._frontend = frontend = load_model(self.common.model).frontend
        try:
            self._receiver = Receiver(frontend)
        except SpikeError as error:
            raise SpikeError(f"{self.common.model}: {error}") from error
        self._port = Port(self._settings.port, self._settings.baud)
        self.start()
        self._handover = Handover.fixed(self, frontend, _IN_FIRMWARE)
        self._running = frontend.identity
        self._spikes = self.create_publisher(Spikes, "spikes", DEEP)
        # Compiled now, or the first frames would wait for it.
        Device(frontend).encode(np.zeros((1, len(frontend.channels))))
        wire.warm_up()
        self._awaited = list(self.common.wait_for)
        self._byte_rate = Rate()
        self.create_timer(_READ_S, self._read, clock=self.steady)

    def poll(self) -> None:
        self._awaited = self._awaited and self.awaited(self._spikes)
        if not self._awaited and self._port.open():
            self._receiver.reconnect()

    def health(self) -> Iterator[Health]:
        log = self._receiver.log
        values = {
            "encoder": f"{self._frontend.identity:x}",
            "bytes per second": self._byte_rate.read(log.bytes),
            "frames": log.frames,
            "lost frames": log.lost,
            "damaged frames": log.damaged,
            "reboots": log.reboots,
        }
        if log.drift is not None:
            values["tick rate (Hz)"] = self._frontend.tick_rate * (1 + log.drift)
        if self._awaited:
            yield Health("link", WARN, f"waiting for {listing(self._awaited)} to listen", values)
        elif self._port.trouble:
            yield Health("link", ERROR, self._port.trouble, values)
        elif trouble := log.trouble(time.monotonic_ns()):
            yield Health("link", WARN if trouble.usable else ERROR, trouble.cause, values)
        else:
            yield Health("link", OK, "receiving", values)

    def close(self) -> None:
        self._port.close()

    def _read(self) -> None:
        frame_id = self._settings.frame_id
        for block in self._receiver.feed(self._port.read(), self.now_ns(), time.monotonic_ns()):
            if block.encoder != self._running:  # or classifiers would take it for the model's
                self._running = block.encoder
                own = block.encoder == self._frontend.identity
                self._handover.begin_run(self._frontend if own else None)
            if block.after_loss:  # a gap in the numbers tells the classifiers
                self._handover.next_sequence(frame_id)
            message = wire.pack_spikes(block, self._handover.next_sequence(frame_id))
            if not try_publish(self._spikes, message):
                self.diagnostics.fault("dropped", "spikes were dropped: the middleware is full")
