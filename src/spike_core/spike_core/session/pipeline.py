"""The Python API: samples in, labels out, lessons at any time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import TeachingSettings
from spike_core.base.schema import refuse_unknown
from spike_core.base.settings import (
    EncoderSettings,
    HardwareSettings,
    LabelSettings,
    NetworkSettings,
)
from spike_core.encoders.frontend import calibrate, stream_window
from spike_core.formats.model_file import load_model, save_model
from spike_core.learning.model import Model
from spike_core.network.answers import Event
from spike_core.network.decision import Label
from spike_core.recordings.channels import numbered
from spike_core.runtime.block import Block
from spike_core.sampling.ticks import Ticks
from spike_core.session.local import Local
from spike_core.session.outputs import Answer, Verdict
from spike_core.session.session import SessionSettings


class Pipeline:
    """Takes one sample per tick, with the channels in the order of `channels`."""

    def __init__(
        self, model: Model, history_s: float = TeachingSettings.history_s, **labels: Any
    ) -> None:
        """`labels` may set any of `LabelSettings`, such as `false_alarms_per_hour`."""
        refuse_unknown(labels, LabelSettings)
        settings = SessionSettings(TeachingSettings(history_s=history_s), LabelSettings(**labels))
        self._local, self._settings = Local(model, settings), settings
        self._session, self._encoding = self._local.session, self._local.encoding
        self._held = ""
        self._period_ns, self._tick, self._restart = model.frontend.period_ns, 0, True
        self.channels, self._width = model.frontend.channels, len(model.frontend.channels)
        self._sample, self._encoder_learns = np.empty((1, self._width)), model.frontend.learns

    @classmethod
    def load(cls, path: str | Path, **options: Any) -> "Pipeline":
        return cls(load_model(path), **options)

    @classmethod
    def untrained(
        cls, samples: ArrayLike, tick_rate: float, channels: Sequence[str] = (), **settings: Any
    ) -> "Pipeline":
        """Start from no model, calibrated on a few seconds of samples[tick, channel]."""
        refuse_unknown(settings, EncoderSettings, HardwareSettings, NetworkSettings, LabelSettings)
        block = _checked(samples, len(channels))
        encoder = EncoderSettings(tick_rate=tick_rate).updated(settings)
        hardware, names = HardwareSettings().updated(settings), channels or numbered(block.shape[1])
        frontend = calibrate(encoder, hardware, names, [block], stream_window(encoder), blind=True)
        labels = asdict(LabelSettings().updated(settings))
        return cls(Model.blank(frontend, NetworkSettings().updated(settings)), **labels)

    @property
    def model(self) -> Model:
        return self._local.model

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes

    def step(self, sample: Sequence[float] | Array) -> Label:
        """The label after one more sample of a stream."""
        if self._restart or self._encoder_learns or len(sample) != self._width:
            return self.feed(np.array([sample]))[0]
        self._sample[0] = sample
        (label,) = self._take(self._encoding.go_on(self._tick, self._sample))
        self._tick += 1
        return label

    def feed(self, samples: ArrayLike) -> list[Label]:
        """A label for each of samples[tick, channel], which go on with the stream."""
        return self._run(_checked(samples, len(self.channels)))

    def events(self) -> list[Event]:
        """The events, or the starts of alarms, since the last call."""
        events = list(self._session.events)
        self._session.events.clear()
        return events

    def classify(self, segment: ArrayLike) -> Label:
        """The one label of segment[tick, channel], from rest."""
        samples, period = _checked(segment, len(self.channels)), self._period_ns
        self.reset()
        self._encoding.mark(self._tick * period, (self._tick + len(samples)) * period)
        return self._run(samples)[-1]

    def configure(self, **labels: Any) -> None:
        """Change any of the settings that `labels` took."""
        refuse_unknown(labels, LabelSettings)
        self._settings = replace(self._settings, labels=self._settings.labels.updated(labels))
        self._session.configure(self._settings)

    def reset(self) -> None:
        """Start the stream afresh, and keep what was learned."""
        self._restart = True
        self._encoding.forget_marks()

    def teach(self, label: str, segment: ArrayLike | None = None, *, last_s: float = 0.0) -> Answer:
        """Teach a segment, or else the last seconds that were fed."""
        self._session.check(label)
        if segment is not None:
            self.classify(segment)
            last_s = np.shape(segment)[0] * self._period_ns / 1e9
        self._session.teach(label, None, None, last_s)
        return self._learned()[-1]

    def hold(self, label: str) -> Answer | None:
        """Teach all that is fed from now on as `label`. Gives the answer for the label before."""
        if label:
            self._session.check(label, held=True)
        self._held = label
        self._session.hold(label, math.inf)
        return next(iter(self._local.answers()), None)

    def forget(self, label: str) -> None:
        self._command(lambda: self._session.commands.forget(label))

    def rename(self, old: str, new: str) -> None:
        """If there is a class `new`, the two are merged."""
        self._command(lambda: self._session.commands.rename(old, new))

    def undo(self) -> str:
        """Take back the last lesson, forgetting or renaming, and say which it was."""
        return self._command(self._session.commands.undo).removeprefix("undid ")

    def save(self, path: str | Path) -> None:
        save_model(self.model, path)

    def to_torch(self) -> Any:
        """The network as a `torch.nn.Module` from spikes[batch, tick, neuron] to logits."""
        from spike_core.baselines.snn import to_torch

        return to_torch(self.model)

    def _run(self, samples: Array) -> list[Label]:
        ticks = Ticks(self._tick, self._period_ns, samples, self._restart)
        self._tick, self._restart = ticks.stop, False
        return [label for block in self._encoding.feed(ticks) for label in self._take(block)]

    def _take(self, block: Block) -> list[Label]:
        labels = self._session.take(block)
        if self._held:
            self._learned()
        return labels

    def _learned(self) -> list[Answer]:
        answers = self._local.answers()
        for answer in answers:
            if answer.verdict == Verdict.REFUSED:
                raise SpikeError(answer.message)
        return answers

    def _command(self, command: Callable[[], int]) -> str:
        """A held label goes on afterwards, as a new lesson."""
        held = self._held
        self.hold("")
        try:
            return self._local.command(command())
        finally:
            self.hold(held)


def _checked(samples: ArrayLike, channels: int) -> Array:
    block = np.array(samples, np.float64, order="C")
    if block.ndim != 2 or not block.size or channels not in (0, block.shape[1]):
        raise SpikeError(
            f"samples must be [tick, {channels or 'channel'}], not {list(block.shape)}"
        )
    if not np.isfinite(block).all():
        raise SpikeError("a sample is NaN or infinite")
    return block
