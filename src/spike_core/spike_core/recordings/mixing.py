"""Telling when two publishers take turns to send the same fields on one topic.

One change of publisher is no fault: a bag may follow a sensor, or loop. Changes that keep coming
are. Counts and stamps decide, never the wall clock, so that a bag gives the same verdicts as the
live topic did.
"""

import math
from collections.abc import Hashable, Sequence

from spike_core.recordings.recording import NO_STAMP, SECOND

FRAMES = "frame_id keeps changing"
CLOCKS = "the stamps keep going back"
NUMBERS = "their messages alternate"
CROWDED = "the rate is that of several sensors"

_SOON = 200  # messages between two changes, at most, for the second to be a fault
_JUMP_NS = SECOND // 4  # a shorter step back may be one driver's disorder
_RECENT = 32  # messages
_MOST_OUT_OF_ORDER = 10  # of the recent ones
_CALM_NS = 2 * SECOND
_MOST_LAYOUTS = 256


class Turns:
    """Watches the messages that carry one set of fields. `cause` is empty while all is well."""

    def __init__(self) -> None:
        self.cause = ""
        self._count = 0
        self._frame: Hashable = None
        self._stamp_ns = NO_STAMP
        self._number = -1
        self._landing_ns = NO_STAMP  # where the last jump back ended
        self._changed_at = -math.inf  # the count at the last change of publisher
        self._out_of_order: list[int] = []  # the counts at recent small steps back
        self._blamed_at = 0
        self._calm_from_ns = NO_STAMP

    def see(self, frame: Hashable, stamp_ns: int) -> str:
        """Judge by a message's header, which is all that a bag or Humble has."""
        self._count += 1
        if frame != self._frame:
            if self._frame is not None:
                self._change(FRAMES)
            self._frame = frame
        elif stamp_ns < self._stamp_ns:
            self._step_back(stamp_ns)
        self._stamp_ns = stamp_ns
        return self.cause and self._cause_left(stamp_ns)

    def see_number(self, number: int, sent_ns: int) -> str:
        """Judge by the middleware's sequence number, which only rises for any one publisher."""
        self._count += 1
        if number <= self._number:
            self._change(NUMBERS)
        self._number = number
        return self.cause and self._cause_left(sent_ns)

    def _step_back(self, stamp_ns: int) -> None:
        if self._stamp_ns - stamp_ns <= _JUMP_NS:
            recent = [at for at in self._out_of_order if self._count - at < _RECENT]
            self._out_of_order = [*recent, self._count]
            if len(self._out_of_order) > _MOST_OUT_OF_ORDER:
                self._blame(CLOCKS)
            return
        # A loop lands where it did before. A second clock has moved on meanwhile.
        if stamp_ns > self._landing_ns or stamp_ns == NO_STAMP:
            self._change(CLOCKS)
        self._landing_ns = stamp_ns

    def _change(self, cause: str) -> None:
        if self._count - self._changed_at <= _SOON:
            self._blame(cause)
        self._changed_at = self._count

    def _blame(self, cause: str) -> None:
        self.cause = cause
        self._blamed_at = self._count

    def _cause_left(self, time_ns: int) -> str:
        calm = self._count - self._blamed_at
        if calm <= _RECENT:  # by then the time is that of the publisher that remains
            self._calm_from_ns = time_ns
        passed_ns = abs(time_ns - self._calm_from_ns)
        stuck = calm > _SOON and not passed_ns  # or there are no stamps
        if passed_ns >= _CALM_NS or stuck:
            self.cause = ""
        return self.cause


class TurnsByField:
    """For a topic that is rightly shared, as an arm and a gripper share /joint_states."""

    def __init__(self) -> None:
        self._turns: dict[frozenset[Hashable], Turns] = {}

    @property
    def cause(self) -> str:
        for turns in self._turns.values():
            if turns.cause:
                return turns.cause
        return ""

    def of(self, fields: frozenset[Hashable]) -> Turns:
        """Messages are watched together if they have a field in common."""
        if turns := self._turns.get(fields):
            return turns
        sharing = (turns for known, turns in self._turns.items() if known & fields)
        turns = next(sharing, Turns())
        if fields and len(self._turns) < _MOST_LAYOUTS:
            self._turns[fields] = turns
        return turns


def present(names: Sequence[str], values: Sequence[float]) -> frozenset[Hashable]:
    return frozenset(name for name, value in zip(names, values, strict=True) if value == value)


def crowded(interval_ns: float, usual_ns: float, publishers: int) -> bool:
    """Whether stamps come as densely as they would if several of the publishers were sending."""
    return 1.4 < usual_ns / interval_ns < publishers + 0.5
