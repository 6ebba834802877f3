"""The times of a whole recording's samples, from the clock that the live encoder uses."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.timing.bursts import INSIDE_NS
from spike_core.timing.clock import Message, SensorClock
from spike_core.timing.stamps import LONGEST_STEP_NS, SHORTEST_STEP_NS
from spike_core.timing.units import NO_STAMP

_CHUNK = 4096


class Timeline(NamedTuple):
    times_ns: Array
    leads: Array  # true for the samples that set the time; the others repeat the time before them
    stamped: bool = True  # false if most times are arrival times
    remarks: tuple[str, ...] = ()

    @property
    def out_of_order(self) -> int:
        return int((np.diff(self.times_ns[self.leads]) <= 0).sum())


def recover(stamps_ns: Array, arrivals_ns: Array, samples: Array, mixed: Array | None) -> Timeline:
    leads = np.ones(len(stamps_ns), bool)
    if is_clean(stamps_ns, arrivals_ns) and not np.isnan(samples).any():
        return Timeline(stamps_ns, leads)
    clock, times, faults = SensorClock(), np.empty(len(stamps_ns), np.int64), Counter[str]()
    for row, message in enumerate(_timed(clock, stamps_ns, arrivals_ns, samples, mixed)):
        if isinstance(message, int):
            times[row] = message
            continue
        times[row] = message.time_ns
        leads[row] = not message.follows
        faults[message.fault] += 1
        if message.new_lead and row < 8:  # a lesser publisher merely came first
            leads[:row] = False
    latest = np.maximum.accumulate(np.where(leads, np.arange(len(leads)), leads.argmax()))
    del faults[""]
    remarks = [
        f"{fault}, so {'the' if count == leads.sum() else 'some'} samples go by arrival time"
        for fault, count in faults.items()
    ]
    if clock.evened:
        remarks.append("the samples come in bursts, so their times are spaced evenly")
    return Timeline(times[latest], leads, 2 * faults.total() < leads.sum(), tuple(remarks))


def is_clean(stamps_ns: Array, arrivals_ns: Array) -> bool:
    """Whether the clock is sure to leave these stamps as they are. It would say so, slowly."""
    if (stamps_ns == NO_STAMP).any():
        return False
    steps = np.diff(stamps_ns)
    if not len(steps):
        return True
    if steps.max() >= LONGEST_STEP_NS and not np.array_equal(stamps_ns, arrivals_ns):
        return False
    shortest_ns = int(steps.min())
    return shortest_ns >= INSIDE_NS or SHORTEST_STEP_NS <= shortest_ns > steps.max() / 2


def _timed(
    clock: SensorClock, stamps_ns: Array, arrivals_ns: Array, samples: Array, mixed: Array | None
) -> Iterator[Message | int]:
    """For each sample, its message, or just its stamp if that is its time."""
    skew_ns = 0
    flags = np.zeros(len(stamps_ns), bool) if mixed is None else mixed
    for start in range(0, len(stamps_ns), _CHUNK):
        rows = slice(start, start + _CHUNK)
        columns = (column[rows].tolist() for column in (stamps_ns, arrivals_ns, samples, flags))
        for stamp_ns, arrival_ns, values, flag in zip(*columns, strict=True):
            if clock.takes_as_is(stamp_ns, arrival_ns, values):
                skew_ns = stamp_ns - arrival_ns
                yield stamp_ns
                continue
            for message in clock.push(Message(stamp_ns, arrival_ns, values, flag), skew_ns):
                if not message.fault and not message.follows:
                    skew_ns = message.stamp_ns - message.arrival_ns
                yield message
    yield from clock.flush(skew_ns)
