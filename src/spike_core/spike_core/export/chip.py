"""The whole integer model, as it is flashed, and its labels in Python."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from spike_core.base.errors import SpikeError
from spike_core.encoders.integer import IntegerEncoder
from spike_core.export import twin_state as fields
from spike_core.export.tables import ONE, IntegerNetwork
from spike_core.export.twin_kernel import run_twin
from spike_core.export.twin_state import TwinState
from spike_core.export.watch_tables import NOVEL
from spike_core.learning.model import Model
from spike_core.network.answers import Event
from spike_core.network.decision import UNKNOWN_NAME, Label, Status
from spike_core.runtime.block import Block


@dataclass(frozen=True)
class Chip:
    model: Model  # with the integer encoder, and the float network that `network` was made from
    network: IntegerNetwork
    false_alarms_per_hour: float  # that its levels were set for

    def __post_init__(self) -> None:
        if not isinstance(self.model.frontend.encoder, IntegerEncoder):
            raise SpikeError("the chip's encoder is not in integers")
        self.network.check(self.model.frontend.neurons, len(self.model.classes))


class ChipClassifier:
    """Takes the place of `runtime.Classifier`, for recordings."""

    def __init__(self, chip: Chip) -> None:
        self._network, self._model = chip.network, chip.model
        self._state, self._epoch = TwinState.new(chip.network), -1
        self.events: deque[Event] = deque()
        self.false_alarms_per_hour = chip.false_alarms_per_hour

    def process(self, block: Block) -> list[Label]:
        if block.epoch != self._epoch:
            self._state, self._epoch = TwinState.new(self._network), block.epoch
        state, ticks = self._state, len(block.spikes)
        rows = np.empty((ticks, fields.LABEL_FIELDS + len(state.scores)), np.int64)
        run_twin(self._network, state, block.spikes, block.segment, block.ends, rows)
        if block.segment:
            last = [*state.label.tolist(), *state.scores.tolist()]
            return [self._label(last, block, ticks - 1)] if block.ends else []
        return [self._label(row, block, tick) for tick, row in enumerate(rows.tolist())]

    def _label(self, row: list[int], block: Block, tick: int) -> Label:
        best, stamp_ns = (
            self._model.classes[row[fields.BEST]],
            (block.first + tick) * block.period_ns,
        )
        status = Status.STALE if block.stale else Status.OK if row[fields.KNOWN] else Status.UNKNOWN
        if row[fields.EVENT] and not block.stale:
            self.events.append(self._event(row, stamp_ns, block.period_ns))
        return Label(
            name=best if status == Status.OK else UNKNOWN_NAME,
            status=status,
            best=best,
            confidence=row[fields.CONFIDENCE] / ONE,
            novelty=row[fields.NOVELTY] / NOVEL,
            scores=[score / ONE for score in row[fields.LABEL_FIELDS :]],
            stamp_ns=stamp_ns,
            final=block.segment,
        )

    def _event(self, row: list[int], stamp_ns: int, period_ns: int) -> Event:
        confidence = row[fields.EVENT_CONFIDENCE] / ONE
        start_ns = stamp_ns - row[fields.EVENT_AGE] * period_ns
        if self._model.events:
            return Event(self._model.classes[row[fields.BEST]], confidence, start_ns, stamp_ns)
        channel = row[fields.CHANNEL]
        blamed = self._model.frontend.channels[channel : channel + 1]
        return Event(UNKNOWN_NAME, confidence, start_ns, stamp_ns, blamed)
