"""The hidden layer: groups of LIF neurons side by side, each behind a filter of its own speed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.jit import kernel
from spike_core.neurons.lif import Layers, layer_tick


@dataclass(frozen=True)
class HiddenLayer:
    groups: tuple[Layers, ...]  # each is one layer, and reads the first of the encoder's lines

    def __post_init__(self) -> None:
        depths = {len(group.sizes) - 1 for group in self.groups}
        inputs = {group.sizes[0] for group in self.groups}
        if depths != {1} or len(inputs) != 1:
            raise SpikeError("the hidden layer's groups must be single layers with one input")

    @property
    def inputs(self) -> int:
        return int(self.groups[0].sizes[0])

    @cached_property
    def widths(self) -> list[int]:
        return [int(group.sizes[1]) for group in self.groups]

    @property
    def neurons(self) -> int:
        return sum(self.widths)

    @property
    def params(self) -> Array:
        return np.concatenate([group.params for group in self.groups])

    def new_state(self) -> Array:
        return Layers.zeros([self.inputs, self.neurons]).new_state()


@kernel
def hidden_tick(inputs: Array, widths: Array, params: Array, state: Array) -> None:
    first, at = 0, 0
    for group in range(len(widths)):
        width = int(widths[group])
        layer_tick(inputs, params[at:], state, first, width)
        first += width
        at += (len(inputs) + 1) * width + 2
