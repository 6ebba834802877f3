"""The running classifier: blocks of spikes in, labels out."""

from collections import deque
from typing import Protocol

import numpy as np

from spike_core.base.arrays import f32
from spike_core.base.settings import LabelSettings
from spike_core.learning.model import Model
from spike_core.network.answers import Event
from spike_core.network.decision import UNKNOWN_NAME, Label, Status, decide
from spike_core.network.network import State
from spike_core.runtime.alarm_watcher import AlarmWatcher
from spike_core.runtime.block import Block
from spike_core.runtime.doubts import settling_ticks, too_early, under_change
from spike_core.runtime.event_watcher import EventWatcher
from spike_core.runtime.watcher import Sight, Watcher

_OK, _UNKNOWN, _STALE = Status.OK, Status.UNKNOWN, Status.STALE
_KEPT_EVENTS = 10_000
_new = tuple.__new__  # in half the time of a named tuple's own constructor


class Labeller(Protocol):
    """A `Classifier`, or the integer twin of one that was exported."""

    events: deque[Event]

    def process(self, block: Block) -> list[Label]: ...


class Classifier:
    def __init__(self, model: Model | None, settings: LabelSettings) -> None:
        self.model: Model | None = None
        self._settings = settings
        self.events: deque[Event] = deque(maxlen=_KEPT_EVENTS)  # for the caller to take
        self._watcher: Watcher | None = None
        self._shadows: list[Watcher] = []
        self.foreign = False  # the spikes are not from the model's encoder
        self._source: tuple[int, int] | None = None
        self._epoch: int | None = None
        self._missed_epoch: int | None = None  # of the last spikes that were not classified
        self._next_tick = 0
        self._state: State
        if model is not None:
            self.use(model)

    def use(self, model: Model) -> None:
        """Label with this model from now on. After a lesson, the running state carries over."""
        old, self.model = self.model, model
        self._network = model.learner.network.allowing(self._settings.false_alarms_per_hour)
        self._classes, self._streams_only = model.classes, model.events
        self._window = model.frontend.window
        # From a model of alarms, `unknown` is the alarm. Its own ranges watch the sensor.
        self._settling = 0 if model.alarms else settling_ticks(self._window)
        self._checks_sensor = self._settings.check_sensor and not model.alarms
        source, state = (model.frontend.origin, model.frontend.neurons), self._network.new_state()
        if source != self._source or [a.shape for a in state] != [a.shape for a in self._state]:
            self._source, self._state, self._age = source, state, 0
            self._gap = True  # a segment that is under way has lost its start
        if old is None or old.classes != model.classes:
            self._scores = np.zeros((1, len(model.classes) + 1), f32)
            self._smoothed, self._smoothed_age = np.zeros(len(model.classes) + 1, f32), 0
        kind = _watcher_type(model)
        if kind is None or not isinstance(self._watcher, kind) or not self._age:
            self._watcher = kind(self.events) if kind else None
        if self._watcher:
            self._watcher.use(model, self._network, self._settings)

    def configure(self, settings: LabelSettings) -> None:
        changed, self._settings = settings != self._settings, settings
        if changed and self.model:
            self.use(self.model)

    def shadow(self, settings: LabelSettings) -> deque[Event]:
        """Where the events go that the present model of events would report with other settings."""
        events: deque[Event] = deque()
        if self.model and isinstance(self._watcher, EventWatcher):
            self._shadows.append(EventWatcher(events))
            self._shadows[-1].use(self.model, self._network, settings)
        return events

    def process(self, block: Block) -> list[Label]:
        """A label for each tick of a stream, and one at the end of a segment."""
        _, epoch, first, period_ns, spikes, segment, ends, stale, after_loss, change = block
        count, stamp_ns = len(spikes), first * period_ns
        if self.foreign or not self._source or spikes.shape[1] != self._source[1]:
            self._epoch, self._missed_epoch = None, epoch
            return self._invalid(block, Status.UNTRAINED if not self.classes else Status.FOREIGN)
        if epoch != self._epoch or first < self._next_tick:  # recorded spikes may loop
            self._epoch, self._state = epoch, self._network.new_state()
            self._age, self._smoothed_age = 0, 0
            self._gap = epoch == self._missed_epoch
        segment = segment and not self._streams_only
        watcher = self._watcher if count and not segment else None
        rates_before = self._state.rates[0].copy() if watcher else spikes
        self._next_tick = first + count
        if count:
            if count != len(self._scores):
                self._scores = np.zeros((count, len(self._smoothed)), f32)
            self._network.run(spikes, self._state, self._age, segment, self._scores)
            self._age += count
        if not self._classes or not self._age:
            return self._invalid(block, Status.UNTRAINED)
        if segment:
            self._gap = self._gap or stale or after_loss
            if not ends:
                return []
            final = self._scores[-1:].copy()
            decide(final, self._smoothed, 0, 1.0)
            last_ns = stamp_ns + (count - 1) * period_ns
            return self._checked([self._label(final[0].tolist(), last_ns, self._gap, True)], change)
        smoothing_s = self._settings.smoothing
        ticks = self._window / 10 if smoothing_s < 0 else smoothing_s * 1e9 / period_ns
        gain = 1 / (1 + ticks)
        logits = self._scores[:, :-1].tolist() if watcher else []
        decide(self._scores, self._smoothed, self._smoothed_age, gain)
        self._smoothed_age += count
        labels = []
        for row in self._scores.tolist() if count else ():
            labels.append(self._label(row, stamp_ns, stale, False))
            stamp_ns += period_ns
        if self._age - count < self._settling:
            for tick, age in enumerate(range(self._age - count, min(self._age, self._settling))):
                labels[tick] = too_early(labels[tick], age / self._settling)
        if change:
            labels = self._checked(labels, change)
        if watcher:
            sight = Sight(spikes, rates_before, self._age - count, period_ns, logits, labels)
            for shadow in self._shadows:
                shadow.watch(sight)
            return watcher.watch(sight)
        return labels

    @property
    def alarm(self) -> Event | None:
        """The one that holds."""
        return self._watcher.alarm if isinstance(self._watcher, AlarmWatcher) else None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes if self.model else ()

    def no_label(self, status: Status, stamp_ns: int, final: bool = False) -> Label:
        return Label(UNKNOWN_NAME, status, "", 0.0, 0.0, [0.0] * len(self.classes), stamp_ns, final)

    def _label(self, scores: list[float], stamp_ns: int, stale: bool, final: bool) -> Label:
        novelty, confidence, settings = scores.pop(), max(scores), self._settings
        best = self._classes[scores.index(confidence)]
        if stale or novelty > settings.max_novelty or confidence < settings.min_confidence:
            name, status = UNKNOWN_NAME, _STALE if stale else _UNKNOWN
        else:
            name, status = best, _OK
        return _new(Label, (name, status, best, confidence, novelty, scores, stamp_ns, final))

    def _checked(self, labels: list[Label], change: int) -> list[Label]:
        if not (self._checks_sensor and self.model):
            return labels
        return [under_change(label, change, self.model.accepted) for label in labels]

    def _invalid(self, block: Block, status: Status) -> list[Label]:
        stop = block.first + len(block.spikes)
        ticks = range(stop - block.ends if block.segment else block.first, stop)
        return [self.no_label(status, tick * block.period_ns, block.segment) for tick in ticks]


def _watcher_type(model: Model) -> type[EventWatcher] | type[AlarmWatcher] | None:
    if model.alarms:
        return AlarmWatcher
    return EventWatcher if model.events and len(model.classes) > 1 else None
