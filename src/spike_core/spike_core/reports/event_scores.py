"""Matching reported events with labelled ones."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from spike_core.network.answers import Event
from spike_core.network.decision import UNKNOWN_NAME
from spike_core.network.peaks import HOUR_S
from spike_core.recordings.recording import SECOND, Interval

KINDS = "found", "missed", "false", "repeated"


class Outcome(NamedTuple):
    kind: str
    recording: int
    name: str
    stamp_ns: int  # of the report, or the start of what was missed
    delay_s: float = 0.0


@dataclass
class EventScores:
    outcomes: list[Outcome] = field(default_factory=list)
    background_s: float = 0.0

    def add(
        self, recording: int, truths: Sequence[Interval], events: Iterable[Event], seconds: float
    ) -> None:
        """The first report of a label's name within it finds it. An alarm fits any name."""
        found: set[Interval] = set()
        for event in events:
            near = _near(truths, event.stamp_ns)
            truth = next((t for t in near if event.name in (t.label, UNKNOWN_NAME)), None)
            if truth and truth not in found:
                found.add(truth)
                delay_s = (event.stamp_ns - truth.start_ns) / SECOND
                outcome = Outcome("found", recording, truth.label, event.stamp_ns, delay_s)
            else:
                kind = "repeated" if truth else "false"
                outcome = Outcome(kind, recording, event.name, event.stamp_ns)
            self.outcomes.append(outcome)
        missed = (truth for truth in truths if truth not in found)
        self.outcomes += (Outcome("missed", recording, t.label, t.start_ns) for t in missed)
        self.background_s += seconds - sum(end - start for start, end, _ in truths) / SECOND

    def of_kind(self, kind: str, name: str | None = None) -> list[Outcome]:
        return [o for o in self.outcomes if o.kind == kind and name in (None, o.name)]

    def counts(self, name: str | None = None) -> dict[str, int]:
        return {kind: len(self.of_kind(kind, name)) for kind in KINDS}

    def summary(self) -> dict[str, Any]:
        counts, delays = self.counts(), [outcome.delay_s for outcome in self.of_kind("found")]
        hours = self.background_s / HOUR_S
        return counts | {
            "false_per_hour": counts["false"] / hours if hours > 0 else None,
            "median_delay_s": float(np.median(delays)) if delays else None,
            "mean_delay_s": float(np.mean(delays)) if delays else None,
        }


def _near(truths: Sequence[Interval], stamp_ns: int) -> list[Interval]:
    """Those within their own length, and a second, of this time. The nearest come first."""

    def gap_ns(truth: Interval) -> int:
        return max(truth.start_ns - stamp_ns, stamp_ns - truth.end_ns, 0)

    at = bisect_right(truths, (stamp_ns + 1,))
    near = truths[max(at - 2, 0) : at + 1]
    return sorted((t for t in near if gap_ns(t) <= min(SECOND, t.end_ns - t.start_ns)), key=gap_ns)
