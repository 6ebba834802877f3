"""What a live encoder with no model learns from a topic's first seconds."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.probe import Probe
from spike_core.timing.rates import (
    ENOUGH_SAMPLES,
    LONGEST_NS,
    MOST_SAMPLES,
    opening_rate,
    rate_of,
)
from spike_core.timing.timeline import recover
from spike_core.timing.units import SECOND


class MixedError(SpikeError):
    def __init__(self, topic: str, cause: str) -> None:
        super().__init__(f"{topic}: several sensors share it ({cause})")
        self.topic = topic


def has_opened(probe: Probe, least_ns: int, now_ns: int) -> bool:
    """Whether a full probe covers `least_ns`, or there is no use in waiting for that."""
    return _paused(probe, now_ns) or _over(probe, now_ns) or probe.span_ns() >= least_ns


def fastest_rate(
    sensors: Sequence[tuple[Probe, Sequence[str], str]], least_ns: int, now_ns: int
) -> float | None:
    """None until it has settled. Each sensor comes with its channels and any known rivalry."""
    for sensor in sensors:
        _times_ns(*sensor, count=ENOUGH_SAMPLES)  # a mix is named at once
    busiest = max((probe for probe, _, _ in sensors), key=lambda probe: len(probe.messages))
    if not has_opened(busiest, least_ns, now_ns):
        return None
    measured = [(sensor[0], _times_ns(*sensor, count=MOST_SAMPLES)) for sensor in sensors]
    probe, times_ns = max(measured, key=lambda pair: rate_of(pair[1]))
    if len(times_ns) < 2:
        return 0.0
    return opening_rate(times_ns, 0 if _paused(probe, now_ns) else least_ns, _over(probe, now_ns))


def _paused(probe: Probe, now_ns: int) -> bool:
    return abs(now_ns - probe.messages[-1][0]) > SECOND


def _over(probe: Probe, now_ns: int) -> bool:
    waited = abs(now_ns - probe.messages[0][0]) > LONGEST_NS + SECOND // 2
    ended = abs(now_ns - probe.messages[-1][0]) > 3 * SECOND
    return waited or ended or len(probe.messages) >= MOST_SAMPLES


def _times_ns(probe: Probe, channels: Sequence[str], rivalry: str, count: int) -> Array:
    """A rate that is measured on a mix of sensors would stay wrong for good, so that raises."""
    reader, cause, rows = probe.reader(channels), rivalry, []
    for arrival_ns, raw in islice(probe.messages, count):
        if sample := reader.read(raw):
            rows.append((sample[0], arrival_ns, sample[1]))
        cause = reader.mixing or cause
    if cause:
        while len(probe.messages) > ENOUGH_SAMPLES:  # the next try is on the newest
            probe.messages.popleft()
        raise MixedError(probe.topic, cause)
    if not rows:
        return np.zeros(0, np.int64)
    stamps_ns, arrivals_ns, samples = map(np.array, zip(*rows, strict=True))
    timeline = recover(stamps_ns, arrivals_ns, samples, mixed=None)
    return timeline.times_ns[timeline.leads]
