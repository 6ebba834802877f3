"""What has happened on a link, and what is wrong with it now."""

from typing import NamedTuple

from spike_core.encoders.frontend import Frontend
from spike_core.export import frames
from spike_core.export.chip_clock import MOST_DRIFT
from spike_core.timing.units import SECOND

_NEVER = -(2**62)
_REMEMBERED_NS = 5 * SECOND


class Trouble(NamedTuple):
    cause: str
    usable: bool  # the spikes still give labels


class LinkLog:
    """Its times are those of a steady clock."""

    def __init__(self, frontend: Frontend, frame_ns: int) -> None:
        self._frontend, self._patience_ns = frontend, max(SECOND, 3 * frame_ns)
        self.bytes = self.frames = self.lost = self.damaged = self.reboots = 0
        self.frame_ns = _NEVER  # of the last sound frame, from any firmware
        self._byte_ns = self._spikes_ns = self._damage_ns = self._reboot_ns = _NEVER
        self.stranger: frames.Hello | None = None
        self.drift: float | None = None

    def count_bytes(self, count: int, now_ns: int) -> None:
        self.bytes += count
        self._byte_ns = now_ns

    def count_frame(self, missed: int, now_ns: int) -> None:
        self.frames += 1
        self.lost += missed
        self.frame_ns = self._spikes_ns = now_ns
        self.stranger = None
        if missed:
            self._damage_ns = now_ns

    def count_damage(self, now_ns: int) -> None:
        self.damaged += 1
        self._damage_ns = now_ns

    def count_reboot(self, now_ns: int) -> None:
        self.reboots += 1
        self._reboot_ns = now_ns

    def is_silent(self, now_ns: int) -> bool:
        return now_ns - self._spikes_ns > self._patience_ns

    def trouble(self, now_ns: int) -> Trouble | None:
        """The worst of what is wrong."""
        if cause := self._failure(now_ns):
            return Trouble(cause, usable=False)
        if now_ns - self._reboot_ns < _REMEMBERED_NS:
            return Trouble("the chip has rebooted", usable=True)
        if now_ns - self._damage_ns < _REMEMBERED_NS:
            return Trouble("frames are damaged or lost: noise, or lost bytes", usable=True)
        return None

    def _failure(self, now_ns: int) -> str:
        own, stranger = self._frontend, self.stranger
        if now_ns - self._byte_ns > self._patience_ns:
            return "no bytes come from the chip"
        if stranger and stranger.version != frames.VERSION:
            return f"the firmware has link version {stranger.version}, not {frames.VERSION}"
        if stranger and now_ns - self.frame_ns <= self._patience_ns:
            return (
                f"the firmware is from another model: its encoder is {stranger.encoder:x}, "
                f"not {own.identity:x}"
            )
        if self.is_silent(now_ns):
            return "bytes come, but no sound frame: check the baud rate and the firmware"
        if self.drift is not None and abs(self.drift) > MOST_DRIFT:
            return f"the chip does not tick at the model's {own.tick_rate:g} Hz"
        return ""
