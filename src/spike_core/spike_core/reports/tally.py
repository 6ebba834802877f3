"""A running accuracy, from labels and true labels that arrive in either order."""

from collections import deque

from spike_core.network.answers import BACKGROUND_NAME, Event
from spike_core.network.decision import UNKNOWN_NAME, Label
from spike_core.recordings.recording import Interval
from spike_core.reports.event_scores import EventScores

_KEPT, _KEPT_EVENTS = 100_000, 1000


class Tally:
    def __init__(self) -> None:
        self._labels: deque[tuple[int, str, bool]] = deque(maxlen=_KEPT)
        self._truths: deque[Interval] = deque(maxlen=_KEPT)
        self.right = self.count = self._segments = self._told = 0
        self._events: deque[Event] = deque(maxlen=_KEPT_EVENTS)
        self._labelled_events: deque[Interval] = deque(maxlen=_KEPT_EVENTS)

    @property
    def complete(self) -> bool:
        """Whether every true segment has had its label."""
        return self._segments >= self._told

    def add_label(self, label: Label) -> None:
        if (label.stamp_ns and label.best) or label.final:
            self._labels.append((label.stamp_ns, label.name, label.final))
            self._match()

    def add_truth(self, truth: Interval) -> None:
        self._truths.append(truth)
        self._told += 1
        if truth.label != BACKGROUND_NAME:
            self._labelled_events.append(truth)
        self._match()

    def add_event(self, event: Event) -> None:
        if event.name != UNKNOWN_NAME:
            self._events.append(event)

    def summary(self, final: bool = False) -> str:
        """At the end, a segment that never got its label counts as a mistake."""
        if self._events and self._told:
            scores = EventScores()
            scores.add(0, list(self._labelled_events), self._events, 0.0)
            return "events: " + ", ".join(f"{n} {kind}" for kind, n in scores.counts().items())
        count = max(self.count, self._told) if final and self._segments else self.count
        unit = "segments" if self._segments else "ticks"
        return (
            f"accuracy: {self.right / count:.1%} ({self.right} of {count} {unit})" if count else ""
        )

    def _match(self) -> None:
        while self._labels and self._truths:
            (stamp_ns, name, final), truth = self._labels[0], self._truths[0]
            if stamp_ns >= truth.end_ns:
                self._truths.popleft()
                continue
            self._labels.popleft()
            # Until a segment's mark arrives, its first ticks pass as a stream.
            if stamp_ns >= truth.start_ns and (final or not self._segments):
                if final and not self._segments:
                    self.right = self.count = 0
                self.right += name == truth.label
                self.count += 1
                self._segments += final
