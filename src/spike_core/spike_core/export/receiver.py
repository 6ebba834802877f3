"""The host's end of the link: bytes in, blocks of spikes out."""

import secrets

import numpy as np

from spike_core.encoders.frontend import Frontend
from spike_core.encoders.slots import spread
from spike_core.export import frames
from spike_core.export.chip_clock import MOST_DRIFT, ChipClock
from spike_core.export.frames import Hello, SpikeFrame
from spike_core.export.link_log import LinkLog
from spike_core.runtime.block import EPOCHS, Block

_LONGEST_PIECE = 2**16  # bytes with no zero, which cannot be a frame


class Receiver:
    def __init__(self, frontend: Frontend) -> None:
        self._frontend, self._slots = frontend, frames.slots_of(frontend)
        self._frame_ns = frontend.period_ns * self._slots.frame_ticks
        self.log = LinkLog(frontend, self._frame_ns)
        self._epoch = secrets.randbelow(EPOCHS)
        self._chip_frames = 0  # that the chip has sent at least
        self._foreign_tick = 0
        self.reconnect()

    def reconnect(self) -> None:
        """The bytes that follow may start in the middle of a frame."""
        self._rest, self._in_step = b"", False
        self._start_over()

    def feed(self, data: bytes, now_ns: int, steady_ns: int) -> list[Block]:
        """`now_ns` is ROS time. `steady_ns` is a clock that never jumps."""
        if not data:
            return []
        self.log.count_bytes(len(data), steady_ns)
        *pieces, rest = (self._rest + data).split(frames.END)
        self._rest = rest[-_LONGEST_PIECE:]
        blocks: list[Block] = []
        for piece in pieces:
            frame = frames.unstuffed(piece)
            if spikes := frames.read_spikes(frame, self._frontend.identity, self._slots):
                self._on_spikes(spikes, steady_ns)
            elif hello := frames.read_hello(frame):
                blocks += self._placed(now_ns) if self._has_rebooted(hello) else []
                self._on_hello(hello, steady_ns)
            elif self.log.stranger and frames.is_from(frame, self.log.stranger.encoder):
                self.log.frame_ns = steady_ns
                blocks += self._foreign(self.log.stranger.encoder, now_ns)
            elif piece and self._in_step:
                self.log.count_damage(steady_ns)
            self._in_step = True
        return blocks + self._placed(now_ns)

    def _start_over(self) -> None:
        self._clock = ChipClock(self._frontend.period_ns, self._slots.frame_ticks)
        self._held = np.zeros(self._frontend.neurons, np.int64)
        self._waiting: list[tuple[int, SpikeFrame]] = []  # each with its number
        self._number, self._placed_number = -1, -1
        self._sequence: int | None = None
        self._epoch = (self._epoch + 2) % EPOCHS  # see `Encoding`
        self.log.drift = None

    def _has_rebooted(self, hello: Hello) -> bool:
        """Its count of frames has gone back. A wrap takes it back much further."""
        return 0 < self._chip_frames - hello.frames < 2**31

    def _on_hello(self, hello: Hello, steady_ns: int) -> None:
        own = (hello.version, hello.encoder) == (frames.VERSION, self._frontend.identity)
        if self._has_rebooted(hello):
            self.log.count_reboot(steady_ns)
            if hello.frames == 0:  # or else the break is past, and its sequence number showed it
                self._start_over()
        self._chip_frames = hello.frames
        self.log.stranger, self.log.frame_ns = None if own else hello, steady_ns

    def _on_spikes(self, frame: SpikeFrame, steady_ns: int) -> None:
        missed = 0
        if self._sequence is not None:
            missed = (frame.sequence - self._sequence - 1) % frames.sequences(self._slots)
        if self.log.stranger or (missed and self.log.is_silent(steady_ns)):
            self._start_over()  # the sequence number may have gone round
            missed = 0
        self.log.count_frame(missed, steady_ns)
        self._sequence, self._number = frame.sequence, self._number + missed + 1
        self._waiting.append((self._number, frame))
        self._chip_frames += 1

    def _placed(self, now_ns: int) -> list[Block]:
        """Only the newest of the frames that were read together says anything of the time."""
        waiting, self._waiting, ticks = self._waiting, [], self._slots.frame_ticks
        if waiting and self._clock.heard((self._number + 1) * ticks - 1, now_ns):
            self._epoch = (self._epoch + 2) % EPOCHS
        self.log.drift = self._clock.drift if waiting else self.log.drift
        return [block for entry in waiting if len((block := self._block(*entry)).spikes)]

    def _block(self, number: int, frame: SpikeFrame) -> Block:
        ticks = self._slots.frame_ticks
        spikes = np.empty((ticks, self._frontend.neurons), np.uint8)
        spread(self._slots, frame.bits, frame.sequence * ticks, self._held, spikes)
        places = self._clock.place(number * ticks, ticks)
        after_loss, self._placed_number = number != self._placed_number + 1, number
        return Block(
            encoder=self._frontend.identity,
            epoch=self._epoch,
            first=places.start,
            period_ns=self._frontend.period_ns,
            spikes=spikes[np.arange(len(places)) * ticks // max(len(places), 1)],
            stale=abs(self.log.drift or 0) > MOST_DRIFT,
            after_loss=after_loss,
        )

    def _foreign(self, encoder: int, now_ns: int) -> list[Block]:
        """An empty tick under the other encoder's identity, so that classifiers say `FOREIGN`."""
        period_ns, nothing = self._frontend.period_ns, np.zeros((1, len(self._held)), np.uint8)
        before, self._foreign_tick = self._foreign_tick, now_ns // period_ns
        block = Block(encoder, self._epoch, self._foreign_tick, period_ns, nothing, stale=True)
        return [block] if self._foreign_tick != before else []
