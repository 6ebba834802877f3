"""A held label: all that comes is one lesson, until it is let go or ends by itself."""

from spike_core.recordings.recording import SECOND, Interval
from spike_core.runtime.block import EPOCHS, Block
from spike_core.session.lesson import Lesson
from spike_core.session.recent import RecentSpikes

_PART_WINDOWS = 5  # the first part is one window, so that a new class shows at once
_LONGEST_GAP_NS = SECOND


class Hold:
    """Its parts are cut at fixed ticks, so the way that spikes are batched changes nothing."""

    def __init__(self, ticket: int, label: str, limit_s: float, now_s: float) -> None:
        self.ticket, self.label, self.limit_s, self.since_s = ticket, label, limit_s, now_s
        self.begun = self.over = False
        self._place = 0  # of the first tick that is not yet in a part
        self._taken = 0  # ticks
        self._epoch = self._next_tick = 0

    def break_before(self, block: Block) -> str:
        """What has come between this block and the one before, if anything."""
        if not self.begun:
            return ""
        if block.stale:
            return "a sensor went stale"
        # A segment is the next epoch, and its mark may come late. A restart skips an epoch.
        resets = (block.epoch - self._epoch) % EPOCHS
        new_segment = resets == 1 and block.segment
        gap_ns = (block.first - self._next_tick) * block.period_ns
        if resets > new_segment or (gap_ns < 0 and not new_segment):
            return "time jumped, or the encoder restarted"
        return "spikes were lost" if gap_ns > _LONGEST_GAP_NS else ""

    def note(self, block: Block, recent: RecentSpikes) -> bool:
        """Call once `recent` has this block. True if a part may be due."""
        self._epoch, self._next_tick = block.epoch, recent.next_tick
        start = recent.end - len(block.spikes)
        if not self.begun or start < self._place:
            self.begun, self._place = self.begun or not block.stale, start
        return self.begun and (block.ends or recent.end - self._place >= self._size(recent))

    def parts(self, recent: RecentSpikes, segment_ended: bool) -> list[Lesson]:
        parts = []
        if segment_ended:
            parts.append(self._cut(recent, recent.end))
        while (
            not self.over
            and recent.window
            and recent.open_segment is None
            and recent.end - self._place >= self._size(recent)
        ):
            parts.append(self._cut(recent, self._place + self._size(recent)))
        return parts

    def last_part(self, recent: RecentSpikes, ending: str) -> Lesson:
        return self._cut(recent, recent.end)._replace(last=True, ending=ending)

    def _size(self, recent: RecentSpikes) -> int:
        usual = recent.window * (_PART_WINDOWS if self._taken else 1)
        return int(max(1, min(usual, recent.reach // 2, self._left(recent))))

    def _left(self, recent: RecentSpikes) -> float:
        return self.limit_s * SECOND / recent.period_ns - self._taken

    def _cut(self, recent: RecentSpikes, stop: int) -> Lesson:
        excerpts = recent.excerpts(self._place, stop)
        self._taken += stop - self._place
        self._place = stop
        self.over = self._left(recent) < 1
        ending = f"it had lasted {self.limit_s:g} s, the hold_s" if self.over else ""
        asked = Interval(0, 0, self.label)
        return Lesson(self.ticket, asked, excerpts, tuple(recent.encoders), self.over, ending)
