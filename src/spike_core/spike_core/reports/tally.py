"""A running accuracy, from labels and true labels that arrive in either order."""

from collections import deque

from spike_core.network.decision import Label
from spike_core.recordings.recording import Interval

_KEPT = 100_000


class Tally:
    def __init__(self) -> None:
        self._labels: deque[tuple[int, str, bool]] = deque(maxlen=_KEPT)
        self._truths: deque[Interval] = deque(maxlen=_KEPT)
        self.right = self.count = self._segments = self._told = 0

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
        self._match()

    def summary(self, final: bool = False) -> str:
        """At the end, a segment that never got its label counts as a mistake."""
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
