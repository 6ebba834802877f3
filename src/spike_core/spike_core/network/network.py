"""The interface of a network, and the state that it runs on."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from spike_core.base.arrays import Array


class State(NamedTuple):
    neurons: Array  # of the LIF layers
    rates: Array  # pooled spikes, and the kernels' scratch rows


class Network(ABC):
    """Parameters only. A lesson makes a new network, which takes over the running state."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Spike lines in, classes out."""

    @abstractmethod
    def new_state(self) -> State: ...

    @abstractmethod
    def run(self, spikes: Array, state: State, age: int, segment: bool, out: Array) -> None:
        """Write each tick's logits to out[tick], followed by its novelty.

        `age` counts the ticks since the last reset. In a segment, only the last tick is written.
        """

    def allowing(self, false_alarms_per_hour: float) -> "Network":
        """With its novelty scaled for this rate."""
        return self

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def operations(self, spikes: Array) -> float:
        """Mean synaptic operations per tick on these spikes."""
