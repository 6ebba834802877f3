"""Which examples the hidden path learns from, in training and in a lesson.

It learns to label them alone. Trained on the readout's mistakes, it would have few to learn from.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array, f32
from spike_core.base.settings import NetworkSettings
from spike_core.learning.balance import class_weights
from spike_core.learning.examples import PER_WINDOW, Window
from spike_core.learning.hidden import HiddenTrainer, Practice
from spike_core.learning.hidden_plan import effort_for
from spike_core.learning.learner import Progress, quiet
from spike_core.learning.memory import LEVELS, Memory
from spike_core.learning.rehearsal import Rehearsal
from spike_core.network.pooled import PooledNetwork

_LESSON_RATE = 0.3  # of the learning rate
_MOST_TRIMMED = 0.2  # of a segment, at each end


class Course(NamedTuple):
    """Examples to learn from. Each array has a row per example."""

    spikes: Callable[[int], Array]
    ticks: Array
    labels: Array
    streamed: Array

    def draw(self, steps: int, most_ticks: float, rng: np.random.Generator) -> Array:
        """An order of examples, each coming about equally often. A rare class's come more often."""
        claims = np.cumsum(class_weights(np.bincount(self.labels))[self.labels])
        points = (np.arange(steps) + rng.random()) / max(steps, 1) * claims[-1]
        order = rng.permutation(np.searchsorted(claims, points))
        return order[: np.searchsorted(np.cumsum(self.ticks[order]), most_ticks) + 1]


def train_hidden(
    network: PooledNetwork,
    practice: Practice,
    examples: Memory,
    windows: Sequence[Window],
    settings: NetworkSettings,
    seed: int,
    progress: Progress,
) -> tuple[PooledNetwork, Practice]:
    effort, rng = effort_for(network.shape[0]), np.random.default_rng([seed, 2])
    ticks = np.array([window.ticks for window in windows])
    course = Course(lambda n: windows[n].spikes(), ticks, examples.labels, examples.streamed)
    if settings.epochs < 0:
        steps = min(effort.epochs * len(windows), effort.training_steps)
        order = course.draw(steps, effort.training_ticks, rng)
    else:
        order = course.draw(settings.epochs * len(windows), np.inf, rng)
    return _study(network, practice, examples, course, order, settings.learning_rate, rng, progress)


def rehearse(
    network: PooledNetwork,
    practice: Practice,
    memory: Memory,
    rehearsal: Rehearsal,
    new: Memory,
    settings: NetworkSettings,
) -> tuple[PooledNetwork, Practice]:
    """After a lesson that brought the examples `new`, go over a mix of all classes."""
    places = rehearsal.places_in(memory)
    course = Course(
        rehearsal.spikes, rehearsal.ticks, memory.labels[places], memory.streamed[places]
    )
    if not np.bincount(course.labels, minlength=memory.classes).all():
        return network, practice  # it would unlearn the classes whose spikes it lacks
    effort, rng = effort_for(network.shape[0]), np.random.default_rng([new.next_serial, 3])
    patterns = np.ceil(np.where(new.streamed, 1 / PER_WINDOW, 1).sum())
    order = course.draw(effort.replays * int(patterns), effort.lesson_ticks, rng)
    rate = _LESSON_RATE * settings.learning_rate
    return _study(network, practice, memory, course, order, rate, rng, quiet)


def _study(
    network: PooledNetwork,
    practice: Practice,
    memory: Memory,
    course: Course,
    order: Array,
    rate: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[PooledNetwork, Practice]:
    """A step on each example in `order`, at a rate that falls to zero."""
    if not (rate and len(order) and network.hidden.neurons and memory.classes > 1):
        return network, practice
    levels = memory.levels[:, : network.hidden.inputs].astype(f32)
    mean_rates = np.einsum("en,en->n", levels, levels) / f32(len(levels) * LEVELS**2)
    trainer = HiddenTrainer(network, practice, mean_rates)
    for step, example in enumerate(order):
        spikes, segment = course.spikes(example), not course.streamed[example]
        if segment:  # its ends are trimmed at random, since marks are never exact
            before, after = (rng.random(2) * _MOST_TRIMMED * len(spikes)).astype(int)
            spikes = spikes[before : len(spikes) - after]
        trainer.learn(spikes, segment, course.labels[example], rate * (1 - step / len(order)))
        progress("Learning with SOLSA", step + 1, len(order))
    return trainer.finish()
