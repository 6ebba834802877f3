"""The interface that every spike code has."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.settings import EncoderSettings


@dataclass(frozen=True)
class Calibration:
    """What an encoder may learn about its input before it is built."""

    examples: list[Array]  # standardised, each [tick, channel]
    window: int  # ticks in a pattern
    blind: bool  # true if the examples may show nothing of what is to come
    segments: bool = False  # the examples are whole segments, not parts of a stream

    @property
    def channels(self) -> int:
        return int(self.examples[0].shape[1])


class Encoder(ABC):
    """Parameters only: the state is an array, whose row 0 scales each neuron's threshold."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Channels in, neurons out."""

    @abstractmethod
    def new_state(self) -> Array: ...

    @abstractmethod
    def run(self, ticks: Array, state: Array, spikes: Array) -> None:
        """Encode standardised ticks[tick, channel] into the first columns of `spikes`."""

    @abstractmethod
    def content(self) -> tuple[str, list[Array]]:
        """The name of its kind, and every number that shapes its spikes.

        An encoder's identity is a hash of these, so they must stay the same in every release.
        """

    def main_channels(self) -> Array:
        """The one that each neuron reads most. One past the last stands for none in particular."""
        return np.full(self.shape[1], self.shape[0])

    def with_weights(self, change: Callable[[Array], Array]) -> "Encoder":
        """A copy with `change` applied to each weight matrix."""
        return self


Builder = Callable[[EncoderSettings, Calibration, np.random.Generator], Encoder]


def resting_state(rows: int, neurons: int) -> Array:
    state = np.zeros((rows, neurons), np.float32)
    state[0] = 1
    return state
