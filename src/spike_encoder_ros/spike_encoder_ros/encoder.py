"""The encoder node: sensor topics in, spikes out."""

import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rclpy.serialization import deserialize_message

from spike_core.base.errors import SpikeError, listing
from spike_core.base.node_settings import InputSettings
from spike_core.base.settings import EncoderSettings, HardwareSettings
from spike_core.checks.activity import encoder_trouble
from spike_core.checks.causes import Cause, Change
from spike_core.encoders.frontend import Frontend, standardised
from spike_core.encoders.integer import FIXED, IntegerEncoder
from spike_core.formats.model_file import load_model
from spike_core.recordings.channels import split_channel
from spike_core.recordings.messages import nanoseconds
from spike_core.recordings.selectors import expand_topics
from spike_core.runtime.block import Block
from spike_core.runtime.cold_start import ColdStart
from spike_core.runtime.encoding import Encoding
from spike_core.sampling.holder import Holder
from spike_core.session.warm_up import warm_encoders
from spike_encoder_ros.handover import Handover
from spike_encoder_ros.inputs import Inputs
from spike_msgs.msg import Feedback, Segment, Spikes
from spike_node_base import conversions, wire
from spike_node_base.diagnostics import OK, WARN, Health, Rate
from spike_node_base.graph import Players, beside_spikes
from spike_node_base.node import DEEP, QUEUE_DEPTH, SpikeNode
from spike_node_base.topics import BatchSubscription, try_publish

_QUIET_NS = 2_000_000_000  # input that ends before the calibration does is encoded after this
_WATCHED_TICKS = 500  # for a silent or saturated encoder


