"""The interface of a way to learn: a network, and what it needs to go on learning."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from spike_core.base.arrays import Array
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.learning.raster import Clip
from spike_core.network.network import Network

# Told the name of a stage, the work done in it and the work that it holds.
Progress = Callable[[str, int, int], None]


def quiet(stage: str, done: int, total: int) -> None:
    """The progress report that nobody reads."""


class Feedback(NamedTuple):
    """dE/dO[tick, neuron], for an encoder that learns too."""

    encoder: int  # its origin
    stamp_ns: int
    learning_rate: float
    signal: Array


class Track(NamedTuple):
    """Samples on the tick grid, run from rest, with spans of (first tick, stop, class index)."""

    samples: Array
    spans: list[tuple[int, int, int]]
    segment: bool
    recording: int = 0  # the number of the one that it is from
    first: int = 0  # the tick of its first sample


class Learner(ABC):
    """Never changed in place: a lesson makes a new one, while the old one goes on labelling."""

    network: Network

    @classmethod
    @abstractmethod
    def blank(cls, frontend: Frontend, settings: NetworkSettings) -> "Learner": ...

    @classmethod
    @abstractmethod
    def trained(
        cls,
        frontend: Frontend,
        settings: NetworkSettings,
        tracks: Sequence[Track],
        classes: int,
        progress: Progress,
    ) -> tuple["Learner", Frontend]: ...

    @abstractmethod
    def taught(
        self,
        frontend: Frontend,
        settings: NetworkSettings,
        clips: Sequence[Clip],
        label: int,
        lesson: int,
    ) -> tuple["Learner", list[Feedback]]:
        """After these examples of one class. A `label` past the last class adds a class."""

    @abstractmethod
    def without(self, label: int) -> "Learner": ...

    @abstractmethod
    def merged(self, label: int, into: int) -> "Learner":
        """Without the class `label`, whose input now belongs to the class `into`."""

    def examples(self) -> dict[int, int]:
        """The count of remembered examples, by label."""
        return {}

    def recall(self) -> dict[int, float]:
        """The share of remembered examples that are labelled rightly, by label."""
        return {}

    def spikes_per_tick(self) -> float | None:
        """The mean over the remembered examples, if there are any."""
        return None
