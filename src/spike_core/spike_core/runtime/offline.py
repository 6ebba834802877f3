"""Recordings through the same encoder and classifier as the nodes use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

from spike_core.base import limits
from spike_core.base.node_settings import InputSettings
from spike_core.base.settings import EncoderSettings, HardwareSettings, LabelSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.model import Model
from spike_core.network.answers import Event
from spike_core.network.decision import Label
from spike_core.recordings.recording import Recording
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier, Labeller
from spike_core.runtime.cold_start import ColdStart
from spike_core.runtime.encoding import Encoding
from spike_core.sampling.grid import lay_on_grid, sensor_rate


def cold_frontend(recordings: Sequence[Recording], values: Mapping[str, Any]) -> Frontend:
    """The encoder that a node with no model would build on hearing these recordings."""
    first, settings = recordings[0], EncoderSettings().updated(values)
    rate = settings.tick_rate or sensor_rate(recordings)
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
    model: Model,
    recordings: Sequence[Recording],
    settings: LabelSettings | None = None,
    classifier: Labeller | None = None,
) -> Iterator[tuple[str, Label]]:
    """Each label, with its recording's name. Wrong channels are refused before the first."""
    classifier, blocks = (
        classifier or Classifier(model, settings or LabelSettings()),
        _blocks(model, recordings),
    )
    return ((name, label) for name, block in blocks for label in classifier.process(block))


def watch(
    model: Model, recordings: Sequence[Recording], classifier: Labeller
) -> Iterator[tuple[str, list[Label], list[Event]]]:
    """`classify` for a model of events or alarms, block by block."""

    def answers(name: str, block: Block) -> tuple[str, list[Label], list[Event]]:
        labels, events = classifier.process(block), list(classifier.events)
        classifier.events.clear()
        return name, labels, events

    return starmap(answers, _blocks(model, [replace(r, segments=()) for r in recordings]))


def _blocks(model: Model, recordings: Sequence[Recording]) -> Iterator[tuple[str, Block]]:
    for recording in recordings:
        next(lay_on_grid(recording, model.frontend.channels, model.frontend.tick_rate))
    encoding = Encoding(model.frontend)
    return ((r.name, block) for r in recordings for block in encode(encoding, r))
