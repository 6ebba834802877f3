"""Choosing how often each line gets a bit on the link, and how many spikes that bit means."""

from dataclasses import replace

import numpy as np

from spike_core.base.arrays import Array, rounded
from spike_core.base.errors import SpikeError
from spike_core.encoders.frontend import Frontend
from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.slots import MOST_FRAME_TICKS, MOST_STRIDE, Slots
from spike_core.export.frames import bytes_per_second
from spike_core.learning.model import Model
from spike_core.learning.pooled import PooledLearner

_MOST_WAIT_S = 0.08  # of a tick for its frame, which leaves 20 ms to send and to read it
_SHARE_OF_SAMPLES, _SAMPLE_BYTES = 0.1, 4
_BITS_PER_WINDOW = 8  # a line needs about this many to say anything of a pattern
_BUSY = 99  # the percentile of a line's rates that the link must keep up with


def linked(frontend: Frontend, model: Model, budget: float | None) -> Frontend:
    """The integer `frontend`, behind a link of about `budget` bytes per second."""
    encoder, rate = frontend.encoder, frontend.tick_rate
    assert isinstance(encoder, IntegerEncoder)
    if encoder.slots and budget is None:
        return frontend
    longest = MOST_STRIDE if budget else min(frontend.window // _BITS_PER_WINDOW, MOST_STRIDE)
    if (model.events or model.alarms) and not budget:
        longest = 1  # their levels hold only for the very spikes that they were set on
    aim = budget or _SHARE_OF_SAMPLES * _SAMPLE_BYTES * len(frontend.channels) * rate
    frame_ticks = min(1 + int(_MOST_WAIT_S * rate + 0.05), MOST_FRAME_TICKS)
    busy = _busy_rates(model)
    choices = [
        Slots(stride, rounded(np.clip(np.ceil(stride * busy), 1, stride)), frame_ticks)
        for stride in range(1, max(longest, 1) + 1)
    ]
    slots = min(choices, key=lambda slots: max(bytes_per_second(slots, rate), aim))
    if budget and not bytes_per_second(slots, rate) <= budget:
        least = bytes_per_second(choices[-1], rate)
        raise SpikeError(f"this encoder's link cannot be thinner than {least:g} bytes per second")
    return frontend.with_encoder(replace(encoder, slots=slots))


def _busy_rates(model: Model) -> Array:
    """A line that never fires much can have smaller steps, and so a finer rate."""
    lines, learner = model.frontend.neurons, model.learner
    if not isinstance(learner, PooledLearner) or not len(learner.solver.memory):
        return np.ones(lines)
    pools = learner.network.pooling.pools
    middle = learner.solver.memory.rates.reshape(-1, pools, lines)[:, pools // 2]
    return np.percentile(middle, _BUSY, axis=0)
