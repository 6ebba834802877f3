"""Recordings through the same encoder, classifier and teacher as the nodes use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import InputSettings, TeachingSettings
from spike_core.base.settings import EncoderSettings, HardwareSettings, LabelSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Progress, quiet
from spike_core.learning.model import Model
from spike_core.network.decision import Label
from spike_core.recordings.messages import probed
from spike_core.recordings.recording import DEFAULT_RATE, Recording
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier
from spike_core.runtime.cold_start import ColdStart
from spike_core.runtime.encoding import Encoding
from spike_core.runtime.lessons import Lessons
from spike_core.runtime.teacher import Teacher
from spike_core.sampling.grid import lay_on_grid, rate_of


def cold_frontend(recordings: Sequence[Recording], values: Mapping[str, Any]) -> Frontend:
    """The encoder that a node with no model would build on hearing these recordings."""
    first, settings = recordings[0], EncoderSettings().updated(values)
    rate = (
        settings.tick_rate or max(rate_of(probed(s.times_ns)) for s in first.series) or DEFAULT_RATE
    )
    limits.require("samples per second", rate, limits.TICK_RATE)
    seconds, hardware = (
        InputSettings().updated(values).calibration_s,
        HardwareSettings().updated(values),
    )
    start = ColdStart(replace(settings, tick_rate=rate), hardware, first.channels, seconds)
    for ticks in (
        t for recording in recordings for t in lay_on_grid(recording, first.channels, rate)
    ):
        start.add(ticks)
        if start.ready:
            break
    return start.frontend()


def encode(encoding: Encoding, recording: Recording) -> Iterator[Block]:
    frontend, marks = encoding.device.frontend, list(recording.segments)[::-1]
    encoding.forget_marks()
    for whole in lay_on_grid(recording, frontend.channels, frontend.tick_rate):
        for first in range(whole.first, whole.stop, limits.TICKS_PER_BLOCK):
            ticks = whole.between(first, first + limits.TICKS_PER_BLOCK)
            while marks and marks[-1].start_ns <= ticks.stop * ticks.period_ns:
                encoding.mark(*marks.pop()[:2])
            yield from encoding.feed(ticks)
    yield from encoding.close()


def classify(
    model: Model, recordings: Sequence[Recording], settings: LabelSettings | None = None
) -> Iterator[tuple[str, Label]]:
    """Each label, with its recording's name. Wrong channels are refused before the first."""
    for recording in recordings:
        next(lay_on_grid(recording, model.frontend.channels, model.frontend.tick_rate))
    encoding, classifier = Encoding(model.frontend), Classifier(model, settings or LabelSettings())
    blocks = ((r.name, block) for r in recordings for block in encode(encoding, r))
    return ((name, label) for name, block in blocks for label in classifier.process(block))


def adapt(
    model: Model,
    recordings: Sequence[Recording],
    progress: Progress = quiet,
    frontend: Frontend | None = None,
) -> Model:
    """Teach the labelled intervals in their order, through `frontend` if not the model's own."""
    if not any(recording.intervals for recording in recordings):
        raise SpikeError("the data has no labels")
    teacher, encoding = Teacher(model), Encoding(frontend or model.frontend)
    for done, recording in enumerate(recordings):
        parts = recording.lessons()[::-1]
        longest_s = max((end - start for start, end, _ in parts), default=0) / 1e9
        lessons = Lessons(TeachingSettings.history_s + longest_s)
        for block in encode(encoding, recording):
            lessons.record(block)
            assert lessons.history is not None
            start_ns = lessons.history.first_tick * block.period_ns
            end_ns = lessons.history.next_tick * block.period_ns
            while parts and parts[-1].end_ns <= end_ns + block.period_ns:
                part = parts.pop()
                if part.end_ns > start_ns:
                    lessons.request(part.label, max(part.start_ns, start_ns), part.end_ns, 0)
            teach_due(lessons, teacher, encoding)
        if lessons.history is not None:  # an interval may run past the last sample
            for part in reversed(parts):
                if part.start_ns < end_ns:
                    lessons.request(part.label, part.start_ns, None, 0)
            teach_due(lessons, teacher, encoding)
        progress("Teaching", done + 1, len(recordings))
    return teacher.model


def teach_due(lessons: Lessons, teacher: Teacher, encoding: Encoding) -> None:
    for lesson in lessons.due(encoding.device.frontend.window):
        for feedback in teacher.teach(lesson, encoding.device.frontend):
            encoding.apply(feedback)
        teacher.follow(encoding.device.frontend)
