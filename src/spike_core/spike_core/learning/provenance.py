"""What a model was trained on, so that a score on the same data can be told from a true one."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spike_core.base.arrays import Array, expect
from spike_core.recordings.channels import match_channels
from spike_core.recordings.recording import SECOND, Recording

_MOST_NAMES = 500


@dataclass(frozen=True)
class Provenance:
    names: tuple[str, ...] = ()  # of the first recordings
    fingerprints: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # of all of them
    labels: tuple[str, ...] = ()  # as the data had them
    seconds: Array = field(default_factory=lambda: np.zeros(0))  # of each label

    def __post_init__(self) -> None:
        expect("fingerprints", self.fingerprints, len(self.fingerprints), dtype=np.int64)
        expect("labelled seconds", self.seconds, len(self.labels), dtype=np.float64)

    def including(self, recordings: Sequence[Recording], channels: Sequence[str]) -> "Provenance":
        seconds = dict(zip(self.labels, self.seconds.tolist(), strict=True))
        for start, end, label in (i for recording in recordings for i in recording.intervals):
            seconds[label] = seconds.get(label, 0.0) + (end - start) / SECOND
        own = np.array([_fingerprint(recording, channels) for recording in recordings], np.int64)
        return Provenance(
            names=(*self.names, *(recording.name for recording in recordings))[:_MOST_NAMES],
            fingerprints=np.concatenate([self.fingerprints, own]),
            labels=tuple(sorted(seconds)),
            seconds=np.array([seconds[label] for label in sorted(seconds)], np.float64),
        )

    def seen(self, recordings: Sequence[Recording], channels: Sequence[str]) -> list[str]:
        """The names of those that it holds, under whatever name."""
        known = set(self.fingerprints.tolist())
        return [r.name for r in recordings if known and _fingerprint(r, channels) in known]


def _fingerprint(recording: Recording, channels: Sequence[str]) -> int:
    """A hash of the samples alone, which is the same from a table and from a bag of it."""
    columns = [column for series in recording.series for column in series.samples.T]
    digest = hashlib.sha256()
    for place in match_channels(channels, recording.channels):
        own = columns[place][np.isfinite(columns[place])]
        digest.update(np.clip(own, -1e38, 1e38).astype("<f4").tobytes())
    return int.from_bytes(digest.digest()[:8], "big", signed=True)
