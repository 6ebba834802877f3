"""The direct path's learning: the memory, and what is kept to solve from it quickly."""

from dataclasses import dataclass, replace

import numpy as np

from spike_core.base.arrays import Array, expect, f32
from spike_core.base.errors import SpikeError
from spike_core.learning.features import contexts_of, features_of, scaled_afresh
from spike_core.learning.gram import Gram
from spike_core.learning.matrices import NEW
from spike_core.learning.memory import Memory
from spike_core.learning.readout import Base, Solution, solve
from spike_core.network.novelty import Novelty
from spike_core.network.pooling import Pooling
from spike_core.network.readout import Readout, Scaling

_FEW = 256  # examples, up to which starting afresh costs no more than an update
_OUTGROWN = 2.0  # the features' mean square length, which is 1 when they are scaled


@dataclass(frozen=True)
class Solver:
    memory: Memory
    window: int  # ticks in a pattern
    scaling: Scaling  # of the features behind `gram`
    gram: Gram
    base: Base | None

    def __post_init__(self) -> None:
        self.scaling.check(self.memory.levels.shape[1])
        fits = len(self.gram) == len(self.memory) and (np.diff(self.memory.serials) > 0).all()
        if not fits or not self.gram.penalty > 0 or not (self.scaling.scale > 0).all():
            raise SpikeError("the readout's matrices do not fit its memory")

    @classmethod
    def empty(cls, lines: int, window: int, penalty: float, base: Base | None = None) -> "Solver":
        gram = Gram.of(np.empty((0, lines), f32), penalty)
        return cls(Memory.empty(lines), window, Scaling.none(lines), gram, base)

    def afresh(self, memory: Memory, pooling: Pooling) -> tuple["Solver", Solution]:
        """For another memory, with the features scaled to fit it."""
        lines, penalty = len(pooling.leaks), self.gram.penalty
        if not len(memory):
            blank = Readout.blank(lines), Novelty.blank(lines)
            return Solver.empty(lines, self.window, penalty), Solution(
                *blank, np.zeros(0), np.zeros((0, 0))
            )
        features, scaling = scaled_afresh(memory, pooling, self.window)
        solver = replace(self, memory=memory, scaling=scaling, gram=Gram.of(features, penalty))
        return solver, solver._solve(features)

    def updated(self, memory: Memory, pooling: Pooling) -> tuple["Solver", Solution]:
        """For its own memory after a lesson. The scaling is kept while it is well founded."""
        if self.base is not None and len(self.base.bias) < memory.classes:
            grown = self.base.with_classes(np.eye(memory.classes, len(self.base.bias), dtype=f32))
            return replace(self, base=grown).updated(memory, pooling)
        doubled = len(self.memory) < 2 * _FEW <= len(memory)
        if len(self.memory) < _FEW or doubled:
            return self.afresh(memory, pooling)
        rows = _kept_rows(self.memory, memory)
        features = features_of(memory, pooling, self.window, self.scaling)
        new = rows == NEW
        lengths = self.gram.products.diagonal()[rows[~new]].sum() + np.square(features[new]).sum()
        if new.mean() > 0.5 or lengths > _OUTGROWN * len(memory):
            return self.afresh(memory, pooling)
        solver = replace(self, memory=memory, gram=self.gram.updated(features, rows))
        return solver, solver._solve(features)

    def without(self, label: int, heir: int | None, pooling: Pooling) -> tuple["Solver", Solution]:
        """Without a class. If it has an `heir`, that class gets its examples and its base."""
        memory, mix = self.memory, dropping(self.memory.classes, label, heir)
        if heir is not None:
            memory = replace(memory, labels=np.where(memory.labels == label, heir, memory.labels))
        base = self.base and self.base.with_classes(mix)
        return replace(self, base=base).afresh(memory.without(label), pooling)

    def _solve(self, features: Array) -> Solution:
        return solve(self.memory, features, self.scaling, self.gram, self.base)


def dropping(classes: int, label: int, heir: int | None) -> Array:
    """The classes that are left, as sums of the present ones: [class left, present class]."""
    mix = np.eye(classes, dtype=f32)
    if heir is not None:
        mix[heir, label] = 1
    return np.delete(mix, label, axis=0)


def check_memory(memory: Memory, base: Base | None, lines: int, classes: int) -> None:
    labels = np.unique(memory.labels).tolist()
    if memory.levels.shape[1] != lines or labels != list(range(classes)):
        raise SpikeError("the memory does not fit the network")
    if base is not None:
        expect("base weights", base.weights, classes, lines)
        expect("base bias", base.bias, classes)


def _kept_rows(old: Memory, new: Memory) -> Array:
    """Each example's row in the old memory. NEW if it has none, or if its context has changed."""
    rows = np.searchsorted(old.serials, new.serials).clip(max=len(old) - 1)
    same = old.serials[rows] == new.serials
    same &= old.serials[contexts_of(old)][rows] == new.serials[contexts_of(new)]
    return np.where(same, rows, NEW)
