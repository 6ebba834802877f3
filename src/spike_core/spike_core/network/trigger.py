"""From the classes' scores at each tick to one report for each event."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.network.peaks import HOUR_S, Peaks, alarms_an_hour

_CAUTION = 0.15  # a power of the share of the needed background that there is
_MOST_RISE = 0.7  # of the way to the ceiling, with no background at all
_LEAST_LEVEL, _LEAST_CEILING = 0.1, 0.5
_MOST_MISSED = 0.3  # of the held-out events, at the ceiling
_RELEASE = 0.8  # of the level
_REST, _PATIENCE = 0.15, 1.5  # lengths of an event
_LEAST_REST = 8  # ticks
FADED = 0.7  # of its highest evidence, at which an event is named anyway
_LEAD = 0.2  # lengths of an event, and more as held-out ticks have had the wrong name


class Experience(NamedTuple):
    """What held-out data has shown. Evidence is 1 less the background's score."""

    background: Peaks  # of the evidence
    events: Array  # the highest evidence in each
    lengths: Array  # of each, in ticks
    misnamed: Array  # in each, the share of the ticks at which another event's score was higher

    @classmethod
    def none(cls) -> "Experience":
        return cls(Peaks.of([], 0.0), *np.zeros((3, 0), f32))

    def check(self) -> None:
        self.background.check()
        for column in (self.events, self.lengths, self.misnamed):
            expect("a number per event", column, len(self.events))
        if (self.lengths < 1).any():
            raise SpikeError("an event has no length")

    def joined(self, other: "Experience") -> "Experience":
        columns = (np.append(own, theirs) for own, theirs in zip(self[1:], other[1:], strict=True))
        return Experience(self.background.joined(other.background), *columns)

    def level(self, per_hour: float) -> float:
        """With too little background, it rises from what that shows towards the ceiling."""
        seen = min(self.background.level(per_hour), self.ceiling)
        doubt = 1 - self.background.share_of_enough(per_hour) ** _CAUTION
        return float(max(seen + doubt * (self.ceiling - seen) * _MOST_RISE, _LEAST_LEVEL))

    @property
    def ceiling(self) -> float:
        """A higher level would miss too many events to be of use."""
        return max(float(np.quantile(self.events, _MOST_MISSED)), _LEAST_CEILING)

    def shortfall(self, per_hour: float) -> str:
        """Why the rate cannot be promised, if it cannot."""
        background = self.background
        if too_little := background.shortfall(per_hour):
            return too_little
        if background.level(per_hour) <= self.ceiling:
            return ""
        expected = np.count_nonzero(background.heights > self.ceiling) * HOUR_S / background.seconds
        return (
            f"expect {alarms_an_hour(expected)}, since fewer would miss many events: "
            "does the background hold events with no label?"
        )

    def precision(self, level: float) -> float:
        """The share of real events among the held-out peaks above this level, or a lower one."""
        peaks = np.append(self.events, self.background.heights)
        levels = np.append(peaks[peaks < level], level)[:, None]
        real, above = (self.events > levels).sum(axis=1), (peaks > levels).sum(axis=1)
        return float(((real + 1) / (above + 2)).max())


class Rule(NamedTuple):
    """Times are in ticks."""

    level: float  # evidence above it starts an event
    release: float
    rest: int  # below `release`, after which the event is over
    lead: float  # of one class's summed scores over the next one's, at which it is named
    patience: int  # after which it is named anyway
    settling: int  # after a reset, in which nothing is reported

    @classmethod
    def of(cls, experience: Experience, kinds: int, per_hour: float) -> "Rule":
        level, length = experience.level(per_hour), float(np.median(experience.lengths))
        lead = length * (_LEAD + float(experience.misnamed.mean())) if kinds > 1 else 0.0
        rest = max(round(_REST * length), _LEAST_REST)
        return cls(level, _RELEASE * level, rest, lead, round(_PATIENCE * length), rest)


class Report(NamedTuple):
    label: int
    ticks_ago: int  # since it began
    evidence: float  # the highest so far
    share: float  # of its class in the events' scores


class Trigger:
    """`label` is the class of the event that lasts, or 0."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.reset()

    @property
    def stirred(self) -> bool:
        """If not, a tick whose evidence is below the release changes nothing."""
        return self._ticks > 0

    def reset(self) -> None:
        self.label = 0
        self._sums: list[float] = []  # of each event class's scores, while an event lasts
        self._ticks = self._quiet = 0
        self._evidence = 0.0

    def step(self, scores: Sequence[float]) -> Report | None:
        """`scores` are the readout's: the background's, and then each event class's."""
        rule, evidence = self.rule, 1 - scores[0]
        if not self._sums:
            self._ticks = self._ticks + 1 if evidence > rule.release else 0
            if evidence <= rule.level:
                return None
            self._sums = [0.0] * (len(scores) - 1)
        else:
            self._ticks += 1
        self._quiet = 0 if evidence > rule.release else self._quiet + 1
        report = None if self.label else self._named(scores[1:], evidence)
        if self._quiet >= rule.rest:
            self.reset()
        return report

    def _named(self, scores: Sequence[float], evidence: float) -> Report | None:
        self._evidence = max(self._evidence, evidence)
        sums = [total + max(score, 0) for total, score in zip(self._sums, scores, strict=True)]
        self._sums = sums
        best, second, *_ = sorted([*sums, 0.0], reverse=True)
        ending = (
            evidence < FADED * self._evidence or self._quiet or self._ticks > self.rule.patience
        )
        if best - second < self.rule.lead and not ending:
            return None
        self.label = 1 + sums.index(best)
        return Report(self.label, self._ticks - 1, self._evidence, best / max(sum(sums), 1e-9))
