"""Finding an event inside a rough label: it is where the spikes are least like those around it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import TINY, Array, f32
from spike_core.base.jit import kernel

Blocks = Callable[[], Iterable[Array]]  # gives the same spikes at each call

_SMOOTHING = 3  # ticks
_RARE = 0.01  # the rate below which a line counts as hardly firing
_CORE, _EDGE = 0.6, 0.25  # of the way from the usual surprise to the event's peak
_STANDS_OUT = 2.0  # times the usual peak
_LIKELY, _SURE = 0.6, 0.8  # evidence


class Found(NamedTuple):
    """Ticks are counted from the start of the blocks."""

    first: int
    stop: int
    clear: bool  # it stands out from the time around it
    fills: bool  # over half of the label, which is then likely to be exact
    doubtful: Array  # for each tick, whether it may belong to this event or to another


def locate(blocks: Blocks, unlabelled: Array, first: int, window: int) -> Found:
    """The label runs from `first` to the end. `unlabelled` marks the ticks to compare it with."""
    starting = np.arange(len(unlabelled)) < min(first, window) // 2  # the resonators ring
    around = unlabelled & ~starting
    if around.sum() < (len(around) - first) / 2:  # too few, so the label must serve as well
        around = ~starting
    surprise = _surprise(blocks, around)
    chunk = max(min(window // 2, len(around) - first), _SMOOTHING)
    chunks = np.array_split(surprise[around], max(4, around.sum() // chunk))
    usual_peak = np.median([chunk.max(initial=0) for chunk in chunks])
    usual, peak = np.median(surprise[around]), surprise[first:].max()
    height = (surprise - usual) / max(peak - usual, 1e-6)
    start, stop = (first + tick for tick in _strongest(height[first:] - _CORE))
    outer_start, outer_stop = (first + tick for tick in _strongest(height[first:] - _EDGE))
    doubtful = starting | (surprise > max(usual + _CORE * (peak - usual), usual_peak))
    start = _onset(height, start, earliest=max(first - window, int(starting.sum())))
    doubtful[start:stop] = doubtful[outer_start:outer_stop] = True
    clear, fills = (
        peak > _STANDS_OUT * usual_peak,
        2 * (outer_stop - outer_start) > len(height) - first,
    )
    return Found(start, stop, bool(clear), fills, doubtful)


def _onset(height: Array, tick: int, earliest: int) -> int:
    """Back to where it rises, which is before a label that came late."""
    while tick > earliest and height[tick - 1] > _CORE:
        tick -= 1
    while tick > earliest and _EDGE < height[tick - 1] < height[tick]:
        tick -= 1
    return tick


def recognised(evidence: Array, first: int) -> Found:
    """By a network's evidence of an event, in place of the surprise."""
    start, stop = _strongest(evidence[first:] - _LIKELY)
    clear, fills = evidence[first:].max() > _LIKELY, 2 * (stop - start) > len(evidence) - first
    doubtful = evidence > _LIKELY
    doubtful[first + start : first + stop] = True
    return Found(first + start, first + stop, bool(clear), fills, doubtful)


def known_events(evidence: Array) -> Array:
    """The ticks of each rise in the evidence that is as high as a taught event's."""
    raised = evidence > _LIKELY / 2
    rises = np.cumsum(~raised)
    return np.asarray(raised & np.isin(rises, rises[evidence > _SURE]))


def _strongest(values: Array) -> tuple[int, int]:
    """The first and the stop of the stretch with the highest sum."""
    sums = np.append(0, np.cumsum(values, dtype=np.float64))
    stop = 1 + int((sums[1:] - np.minimum.accumulate(sums)[:-1]).argmax())
    return int(sums[:stop].argmin()), stop


def _surprise(blocks: Blocks, around: Array) -> Array:
    """How far each tick's rates are from those of the ticks that `around` marks."""
    counts, at = [], 0
    for block in blocks():
        counts.append(block[around[at : at + len(block)]].sum(axis=0, dtype=np.int64))
        at += len(block)
    usual = (np.sum(counts, axis=0) / around.sum()).astype(f32)
    rates, surprise, at = usual.copy(), np.empty(len(around), f32), 0
    for block in blocks():
        _chi_square(block, usual, rates, surprise[at:])
        at += len(block)
    return np.sqrt(surprise)


@kernel
def _chi_square(spikes: Array, usual: Array, rates: Array, out: Array) -> None:
    for t in range(len(spikes)):
        total, row = f32(0), spikes[t]
        for n in range(len(usual)):
            rates[n] += (f32(row[n]) + TINY - rates[n]) * f32(1 / _SMOOTHING)
            total += (rates[n] - usual[n]) ** 2 / (usual[n] * (f32(1) - usual[n]) + f32(_RARE))
        out[t] = total
