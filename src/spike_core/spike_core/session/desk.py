"""Where requests to teach meet their spikes, and become lessons or are refused."""

import math
from collections.abc import Callable

from spike_core.recordings.recording import Interval
from spike_core.runtime.block import Block
from spike_core.session.hold import Hold
from spike_core.session.lesson import UNDESCRIBED, Lesson
from spike_core.session.outputs import Answer, refusal
from spike_core.session.recent import RecentSpikes
from spike_core.session.requests import Requests


class Desk:
    """`pass_on` gets each lesson that is ready to be learned, and each refusal."""

    def __init__(self, pass_on: Callable[[Lesson | Answer], None]) -> None:
        self._pass_on = pass_on
        self.recent: RecentSpikes | None = None
        self.hold: Hold | None = None
        self.requests = Requests()
        self.now_s = self.heard_s = 0.0

    def start_over(self, recent: RecentSpikes) -> None:
        """The spikes come from another encoder now."""
        self.interrupt("the encoder changed")
        self.recent = recent

    def record(self, block: Block, recent: RecentSpikes, teaching: bool) -> None:
        recent.add(block)
        hold = self.hold
        if hold and teaching and hold.note(block, recent):
            for part in hold.parts(recent, block.ends and bool(recent.window)):
                self._pass_on(part)
            if hold.over:
                self.hold = None
        if recent.next_tick >= self.requests.wake_tick:
            self.pass_due()

    def pass_due(self) -> None:
        for outcome in self.requests.due(self.recent, self.now_s, self.heard_s):
            self._pass_on(outcome)

    def flush(self) -> None:
        """No more spikes will come: teach what there is of each waiting lesson."""
        for outcome in self.requests.due(self.recent, math.inf, self.heard_s):
            self._pass_on(outcome)

    def interrupt(self, cause: str) -> None:
        """A break in the data ends a held label, unless that still waits for its first tick."""
        if self.hold and self.hold.begun:
            self.let_go(cause)

    def let_go(self, ending: str = "", unused: str = "no spikes came while it was held") -> None:
        hold, self.hold = self.hold, None
        if hold is None:
            return
        if hold.begun and self.recent and self.recent.window:
            return self._pass_on(hold.last_part(self.recent, ending))
        reason = UNDESCRIBED if hold.begun else unused
        self._pass_on(refusal(hold.ticket, Interval(0, 0, hold.label), reason))
