"""How large a hidden path is, how it starts, and how much work it gets."""

from typing import NamedTuple

import numpy as np

from spike_core.base.errors import SpikeError
from spike_core.base.settings import NetworkSettings
from spike_core.network.head import Head
from spike_core.network.hidden import HiddenLayer
from spike_core.network.pooling import POOLS, Pooling, middle_leaks
from spike_core.neurons.lif import Layers

_SMALL_ENCODER = 128  # lines
_GROUP, _MOST_GROUPS = 32, 4  # neurons in a group, until there are that many groups
_FASTEST, _SLOWEST = 2, 256  # ticks, of the filters
_WEIGHT_SIZE = 3.0


class Effort(NamedTuple):
    """A step is SOLSA on one example."""

    neurons: int  # unless `hidden` is set
    inputs: int  # the most lines that it reads
    share: float  # of the logits, once it has learned
    epochs: int  # in training, unless `epochs` is set or the steps or ticks run out
    training_steps: int
    training_ticks: int
    replays: int  # steps in a lesson, for each segment or window that it brings
    lesson_ticks: int
    rehearsal_bytes: int


_FULL = Effort(
    neurons=128,
    inputs=_SMALL_ENCODER,
    share=0.4,
    epochs=30,
    training_steps=20_000,
    training_ticks=2_000_000,
    replays=24,
    lesson_ticks=100_000,
    rehearsal_bytes=2**21,
)
_LIGHT = Effort(
    neurons=32,
    inputs=64,
    share=0.1,
    epochs=4,
    training_steps=1000,
    training_ticks=200_000,
    replays=1,
    lesson_ticks=200,
    rehearsal_bytes=2**18,
)


def effort_for(lines: int) -> Effort:
    """A large encoder leaves a hidden layer little to add, so it gets a light one."""
    return _FULL if lines <= _SMALL_ENCODER else _LIGHT


def random_layer(
    lines: int, window: int, settings: NetworkSettings, rng: np.random.Generator
) -> HiddenLayer:
    """The groups' time constants run from 2 ticks to a third of the window."""
    if len(settings.hidden) > 1:
        raise SpikeError("the pooled loss takes one hidden layer; loss `step` takes more")
    effort = effort_for(lines)
    neurons = settings.hidden[0] if settings.hidden else effort.neurons
    if not neurons:
        return HiddenLayer((Layers.zeros([0, 0]),))
    count = min(max(neurons // _GROUP, 1), _MOST_GROUPS)
    slowest = min(max(window / 3, _FASTEST), _SLOWEST)
    places = np.linspace(0, 1, count) if count > 1 else [0.5]
    groups = []
    for members, place in zip(np.array_split(np.arange(neurons), count), places, strict=True):
        leak = 1 / (_FASTEST * (slowest / _FASTEST) ** place)
        sizes = min(lines, effort.inputs), len(members)
        groups.append(Layers.random(sizes, rng, _WEIGHT_SIZE, 1 - leak, leak))
    return HiddenLayer(tuple(groups))


def blank_head(neurons: int, window: int, direct: Pooling) -> Head:
    """It keeps the order within a segment if the direct path does."""
    if direct.ordered or direct.pools == 1:
        return Head.blank(Pooling.for_segments(neurons, window, direct.ordered))
    return Head.blank(Pooling(middle_leaks(window).repeat(neurons), POOLS, ordered=False))
