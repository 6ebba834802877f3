"""The encoder's check of its sensor, kept in step with its blocks."""

from spike_core.checks.causes import Cause
from spike_core.checks.sensor_check import SensorCheck
from spike_core.encoders.frontend import Frontend
from spike_core.sampling.ticks import Ticks


class Checks:
    """A stream's profile says nothing of segments, nor theirs of a stream. So one is None."""

    def __init__(self, frontend: Frontend) -> None:
        profile = frontend.profile
        check = SensorCheck(profile, frontend.channels) if profile else None
        self.of_segments = check if profile and profile.segments else None
        self.of_stream = None if self.of_segments else check
        self.cause: Cause | None = None  # behind the `change` of the latest block
        self._checked = 0  # the tick after the last one in the stream's check

    def restart(self, tick: int) -> None:
        if self.of_stream:
            self.of_stream.restart()
        self._checked = tick

    def begin_segment(self) -> None:
        if self.of_segments:
            self.of_segments.restart()

    def add(self, ticks: Ticks, at: int, until: int, in_segment: bool) -> tuple[int, int]:
        """A block's ticks. Gives where it must end, which is at any new verdict, and its change."""
        check, change = self.of_stream, self._verdict(self.of_stream)
        if self.of_segments and in_segment:
            self.of_segments.add(ticks.samples[at - ticks.first : until - ticks.first])
        if check is None or ticks.stale:
            return until, change
        while self._checked < until and check.change == change:
            start = max(self._checked, at)  # a late mark brings ticks again
            self._checked = min(until, start + check.room)
            check.add(ticks.samples[start - ticks.first : self._checked - ticks.first])
        return min(until, self._checked), change

    def segment_verdict(self) -> int:
        """The change of the segment that has just ended."""
        if self.of_segments:
            self.of_segments.judge_segment()
        return self._verdict(self.of_segments or self.of_stream)

    def _verdict(self, check: SensorCheck | None) -> int:
        self.cause = check.cause if check else None
        return check.change if check else 0
