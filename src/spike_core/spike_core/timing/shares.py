"""Publishers that share a topic and send different channels, as an arm and a gripper do.

Each stamps by its own pace and delay, so only one of them can set the time: the one that sends
most. The values of the others hold from when they come.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from spike_core.timing.units import LONGEST_GAP_NS, SECOND

_MEMORY = 64  # messages
_MOST_SHARES = 256
_SILENT_NS = SECOND


@dataclass
class Share:
    channels: frozenset[int]
    time_ns: int
    step_ns: int = 0
    recent: float = 0.0  # messages
    alone_ns: int = 0  # how far it has come since the lead last sent
    lead_count: int = 0  # at its last message


class Shares:
    """`lead` is None until a message lacks a channel, and after one that has them all."""

    def __init__(self) -> None:
        self.lead: Share | None = None
        self.changes = 0  # of the lead
        self._shares: dict[frozenset[int], Share] = {}
        self._lead_count = 0

    def follower(self, time_ns: int, values: Sequence[float]) -> Share | None:
        """The share that sent these values, unless it is the one that sets the time."""
        channels = frozenset(index for index, value in enumerate(values) if value == value)
        if len(channels) == len(values) or len(self._shares) >= _MOST_SHARES:
            self.lead = None
            self._shares.clear()
            return None
        if not channels:
            return None
        if self.lead is None:
            self.lead = self._shares[channels] = Share(channels, time_ns)
        lead = self.lead
        if channels & lead.channels:
            self._lead_count += 1
            self._count(lead, time_ns)
            return None
        share = self._shares.setdefault(channels, Share(channels, time_ns))
        self._count(share, time_ns)
        alone = share.lead_count == self._lead_count
        share.alone_ns = share.alone_ns + share.step_ns if alone else 0
        share.lead_count = self._lead_count
        if share.recent <= 1.5 * lead.recent + 1 and share.alone_ns <= _SILENT_NS:
            return share
        self.lead = share
        self._lead_count += 1
        self.changes += 1
        return None

    def _count(self, share: Share, time_ns: int) -> None:
        if 0 < time_ns - share.time_ns <= LONGEST_GAP_NS:
            share.step_ns = time_ns - share.time_ns
        share.time_ns = time_ns
        share.recent += 1
        if share.recent > _MEMORY:
            for each in self._shares.values():
                each.recent /= 2
