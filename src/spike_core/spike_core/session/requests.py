"""Lessons that name an interval. They wait here until its spikes have arrived."""

import math
from dataclasses import dataclass

from spike_core.base.errors import SpikeError
from spike_core.recordings.recording import SECOND, Interval
from spike_core.sampling.ticks import nearest_tick
from spike_core.session.lesson import UNDESCRIBED, Lesson
from spike_core.session.outputs import Answer, refusal
from spike_core.session.recent import RecentSpikes

_FURTHEST_AHEAD_S = 600.0  # of data; a lesson that is further off is on another clock
# The rest are seconds of waiting, since topics race each other.
_RACE_S = 3.0
_SILENCE_S = 15.0  # long enough for a cold start to calibrate


def interval_of(
    label: str, start_ns: int | None, end_ns: int | None, last_s: float, recent: RecentSpikes | None
) -> Interval:
    if end_ns is None:
        if recent is None:
            raise SpikeError("it should end now, and no spikes are arriving")
        end_ns = recent.next_tick * recent.period_ns
    if start_ns is None and math.isfinite(last_s):
        start_ns = end_ns - round(max(min(last_s, 1e9), 0) * SECOND)
    if start_ns is None or start_ns >= end_ns:
        raise SpikeError("give a start before the end, or last_s")
    return Interval(start_ns, end_ns, label)


@dataclass
class _Request:
    ticket: int
    asked: Interval
    since_s: float
    lesson: Lesson | None = None


class Requests:
    def __init__(self) -> None:
        self._waiting: list[_Request] = []
        self.wake_tick = math.inf  # nothing is due before the spikes get this far

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, ticket: int, asked: Interval, now_s: float) -> None:
        self._waiting.append(_Request(ticket, asked, now_s))

    def refuse_all(self, reason: str) -> list[Answer]:
        waiting, self._waiting = self._waiting, []
        return [refusal(request.ticket, request.asked, reason) for request in waiting]

    def due(
        self, recent: RecentSpikes | None, now_s: float, heard_s: float
    ) -> list[Lesson | Answer]:
        """In the order of asking, so that late spikes do not change what is learned.

        A lesson for the future does not hold up the others for long. With an infinite `now_s`,
        nothing is left waiting.
        """
        due: list[Lesson | Answer] = []
        waiting: list[_Request] = []
        self.wake_tick = math.inf
        for request in self._waiting:
            waited_s = now_s - request.since_s
            given_up = now_s - max(heard_s, request.since_s) > _SILENCE_S
            try:
                request.lesson = request.lesson or self._cut(request, recent, waited_s, given_up)
            except SpikeError as error:
                due.append(refusal(request.ticket, request.asked, str(error)))
                continue
            if request.lesson and (not waiting or waited_s > _RACE_S):
                due.append(request.lesson)
            else:
                waiting.append(request)
        self._waiting = waiting
        return due

    def _cut(
        self, request: _Request, recent: RecentSpikes | None, waited_s: float, given_up: bool
    ) -> Lesson | None:
        """None if it must wait."""
        if recent is None or not recent.window:
            if given_up or (recent and waited_s > _RACE_S):
                raise SpikeError(UNDESCRIBED if recent else "no spikes have arrived")
            self.wake_tick = -math.inf
            return None
        period_s = recent.period_ns / SECOND
        first = nearest_tick(request.asked.start_ns, recent.period_ns)
        stop = max(nearest_tick(request.asked.end_ns, recent.period_ns), first + 1)
        ahead_s = (stop - recent.next_tick) * period_s
        if ahead_s > _FURTHEST_AHEAD_S and waited_s > _RACE_S:
            raise SpikeError(f"it ends {ahead_s:,.0f} s after the latest spikes: another clock?")
        if (ahead_s > 0 or recent.open_segment == first) and not given_up:
            self.wake_tick = min(self.wake_tick, stop)
            return None
        if (early := recent.first_tick - first) > 1:
            raise SpikeError(
                f"it starts {early * period_s:,.2f} s before the oldest spikes kept: "
                "it is older than history_s, or on another clock"
            )
        excerpts = recent.excerpts(recent.place_of(first), recent.place_of(stop))
        return Lesson(request.ticket, request.asked, excerpts, tuple(recent.encoders))
