"""The interface of an answer that spans many ticks: an event, or an alarm."""

from abc import ABC, abstractmethod
from collections import deque
from typing import NamedTuple

from spike_core.base.arrays import Array
from spike_core.base.settings import LabelSettings
from spike_core.learning.model import Model
from spike_core.network.answers import Event
from spike_core.network.decision import Label
from spike_core.network.network import Network


class Sight(NamedTuple):
    """What the network has made of a block."""

    spikes: Array
    rates_before: Array
    age: int  # of the first tick
    period_ns: int
    logits: list[list[float]]
    labels: list[Label]


class Watcher(ABC):
    def __init__(self, events: deque[Event]) -> None:
        self._events = events

    @abstractmethod
    def use(self, model: Model, network: Network, settings: LabelSettings) -> None:
        """Go on with a later state of the same model. `network` is the one that runs."""

    @abstractmethod
    def watch(self, sight: Sight) -> list[Label]:
        """Add to the events, and give the labels to publish."""
