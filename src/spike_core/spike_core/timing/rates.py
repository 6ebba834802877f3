"""A sensor's rate, from the times of its samples."""

import numpy as np

from spike_core.base.arrays import Array
from spike_core.timing.bursts import QUICK_NS
from spike_core.timing.units import SECOND

ENOUGH_SAMPLES = 64
ENOUGH_NS = 5 * SECOND  # for a sensor that is too slow to give that many
LONGEST_NS = 10 * SECOND
MOST_SAMPLES = 8192

_CLUMP = 32  # samples; a sensor that keeps its pace for longer has drop-outs, not clumps


def rate_of(times_ns: Array) -> float:
    """Rounded so that jitter leaves it alone. 0 if the times show none."""
    steps = _steps(times_ns)
    if not len(steps):
        return 0.0
    rate = SECOND / (_without_pauses(steps).mean() if _in_clumps(steps) else _own_step(steps))
    rough = float(f"{rate:.2g}")
    return rough if abs(rough - rate) < 0.005 * rate else float(f"{rate:.3g}")


def opening_rate(times_ns: Array, least_ns: int, final: bool) -> float | None:
    """The rate that a sensor settles on, or None if more of its times are needed.

    They are looked at after `least_ns`, and then each second. So the answer does not depend on how
    many have come by the time of asking, unless it is `final`.
    """
    elapsed = np.maximum.accumulate(times_ns - times_ns[0])[:MOST_SAMPLES]
    for span_ns in range(least_ns, max(LONGEST_NS, least_ns) + 1, SECOND):
        count = int(np.searchsorted(elapsed, span_ns))
        if span_ns < ENOUGH_NS:
            count = max(count, min(ENOUGH_SAMPLES, int(np.searchsorted(elapsed, ENOUGH_NS))))
        count = max(count, 2)
        if count >= len(elapsed):
            break
        rate, settled = _latest_rate(times_ns[:count])
        if settled or span_ns + SECOND > LONGEST_NS:
            return rate
    if not final and len(elapsed) < MOST_SAMPLES:
        return None
    return _latest_rate(times_ns[:MOST_SAMPLES])[0]


def _latest_rate(times_ns: Array) -> tuple[float, bool]:
    """And whether it has settled: the later half agrees with the whole, or is steady by itself."""
    later = times_ns[len(times_ns) // 2 :]
    whole, latest = rate_of(times_ns), rate_of(later)
    if len(later) < 8 or not latest:
        return whole, True
    if _in_clumps(_steps(later)):  # the halves differ by chance, and more samples are surer
        return whole, False
    steady = bool(_steady(_steps(later)).mean() > 0.9)
    if abs(latest - whole) <= 0.02 * whole:
        return whole, steady or times_ns[-1] - times_ns[0] >= ENOUGH_NS
    return latest, steady and len(later) >= ENOUGH_SAMPLES


def _in_clumps(steps: Array) -> bool:
    """Whether samples come in short runs with much time between. Their pace is then no rate."""
    steps = _without_pauses(steps)
    gaps = np.flatnonzero(steps > 2.5 * np.quantile(steps, 0.25))
    runs = np.diff(gaps)
    short = runs[runs <= _CLUMP].sum() > len(steps) / 2
    return bool(short and steps[gaps].sum() > 0.4 * steps.sum())


def _without_pauses(steps: Array) -> Array:
    """Gaps that keep coming stay. Pauses are rare, and far longer than those."""
    rare = min(max(2, len(steps) // 50), len(steps) - 1)
    return np.asarray(steps[steps <= 3 * np.sort(steps)[-1 - rare]])


def _own_step(steps: Array) -> float:
    """Heavy jitter makes the median unsure, and drop-outs make the mean too long."""
    usual = steps[steps <= 3 * np.quantile(steps, 0.9)]
    median = np.median(usual)
    own_pace = median >= QUICK_NS and _steady(usual).mean() > 0.6
    if own_pace and np.mean(usual <= 0.6 * median) < 0.02:
        usual = usual[usual < 4.5 * median]  # no short steps make up for these, so they are gaps
    steady = _steady(usual)
    return float((usual[steady] if steady.mean() > 0.8 else usual).mean())


def _steps(times_ns: Array) -> Array:
    steps = np.diff(times_ns)
    return np.asarray(steps[steps > 0])


def _steady(steps: Array) -> Array:
    median = np.median(steps)
    return np.asarray(np.abs(steps - median) < 0.4 * median)
