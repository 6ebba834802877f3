"""The whole integer model, as it is flashed, and its labels in Python."""

from dataclasses import dataclass

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.encoders.integer import IntegerEncoder
from spike_core.export.tables import NOVEL, ONE, IntegerNetwork
from spike_core.export.twin_kernel import TwinState, run_twin
from spike_core.learning.model import Model
from spike_core.network.decision import UNKNOWN_NAME, Label, Status
from spike_core.runtime.block import Block


@dataclass(frozen=True)
class Chip:
    model: Model  # with the integer encoder, and the float network that `network` was made from
    network: IntegerNetwork

    def __post_init__(self) -> None:
        if not isinstance(self.model.frontend.encoder, IntegerEncoder):
            raise SpikeError("the chip's encoder is not in integers")
        self.network.check(self.model.frontend.neurons, len(self.model.classes))


class ChipClassifier:
    """Takes the place of `runtime.Classifier`, for recordings."""

    def __init__(self, chip: Chip) -> None:
        self._network, self._classes = chip.network, chip.model.classes
        self._state, self._epoch = TwinState.new(chip.network), -1

    def process(self, block: Block) -> list[Label]:
        if block.epoch != self._epoch:
            self._state, self._epoch = TwinState.new(self._network), block.epoch
        scores = np.empty((len(block.spikes), len(self._classes) + 1), np.int64)
        run_twin(self._network, self._state, block.spikes, block.segment, block.ends, scores)
        if not block.segment:
            return [self._label(row, block, tick) for tick, row in enumerate(scores)]
        return [self._label(self._state.smoothed, block, len(scores) - 1)] if block.ends else []

    def _label(self, row: Array, block: Block, tick: int) -> Label:
        *scores, novelty = row.tolist()
        decision = self._network.decision
        confidence = max(scores)
        best = self._classes[scores.index(confidence)]
        known = confidence >= decision.min_confidence and novelty <= decision.max_novelty
        status = Status.STALE if block.stale else Status.OK if known else Status.UNKNOWN
        return Label(
            name=best if status == Status.OK else UNKNOWN_NAME,
            status=status,
            best=best,
            confidence=confidence / ONE,
            novelty=novelty / NOVEL,
            scores=[score / ONE for score in scores],
            stamp_ns=(block.first + tick) * block.period_ns,
            final=block.segment,
        )