class EncoderNode(SpikeNode):
    def __init__(self) -> None:
        super().__init__("encoder")
        model = load_model(self.common.model).frontend if self.common.model else None
        self._frozen = self.declare_frozen()
        self._input = self.declare(InputSettings())
        self._settings = (
            self.declare(model.settings, only=["tick_rate"])
            if model
            else self.declare(EncoderSettings())
        )
        self._hardware = self.declare(
            model.hardware if model else HardwareSettings(), self._on_hardware
        )
        self._inputs = Inputs(self, self._input, self._encode)
        self.start()
        self._handover = Handover(self, self._frozen, self._could_have_built, self._adopt)
        self._spikes = self.create_publisher(Spikes, "spikes", DEEP)
        warm_encoders()
        wire.warm_up()

        self._encoding: Encoding | None = None
        self._cold: ColdStart | None = None
        self._awaited = list(self.common.wait_for)
        self._marks: deque[bytes] = deque(maxlen=QUEUE_DEPTH)  # until there is an encoder
        self._messages = self._ticks = self._ignored_feedback = 0
        self._fired_at = 0  # the count of ticks when a neuron was last seen to fire
        self._cause: Cause | None = None
        self._density, self._tick_rate, self._timer = 0.0, Rate(), None
        if model:
            self._adopt(model)
        else:
            self._inputs.open((), self._settings.tick_rate)
        self._segments = BatchSubscription(self, Segment, "segment", DEEP, self._on_marks)
        feedback = beside_spikes(self, "feedback")
        self.create_subscription(Feedback, feedback, self._on_feedback, 100)
        self._feedback_players = Players(self, feedback)

    def _encode(self) -> None:
        sampler = self._inputs.intake.sampler
        for ticks in sampler.take() if sampler else ():
            if self._encoding:
                if len(ticks.samples) > 1:  # the node is behind, so marks may be waiting too
                    self._on_marks(self._segments.waiting())
                self._publish(self._encoding.feed(ticks))
                continue
            if not self._cold:
                settings = replace(self._settings, tick_rate=self._inputs.intake.tick_rate)
                channels = self._inputs.intake.channels
                self._cold = ColdStart(
                    settings, self._hardware, channels, self._input.calibration_s
                )
            self._cold.add(ticks)
            if self._cold.ready:
                self._finish_calibration(self._cold)

    def _publish(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            sequence = self._handover.next_sequence(self._inputs.frame_id)
            if not try_publish(self._spikes, wire.pack_spikes(block, sequence)):
                self.diagnostics.fault("dropped", "spikes were dropped: the middleware is full")
            self._messages += 1
            self._ticks += len(block.spikes)
            if block.spikes.size and self._messages % 16 == 1:  # a sample is enough
                gain = max(0.05, 16 / (self._messages + 15))
                self._density += gain * (block.spikes.mean() - self._density)
            # Looked for only now and then, unless none has been found for a while.
            overdue = self._ticks - self._fired_at > _WATCHED_TICKS // 2
            if overdue and block.spikes[:, : self._neurons].any():
                self._fired_at = self._ticks

    def poll(self) -> None:
        self._awaited = self._awaited and self.awaited(self._spikes)
        if not self._awaited:
            self._inputs.poll()
        sampler, now_ns = self._inputs.intake.sampler, self.now_ns()
        if isinstance(sampler, Holder) and not self._timer:
            self._timer = self.create_timer(
                sampler.period_ns / 1e9, self._on_tick, clock=self.steady
            )
        quiet = sampler and all(now_ns - s.arrival_ns > _QUIET_NS for s in sampler.sources)
        if quiet and self._cold and self._cold.seen >= 8:
            self._finish_calibration(self._cold)

    def health(self) -> Iterator[Health]:
        if self._awaited:
            yield Health("inputs", WARN, f"waiting for {listing(self._awaited)} to listen")
        else:
            yield from self._inputs.health()
        if not self._encoding:
            zeros = self._cold and 0 < self._cold.zeros == self._cold.seen
            why = ": every channel has been 0 so far" if zeros else ""
            yield Health("spikes", WARN, f"not calibrated yet{why}")
            return
        values = {
            "encoder": f"{self._encoding.device.frontend.identity:x}",
            "revision": self._encoding.device.frontend.revision,
            "tick rate (Hz)": self._tick_rate.read(self._ticks),
            "spike density": float(self._density),
            "ignored feedback": self._ignored_feedback,
        }
        trouble = self._trouble(self._encoding)
        yield Health("spikes", WARN if trouble else OK, trouble or "encoding", values)
        if check := self._encoding.checks.of_stream or self._encoding.checks.of_segments:
            # Its words may differ from piece to piece, and each change would be logged.
            if not (self._cause and self._cause.change == check.change == Change.RANGE):
                self._cause = check.cause
            text = self._cause.text if self._cause else "no change has been noticed"
            yield Health("sensor", WARN if self._cause else OK, text)

    def _trouble(self, encoding: Encoding) -> str:
        frontend = encoding.device.frontend
        samples = encoding.recent(_WATCHED_TICKS)
        if len(samples) < _WATCHED_TICKS:
            return ""
        fired = self._ticks - self._fired_at < _WATCHED_TICKS
        return encoder_trouble(standardised(samples, frontend.norm), fired)

    def _on_tick(self) -> None:
        if isinstance(sampler := self._inputs.intake.sampler, Holder):
            sampler.advance(self.now_ns())
            self._encode()

    def _finish_calibration(self, cold: ColdStart) -> None:
        self._cold = None
        encoding = self._run(replace(cold.frontend(), hardware=self._hardware))
        for ticks in cold.ticks:
            self._publish(encoding.feed(ticks))

    def _adopt(self, frontend: Frontend) -> None:
        """Take a model's encoder, but for what the user has set."""
        hardware = frontend.hardware.updated(self.overrides)
        rate = self.overrides.get("tick_rate") or frontend.tick_rate
        frontend = frontend.tuned(hardware, rate)
        old = self._encoding.device.frontend if self._encoding else None
        if not old or (old.channels, old.tick_rate) != (frontend.channels, frontend.tick_rate):
            self._inputs.open(frontend.channels, frontend.tick_rate)
            if self._timer:
                self._timer.timer_period_ns = frontend.period_ns
        self._cold = None
        self._run(frontend)
        self.set_own("threshold_scale", hardware.threshold_scale)

    def _run(self, frontend: Frontend) -> Encoding:
        # A random epoch tells the classifier of a restart.
        self._encoding = Encoding(frontend, secrets.randbits(32))
        self._neurons, self._fired_at = frontend.encoder.shape[1], self._ticks  # no skip lines
        self._handover.begin_run(frontend)
        self.get_logger().info(
            f"encoder {frontend.identity:x}: {frontend.neurons} neurons "
            f"at {frontend.tick_rate:g} Hz on {listing(frontend.channels)}"
        )
        self._on_marks([])
        return self._encoding

    def _could_have_built(self, frontend: Frontend) -> bool:
        if self.common.model:
            return False
        topics = {split_channel(channel)[0] for channel in frontend.channels}
        named = set(expand_topics(self._inputs.named, topics, topics))
        same_topics = not named or topics == named or topics == {""}
        asked = {
            name: value
            for name, value in self.overrides.items()
            if (name, value) != ("tick_rate", 0)
        }
        return same_topics and frontend.settings.updated(asked) == frontend.settings

    def check_change(self, name: str, value: Any) -> None:
        if self._frozen:
            raise SpikeError(f"{name} cannot change: the model is frozen")
        encoder = self._encoding and self._encoding.device.frontend.encoder
        if isinstance(encoder, IntegerEncoder) and value != getattr(
            HardwareSettings(), name, value
        ):
            raise SpikeError(FIXED)

    def _on_hardware(self, hardware: HardwareSettings) -> None:
        self._hardware = hardware
        if self._encoding:
            device = self._encoding.device
            scaled = replace(device.frontend.hardware, threshold_scale=hardware.threshold_scale)
            device.load(device.frontend.tuned(scaled, device.frontend.tick_rate))
            self._handover.announce(device.frontend)

    def _on_marks(self, batch: list[bytes]) -> None:
        self._marks += batch
        if self._encoding:
            while self._marks:
                mark = deserialize_message(self._marks.popleft(), Segment)
                self._encoding.mark(nanoseconds(mark.start), nanoseconds(mark.end) or None)
            self._publish(self._encoding.catch_up())

    def _on_feedback(self, message: Feedback) -> None:
        try:
            feedback = conversions.from_feedback(message)
        except SpikeError as error:
            return self.diagnostics.fault("feedback", f"feedback: {error}")
        welcome = self._handover.may_learn() and not self._feedback_players.suspected()
        if welcome and self._encoding and self._encoding.apply(feedback):
            self._handover.announce(self._encoding.device.frontend)
        else:
            self._ignored_feedback += 1
