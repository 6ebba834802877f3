"""Telling bursts from drop-outs, by a stretch of stamps.

An adapter that delivers several samples at once leaves them with one stamp, or nearly, and then
pauses. A sensor that loses samples also pauses, but between its pauses it keeps its own pace.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.timing.units import MILLISECOND, SECOND

INSIDE_NS = 4 * MILLISECOND  # the longest step inside a burst
QUICK_NS = MILLISECOND // 2  # few sensors have a shorter step of their own
LONGEST_PAUSE_NS = 2100 * MILLISECOND

_CALM_STEPS = 16  # this many with no burst among them settle the matter
_LEAST_NS = 50 * MILLISECOND  # less may all be one burst
_MOST_STAMPS = 8192
_SLOW_NS = 4 * SECOND  # after this long, four bursts will do
_MOST_NS = 8 * SECOND
_LARGEST = 256  # samples with their own stamps; more are a fast sensor that records in spells


class Bursts(NamedTuple):
    step_ns: float  # between samples, on the sensor's own clock
    first_ns: int  # when the first sample was taken
    delay_ns: float  # from when the last sample of a burst was taken to its stamp
    pause_ns: float
    size: float
    jitter_ns: float
    seen: int  # bursts


class Verdict(NamedTuple):
    settled: bool
    bursts: Bursts | None = None


def judge(stamps_ns: Sequence[int], echoes: int, final: bool) -> Verdict:
    """`echoes` counts messages that only repeat the one before. `final` means no more come."""
    times = np.array(stamps_ns, np.int64) - stamps_ns[0]
    steps = np.diff(times)
    final = final or len(times) >= _MOST_STAMPS or times[-1] > _MOST_NS
    if times[-1] <= 0 or (times[-1] < _LEAST_NS and not final):
        return Verdict(final)
    inside = _inside(steps)
    if len(steps) >= _CALM_STEPS and not inside[-_CALM_STEPS:].any():
        return Verdict(True)
    ends = np.flatnonzero(~inside)  # the last sample of each whole burst
    crowds = int((inside[:-1] & ~inside[1:]).sum())  # bursts of more than one sample
    if crowds < 2 or echoes >= 0.9 * inside.sum():
        return Verdict(final or crowds >= 8)
    if (np.diff(times[ends]) <= 0).any():  # disorder, which no adapter makes
        return Verdict(True)
    bursts = _measured(stamps_ns[0], times, ends, equal=not steps[inside].any())
    inner_ns = float(np.median(steps[inside]))
    spacing = np.diff(times[ends])
    # From a sensor with an even pace, a longer wait brings a larger burst.
    paced = np.mean(np.abs(spacing - bursts.step_ns * np.diff(ends))) < 0.35 * spacing.mean()
    if inner_ns > bursts.step_ns / (8 if paced else 32):
        # Lost samples and a sensor's own clumps look like this too, but come at no set times.
        regular = np.mean(np.abs(spacing / np.median(spacing) - 1) < 0.35) >= 0.8
        enough = crowds >= 16
        found = enough and regular and inside.mean() >= 0.45
    else:
        plain = inner_ns < QUICK_NS and inside.mean() >= 0.5
        enough = crowds >= 8 or (plain and (final or (crowds >= 4 and times[-1] > _SLOW_NS)))
        found = enough and inside.mean() >= 0.1
    in_spells = (inner_ns >= QUICK_NS and bursts.pause_ns > SECOND / 2) or (
        inner_ns > 0 and bursts.size > _LARGEST
    )
    return Verdict(final or enough, bursts if found and not in_spells else None)


def _inside(steps: Array) -> Array:
    """Which steps are far shorter than the mean. A rare long gap must not raise that mean."""
    long = steps[steps >= min(steps.mean() / 2, INSIDE_NS)]
    mean = np.minimum(steps, 3 * np.median(long)).mean()
    return np.asarray(steps < min(mean / 2, INSIDE_NS))


def _measured(origin_ns: int, times: Array, ends: Array, equal: bool) -> Bursts:
    spacing, sizes = np.diff(times[ends]), np.diff(ends)
    pace = spacing / sizes
    lost = (spacing > 1.75 * np.median(spacing)) & (pace > 1.3 * np.median(pace))
    scattered = np.median(np.abs(pace[~lost] / np.median(pace[~lost]) - 1)) > 0.1
    if scattered and lost.sum() > max(1, 0.15 * len(lost)):
        lost = spacing > 3 * np.sort(spacing)[-2]  # with no pace to fall out of, only a pause is
    step_ns = float(spacing[~lost].sum() / sizes[~lost].sum())
    lateness = times[ends] - step_ns * ends
    size = float(np.median(sizes))
    # A stamp of its own is a sample's arrival. One that it shares may be a coarse clock's, which
    # shows when the burst began.
    delay_ns = -(size - 1) * step_ns if equal else 0.0
    return Bursts(
        step_ns=step_ns,
        first_ns=origin_ns + round(lateness[:3].min() - delay_ns),
        delay_ns=delay_ns,
        pause_ns=float(np.median(times[ends + 1] - times[ends])),
        size=size,
        jitter_ns=float(np.median(np.abs(np.diff(lateness)))),
        seen=len(ends),
    )
