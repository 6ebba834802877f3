"""The alarm of a model with one class: it holds until the input has been normal for a window."""

from collections import deque

import numpy as np

from spike_core.base.settings import LabelSettings
from spike_core.learning.model import Model
from spike_core.network.answers import Event
from spike_core.network.decision import UNKNOWN_NAME, Label, Status
from spike_core.network.network import Network
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import pool_block
from spike_core.runtime.watcher import Sight, Watcher

RELEASE = 0.7  # of the novelty that raises an alarm
_BLAMED = 0.5  # of the strongest channel's excess
_MOST_CHANNELS = 4


class AlarmWatcher(Watcher):
    def __init__(self, events: deque[Event]) -> None:
        super().__init__(events)
        self.alarm: Event | None = None  # the one that holds
        self._calm = self._rising = 0  # ticks below the release, and above it

    def use(self, model: Model, network: Network, settings: LabelSettings) -> None:
        assert isinstance(network, PooledNetwork)
        self._network, self._frontend = network, model.frontend
        self._limit = settings.max_novelty

    def watch(self, sight: Sight) -> list[Label]:
        if sight.age == 0:
            self.alarm, self._rising = None, 0
        if sight.labels[0].status == Status.STALE:
            return sight.labels
        release, labels = RELEASE * self._limit, []
        for tick, label in enumerate(sight.labels):
            if label.novelty > release:
                self._calm, self._rising = 0, self._rising + 1
            else:
                self._calm, self._rising = self._calm + 1, 0
            if self.alarm is None and label.novelty > self._limit:
                self.alarm = self._raised(sight, tick)
                self._events.append(self.alarm)
            elif self._calm > self._frontend.window:
                self.alarm = None
            labels.append(Label(UNKNOWN_NAME, Status.UNKNOWN, *label[2:]) if self.alarm else label)
        return labels

    def _raised(self, sight: Sight, tick: int) -> Event:
        network, label, rates = self._network, sight.labels[tick], sight.rates_before.copy()
        pool_block(network.pooling, sight.spikes[: tick + 1], sight.age, False, rates)
        names = self._frontend.channels
        excess = network.excess(rates, sight.age + tick + 1)
        strongest = np.argsort(-excess[: len(names)], kind="stable")[:_MOST_CHANNELS]
        channels = tuple(names[c] for c in strongest if excess[c] > _BLAMED * excess.max())
        confidence = network.ranges.confidence(network.false_alarms_per_hour, label.novelty)
        start_ns = label.stamp_ns - (self._rising - 1) * sight.period_ns
        return Event(UNKNOWN_NAME, confidence, start_ns, label.stamp_ns, channels)
