"""One sensor's clock: messages in, the same messages out with the times they were taken.

A message passes three steps. `Shares` sets aside those of a topic's lesser publishers.
`StampCheck` chooses between the stamp and the arrival time. `Spacing` evens out bursts. Each looks
only at earlier messages, so a recording gets the same times as the live topic did.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from spike_core.timing.shares import Shares
from spike_core.timing.spacing import Spacing
from spike_core.timing.stamps import LONGEST_STEP_NS, MISSING, SHORTEST_STEP_NS, StampCheck
from spike_core.timing.units import NO_STAMP


@dataclass(slots=True)
class Message:
    stamp_ns: int
    arrival_ns: int
    values: Sequence[float]
    mixed: bool = False  # several sensors take turns, so equal stamps are no burst
    # The clock fills in the rest.
    time_ns: int = NO_STAMP  # none for a follower
    fault: str = ""  # why the time is not from the stamp, if it is not
    follows: bool = False  # another publisher sets the time
    step_ns: int = 0  # between a follower's messages
    new_lead: bool = False  # from here on, another publisher sets the time


class SensorClock:
    """`period_ns` is the step that a model expects, if there is one."""

    def __init__(self, period_ns: int = 0) -> None:
        self._period_ns = period_ns
        self._shares = Shares()
        self._check = StampCheck(period_ns)
        self._spacing = Spacing(self._period_ns)
        self._unchecked: list[Message] = []
        self._untimed: deque[Message] = deque()
        self._calm = False
        self._stamp_ns = 0
        self._arrival_ns = 0
        self._step_ns = 0
        self._values: Sequence[float] = ()

    @property
    def holding(self) -> bool:
        return bool(self._unchecked or self._untimed)

    @property
    def evened(self) -> int:
        """How many samples have had their times spaced evenly."""
        return self._spacing.evened

    def takes_as_is(self, stamp_ns: int, arrival_ns: int, values: Sequence[float]) -> bool:
        """The quick way for an ordinary message, whose time is its stamp. If false, `push` it."""
        step_ns, total = stamp_ns - self._stamp_ns, sum(values)
        if (
            self._calm
            and SHORTEST_STEP_NS <= step_ns < LONGEST_STEP_NS
            and 3 * step_ns >= self._step_ns
            and total == total
        ):
            self._stamp_ns = stamp_ns
            self._arrival_ns = arrival_ns
            self._step_ns = step_ns
            self._values = values
            return True
        return False

    def push(self, message: Message, skew_ns: int = 0) -> list[Message]:
        """The messages that are now timed. An arrival time plus `skew_ns` stands for a stamp."""
        if self._calm:
            self._check.resume(self._stamp_ns, self._arrival_ns)
            self._spacing.resume(self._stamp_ns, self._step_ns)
        stamped = message.stamp_ns != NO_STAMP
        timed = self._find_lead(
            message, message.stamp_ns if stamped else message.arrival_ns, skew_ns
        )
        self._unchecked.append(message)
        if stamped and not message.follows:
            self._check.see(message.stamp_ns, message.arrival_ns)
        if not self._check.undecided or not (stamped or message.follows):
            timed += self._space(skew_ns)
        self._calm = stamped and not self._shares.lead and self._check.calm and self._spacing.calm
        self._stamp_ns = message.stamp_ns
        self._arrival_ns = message.arrival_ns
        self._step_ns = self._spacing.step_ns
        return timed

    def flush(self, skew_ns: int = 0) -> list[Message]:
        """Time all that still wait, since no more messages are coming for now."""
        if self._unchecked:
            self._check.decide()
        return self._space(skew_ns) + self._timed(self._spacing.flush())

    def _find_lead(self, message: Message, time_ns: int, skew_ns: int) -> list[Message]:
        changes = self._shares.changes
        if share := self._shares.follower(time_ns, message.values):
            message.follows = True
            message.step_ns = share.step_ns
        if self._shares.changes == changes:
            return []
        message.new_lead = True
        timed = self.flush(skew_ns)
        self._check = StampCheck(self._period_ns)
        self._spacing = Spacing(self._period_ns)
        return timed

    def _space(self, skew_ns: int) -> list[Message]:
        times: list[int] = []
        for message in self._unchecked:
            self._untimed.append(message)
            if message.follows:
                continue
            message.fault = MISSING if message.stamp_ns == NO_STAMP else self._check.fault
            if message.fault:
                times += self._spacing.push(message.arrival_ns + skew_ns, echo=False)
            else:
                echo = message.mixed or message.values == self._values
                times += self._spacing.push(message.stamp_ns, echo)
            self._values = message.values
        self._unchecked.clear()
        return self._timed(times)

    def _timed(self, times: list[int]) -> list[Message]:
        timed, left = [], deque(times)
        while self._untimed and (left or self._untimed[0].follows):
            message = self._untimed.popleft()
            if not message.follows:
                message.time_ns = left.popleft()
            timed.append(message)
        return timed
