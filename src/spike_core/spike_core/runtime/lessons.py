"""Turning requests to teach into lessons, once their spikes have arrived."""

import math
from collections import deque
from typing import NamedTuple

from spike_core.base.errors import SpikeError
from spike_core.base.limits import check_classes
from spike_core.learning.raster import Clip
from spike_core.runtime.block import Block
from spike_core.runtime.history import History
from spike_core.sampling.ticks import nearest_tick

_MOST_WAITING = 1024


class Lesson(NamedTuple):
    label: str
    clips: list[Clip]
    encoder: int
    new: bool = True  # false if it goes on from the one before, under a held label


class _Request(NamedTuple):
    label: str
    start_ns: int
    end_ns: int


class Lessons:
    def __init__(self, history_s: float) -> None:
        self._history_s = history_s
        self.history: History | None = None
        self.refusals: list[str] = []  # for the caller to report and clear
        self._waiting: deque[_Request] = deque()
        self._cut: list[tuple[str, int, int, bool]] = []  # label, places, whether new
        self._held, self._held_from, self._held_new = "", 0, True
        self._window = 0  # as `due` was last told

    def record(self, block: Block) -> bool:
        """Keep these spikes. True if a lesson may now be due."""
        history = self.history
        if history is None or not history.add(block):
            history = self.history = History(block, self._history_s)
            self._held_from, self._cut = 0, []
        if self._held and not block.ends:
            return history.end - self._held_from >= self._window or bool(self._waiting or self._cut)
        return bool(self._held or self._waiting or self._cut)

    def hold(self, label: str) -> None:
        """Teach every tick from now on as `label`, or stop if it is empty."""
        check_classes([label] if label else [])
        if label != self._held:
            self._cut_held()
            self._held, self._held_new = label, True

    def request(self, label: str, start_ns: int | None, end_ns: int | None, last_s: float) -> None:
        """With no end, up to the latest tick. With no start, `last_s` back from the end."""
        check_classes([label])
        if end_ns is None:
            if self.history is None:
                raise SpikeError(f"cannot teach {label!r}: no spikes have arrived")
            end_ns = self.history.next_tick * self.history.source[1]
        if start_ns is None and math.isfinite(last_s):
            start_ns = end_ns - round(min(last_s, 1e9) * 1e9)
        if start_ns is None or start_ns >= end_ns:
            raise SpikeError(f"cannot teach {label!r}: give a start before the end, or last_s")
        if len(self._waiting) == _MOST_WAITING:
            self.refusals.append(
                f"{self._waiting.popleft().label!r} was not taught: its time never came"
            )
        self._waiting.append(_Request(label, start_ns, end_ns))

    def drop_requests(self) -> None:
        self._waiting.clear()

    def due(self, window: int) -> list[Lesson]:
        history, self._window = self.history, window
        if history is None:
            return []
        if self._held and history.open_segment is None:
            self._held_from = min(self._held_from, history.end)
            if history.end - self._held_from >= window or history.segment_ended:
                self._cut_held()
        if self._waiting:
            self._waiting = deque(r for r in self._waiting if not self._take(history, r))
        cut, self._cut, lessons = self._cut, [], []
        for label, first, stop, new in cut:
            if clips := history.clips(first, stop, window):
                lessons.append(Lesson(label, clips, history.source[0], new))
            elif new:
                self.refusals.append(
                    f"{label!r} was not taught: no fresh data lies in its interval"
                )
        return lessons

    def _cut_held(self) -> None:
        end = self.history.end if self.history else 0
        if self._held and end > self._held_from:
            self._cut.append((self._held, self._held_from, end, self._held_new))
            self._held_new = False
        self._held_from = end

    def _take(self, history: History, request: _Request) -> bool:
        """Cut or refuse the request. False if it must wait."""
        period_ns = history.source[1]
        first = nearest_tick(request.start_ns, period_ns)
        stop = max(nearest_tick(request.end_ns, period_ns), first + 1)
        if stop > history.next_tick or history.open_segment == first:
            return False
        if (early := history.first_tick - first) > 1:
            self.refusals.append(
                f"{request.label!r} was not taught: it starts {early * period_ns / 1e9:.3g} s "
                "before the oldest spikes kept (see history_s)"
            )
        else:
            self._cut.append((request.label, history.place_of(first), history.place_of(stop), True))
        return True
