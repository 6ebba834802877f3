"""One time line for a bag whose clocks were set while it was recorded, or disagree.

The recorder's arrival times show how much time really passed. The shifts that come of them only
number the ticks, so that labels and durations are right. The spikes stay those of the live topic.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from spike_core.base.arrays import Array
from spike_core.timing.units import LONGEST_GAP_NS, REORDER_NS, SECOND

_DAY_NS = 86_400 * SECOND


def steady_arrivals(arrivals_ns: Array) -> Array:
    """A recorder that seems to pause for over a day had its own clock set."""
    steps = np.diff(arrivals_ns, prepend=arrivals_ns[0])
    if not (leaps := steps > _DAY_NS).any() or np.median(steps) > LONGEST_GAP_NS:
        return arrivals_ns
    extra = np.cumsum(np.where(leaps, steps - int(np.median(steps)), 0))
    return np.asarray(arrivals_ns - extra + extra[-1])


def find_jumps(times_ns: Array) -> Array:
    """The first row after each jump."""
    steps = np.diff(times_ns)
    usual_ns = float(np.median(steps)) if len(steps) else 0.0
    ahead = steps > max(LONGEST_GAP_NS, 4 * usual_ns)
    return np.flatnonzero(ahead | (steps < -max(REORDER_NS, 5 * usual_ns))) + 1


def closing_shifts(times_ns: Array, arrivals_ns: Array) -> Array:
    """What to add to each time, to bring it onto the clock that most samples have."""
    shifts, jumps = np.zeros(len(times_ns), np.int64), find_jumps(times_ns)
    if not len(jumps):
        return shifts
    arrivals_ns = steady_arrivals(arrivals_ns)
    passed, waited = (np.delete(np.diff(t), jumps - 1).sum() for t in (times_ns, arrivals_ns))
    if not 0.8 * waited <= passed <= 1.25 * waited:  # simulated time, or a quick replay
        return shifts
    eras = [slice(*rows) for rows in pairwise([0, *jumps.tolist(), len(times_ns)])]
    main = max(reversed(eras), key=lambda era: era.stop - era.start)
    main_ns = skew_ns(times_ns[main], arrivals_ns[main])
    for era in eras:
        shift_ns = main_ns - skew_ns(times_ns[era], arrivals_ns[era])
        shifts[era] = shift_ns if abs(shift_ns) > REORDER_NS else 0
    return shifts


def skew_ns(times_ns: Array, arrivals_ns: Array) -> int:
    """How far a sensor's clock is ahead of the recorder's."""
    return int(np.sort(times_ns - arrivals_ns)[len(times_ns) // 2])


def describe_jumps(times_ns: Array, shifts_ns: Array) -> Iterator[str]:
    """`times_ns` has no shifts in it."""
    jumps = find_jumps(times_ns)
    closed = shifts_ns[jumps] != shifts_ns[jumps - 1]
    for rows, sequel in (
        (jumps[closed], "the clock was set, so the arrival times give the time that passed"),
        (jumps[~closed], "labels from the first sample must allow for that"),
    ):
        if len(rows):
            row = rows[0]
            size = (times_ns[row] - times_ns[row - 1]) / SECOND
            at = (times_ns[row - 1] - times_ns[0]) / SECOND
            more = f", and {len(rows) - 1} more times" if len(rows) > 1 else ""
            yield f"the time jumps by {size:+,.1f} s after {at:,.1f} s{more}: {sequel}"
