"""Cross-validation of a training set by recording, and the answers that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from spike_core.base.settings import EncoderSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.encoder_training import random_frontend
from spike_core.learning.learner import Progress, quiet
from spike_core.learning.mountings import remounted
from spike_core.learning.question import Question
from spike_core.learning.window import fitted_window
from spike_core.recordings.recording import SECOND, Recording, period_ns
from spike_core.sampling.grid import sensor_rate
from spike_core.study.encoded import Encoded
from spike_core.study.estimate import Estimate
from spike_core.study.suspects import suspects
from spike_core.study.variants import (
    ChannelWorth,
    Effect,
    channel_sets,
    channel_worths,
    effect,
    learning_curve,
    other_windows,
)

_BANKED_NEURONS = 320  # shared between the channels


class Mislabelled(NamedTuple):
    recording: str
    start_s: float  # from the recording's start
    end_s: float
    label: str
    likely: str
    lead: float

    def __str__(self) -> str:
        place = f"{self.recording} from {self.start_s:.1f} to {self.end_s:.1f} s"
        return f"{place} is labelled {self.label}, and looks like {self.likely}"


class Study:
    """With `shared`, the classifier is one more for that encoder."""

    def __init__(
        self,
        recordings: Sequence[Recording],
        values: Mapping[str, Any],
        progress: Progress = quiet,
        shared: Frontend | None = None,
    ) -> None:
        settings = shared.settings if shared else EncoderSettings().updated(values)
        self.settings = replace(settings, tick_rate=settings.tick_rate or sensor_rate(recordings))
        self._recordings, self._progress = recordings, progress
        self._channels = shared.channels if shared else recordings[0].channels
        question = Question.of(recordings, events=False, normal=False)
        tracks = question.tracks(self._channels, self.settings.tick_rate, progress)
        self.classes, self.segments = question.classes, tracks[0].segment
        self.window = shared.window if shared else fitted_window(self.settings, tracks)
        self._tracks = remounted(tracks, self._channels, self.settings, self.window)
        frontend = shared or random_frontend(
            self.settings, self._channels, self._tracks, self.window
        )
        self._encoded = Encoded.of(frontend, self._tracks, progress)
        self._scores = self._encoded.scores()
        self._right = self._scores.argmax(axis=1) == self._encoded.labels

    @property
    def method(self) -> str:
        """A class that has only one recording is held out in quarters."""
        whole = len(np.unique(self._encoded.groups)) == len(np.unique(self._encoded.recordings))
        return "cross-validated by recording" if whole else "cross-validated, split by time"

    def estimate(self) -> Estimate:
        labels, groups = self._encoded.labels, self._encoded.groups
        return Estimate.of(self.classes, labels, self._right, groups, self._recordings)

    def by_recording(self) -> list[tuple[str, float]]:
        numbers = self._encoded.recordings
        return [
            (self._recordings[number].name, float(self._right[numbers == number].mean()))
            for number in np.unique(numbers)
        ]

    def mislabelled(self) -> list[Mislabelled]:
        spans = [(track, span) for track in self._tracks for span in track.spans]
        period = period_ns(self.settings.tick_rate)
        found: dict[tuple[int, float], Mislabelled] = {}
        for span, label, likely, lead in suspects(self._encoded, self._scores):
            track, (first, stop, _) = spans[span]
            recording = self._recordings[track.recording]
            start_s, end_s = (
                max((track.first + tick) * period - recording.extent.start_ns, 0) / SECOND
                for tick in (first, stop)
            )
            names = self.classes[label], self.classes[likely]
            suspect = Mislabelled(recording.name, start_s, end_s, *names, lead)
            found.setdefault((track.recording, start_s), suspect)  # a turned span has copies
        return list(found.values())

    def learning_curve(self) -> dict[float, float]:
        return learning_curve(self._encoded, self._right)

    def channels(self) -> dict[str, ChannelWorth]:
        sets, banks, worths = channel_sets(self._channels), {}, {}
        for name, places in sets.items():
            tracks = [track._replace(samples=track.samples[:, places]) for track in self._tracks]
            channels, neurons = [self._channels[n] for n in places], _BANKED_NEURONS // len(sets)
            frontend = random_frontend(self.settings, channels, tracks, self.window, neurons)
            banks[name] = Encoded.of(frontend, tracks, quiet)
        for name, worth in channel_worths(banks) if banks else ():
            worths[name] = worth
            self._progress("Trying channels", len(worths), len(banks))
        return worths

    def windows(self) -> dict[float, Effect]:
        """The effect of each other window, by its seconds. Segments have no choice."""
        windows, effects = [] if self.segments else other_windows(self.window), {}
        for window in windows:
            frontend = random_frontend(self.settings, self._channels, self._tracks, window)
            variant = Encoded.of(frontend, self._tracks, quiet)
            effects[window / self.settings.tick_rate] = effect(variant, self._encoded, self._right)
            self._progress("Trying windows", len(effects), len(windows))
        return effects
