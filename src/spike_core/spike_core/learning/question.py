"""What a training set asks: its classes, and its samples on the tick grid with their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from spike_core.base.errors import SpikeError
from spike_core.base.names import folded
from spike_core.learning.learner import Progress, Track
from spike_core.learning.names import check_training_names
from spike_core.network.answers import BACKGROUND_NAME, NORMAL_NAME
from spike_core.recordings.recording import Recording
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import Ticks, joined


@dataclass(frozen=True)
class Question:
    recordings: Sequence[Recording]
    classes: tuple[str, ...]
    events: bool = False  # the first class is all the time that has no label
    also_normal: tuple[str, ...] = ()

    @classmethod
    def of(cls, recordings: Sequence[Recording], events: bool, normal: bool) -> "Question":
        if events and normal:
            raise SpikeError("choose --events or --normal: a classifier answers one question")
        if events and any(recording.segments for recording in recordings):
            raise SpikeError("--events needs streams, and this data is cut into segments")
        if normal:
            whole = [recording.labelled(NORMAL_NAME) for recording in recordings]
            return cls(whole, (NORMAL_NAME,), also_normal=_names(recordings))
        if events:
            recordings = [without_background(recording) for recording in recordings]
        names = _names(recordings)
        if not names:
            raise SpikeError(
                "the data has no labelled events" if events else "the data has no labels"
            )
        if len(names) == 1 and not events:
            raise SpikeError(
                f"the data has only the class {names[0]!r}, so there is nothing to tell it from: "
                "give --events if its intervals hold events, "
                "or --normal for an alarm on anything else"
            )
        check_training_names(names)
        return cls(recordings, (BACKGROUND_NAME,) * events + names, events)

    def tracks(self, channels: Sequence[str], tick_rate: float, progress: Progress) -> list[Track]:
        segments = any(recording.segments for recording in self.recordings)
        tracks: list[Track] = []
        for done, recording in enumerate(self.recordings):
            runs = joined(lay_on_grid(recording, channels, tick_rate))
            own = (track for run in runs for track in self._tracks(run, recording, segments))
            tracks += (track._replace(recording=done) for track in own)
            progress("Sampling", done + 1, len(self.recordings))
        seen = {self.classes[label] for track in tracks for _, _, label in track.spans}
        if missing := [name for name in self.classes[self.events :] if name not in seen]:
            raise SpikeError(f"no sample lies inside an interval labelled {missing[0]!r}")
        return tracks

    def _tracks(self, run: Ticks, recording: Recording, segments: bool) -> Iterator[Track]:
        label = self.classes.index
        if segments:
            for first, stop, name in run.spans(recording.labelled_segments()):
                whole = [(0, stop - first, label(name))]
                yield Track(run.samples[first:stop], whole, True, first=run.first + first)
        elif (spans := run.spans(recording.intervals)) or self.events:
            numbered = [(a, b, label(name)) for a, b, name in spans]
            yield Track(run.samples, numbered, False, first=run.first)


def without_background(recording: Recording) -> Recording:
    events = (i for i in recording.intervals if folded(i.label) != BACKGROUND_NAME)
    return replace(recording, intervals=tuple(events))


def _names(recordings: Sequence[Recording]) -> tuple[str, ...]:
    return tuple(sorted({i.label for recording in recordings for i in recording.intervals}))
