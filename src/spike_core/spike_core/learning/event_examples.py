"""Which ticks of a stream a model of events learns from.

False alarms come from the background's rare moments, so its examples are sought where the readout
comes closest to reporting an event.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.learning.examples import pooled_at
from spike_core.learning.locating import Blocks
from spike_core.learning.memory import Memory
from spike_core.network.pooled import PooledNetwork
from spike_core.network.pooling import Pooling

# Where examples are taken, as shares of an event. One kind should be reported as it starts, while
# several kinds often start alike.
_ONE_KIND, _SEVERAL_KINDS = np.linspace(0, 1, 17)[1:] ** 1.7, np.linspace(0.3, 1, 10)
_GUARD = 0.1  # lengths of an event on each side, which are neither event nor background
_REACH = 0.4
_LEAST_GUARD = 4  # ticks
_AFTER = (0.0, 0.1, 0.3, 1.0)  # lengths after the guard, at which the event must be over


class Occurrence(NamedTuple):
    first: int
    stop: int
    label: int


@dataclass(frozen=True)
class Scene:
    """A run of spikes, with what is known of it."""

    blocks: Blocks
    events: Sequence[Occurrence]
    background: Array  # for each tick, whether it surely holds no event
    source: int  # the lesson or the recording

    def calm(self, length: int) -> Array:
        """The background that no event reaches into, even if its label is a little off."""
        return guarded(~self.background, length, _REACH)

    def ordinary_ticks(self, count: int) -> Array:
        """About `count` of the background, and those soon after each event."""
        ticks = np.flatnonzero(self.background)
        if not len(ticks):
            return ticks
        # Uneven steps, or a gait would always be seen at one phase.
        places = (np.arange(count) + np.arange(count) * 0.618034 % 1) / count
        chosen = [(places * len(ticks)).astype(int)]
        for first, stop, _ in self.events:
            later = np.searchsorted(ticks, stop) + np.multiply(_AFTER, stop - first)
            chosen.append(later.astype(int).clip(max=len(ticks) - 1))
        return np.unique(ticks[np.concatenate(chosen)])

    def first_examples(self, pooling: Pooling, background: int, kinds: int) -> Memory:
        """Of each event and of the ordinary background. `places` are their ticks."""
        shares = _ONE_KIND if kinds == 1 else _SEVERAL_KINDS
        ticks = [self.ordinary_ticks(background)]
        ticks += (np.rint(a + shares * (b - 1 - a)).astype(int) for a, b, _ in self.events)
        labels = [0, *(event.label for event in self.events)]
        return self.examples(pooling, np.concatenate(ticks), np.repeat(labels, [*map(len, ticks)]))

    def examples(self, pooling: Pooling, ticks: Array, labels: Array) -> Memory:
        ticks, unique = np.unique(ticks, return_index=True)
        roots = pooled_at(pooling, self.blocks(), (ticks + 1).tolist())
        examples = Memory.of(roots, labels[unique], self.source, streamed=False)
        return examples.placed(ticks)

    def evidence(self, network: PooledNetwork) -> Array:
        return evidence_in(self.blocks, network)

    def peak_ticks(self, evidence: Array, apart: int) -> Array:
        """The background's peaks of evidence. Each is the highest within `apart` ticks or more."""
        rows = np.pad(evidence, (0, -len(evidence) % apart), constant_values=-np.inf)
        ticks = rows.reshape(-1, apart).argmax(axis=1) + np.arange(0, len(rows), apart)
        heights = np.pad(evidence[ticks], 1, constant_values=-np.inf)
        tops = (heights[1:-1] >= heights[:-2]) & (heights[1:-1] > heights[2:])
        return np.asarray(ticks[tops & self.background[ticks]])


def evidence_in(blocks: Blocks, network: PooledNetwork) -> Array:
    """Of an event, at each tick."""
    state, parts, age = network.new_state(), [], 0
    for block in blocks():
        out = np.empty((len(block), network.shape[1] + 1), f32)
        network.run(block, state, age, False, out)
        parts.append(1 - out[:, 0] / f32(network.readout.sharpness))
        age += len(block)
    return np.concatenate(parts)


def guarded(doubtful: Array, length: float, share: float = _GUARD) -> Array:
    """The ticks that are this share of an event's length away from any doubtful one."""
    guard = max(round(share * length), _LEAST_GUARD)
    before = np.append(0, np.cumsum(doubtful))
    ticks = np.arange(len(doubtful))
    return np.asarray(
        before[(ticks + guard + 1).clip(max=len(ticks))] == before[(ticks - guard).clip(0)]
    )
