"""Whole recordings on the tick grid, through the sampler that the live encoder uses."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.channels import match_channels
from spike_core.recordings.recording import DEFAULT_RATE, Recording, Series, period_ns
from spike_core.sampling.sampler import Sampler
from spike_core.sampling.ticks import Ticks, nearest_tick
from spike_core.timing.rates import rate_of
from spike_core.timing.units import LONGEST_GAP_NS

_CHUNK = 256  # samples between takes
_CHUNK_TICKS = 65_536


def lay_on_grid(recording: Recording, channels: Sequence[str], tick_rate: float) -> Iterator[Ticks]:
    try:
        used, columns = select_channels([s.channels for s in recording.series], channels)
        series = [(recording.series[index], own) for index, own in used.items()]
        yield from _sample(series, columns, tick_rate)
    except SpikeError as error:
        raise SpikeError(f"{recording.name}: {error}") from error


def select_channels(
    offered: Sequence[Sequence[str]], wanted: Sequence[str]
) -> tuple[dict[int, list[int]], list[int]]:
    """Which columns of which sensors are wanted, and the sampler's `columns` for those."""
    owners = [(index, own) for index, names in enumerate(offered) for own in range(len(names))]
    places = match_channels(wanted, [name for names in offered for name in names])
    used: dict[int, list[int]] = {}
    for place in sorted(places):
        used.setdefault(owners[place][0], []).append(owners[place][1])
    return used, np.argsort(np.argsort(places)).tolist()


def sensor_rate(recordings: Sequence[Recording]) -> float:
    """The rate of the fastest sensor, in the longest recording."""
    longest = max(recordings, key=lambda recording: len(recording.series[0].samples))
    rate = max(rate_of(series.times_ns) for series in longest.series) or DEFAULT_RATE
    limits.require("samples per second", rate, limits.TICK_RATE)
    return rate


def _sample(
    series: list[tuple[Series, list[int]]], columns: list[int], rate: float
) -> Iterator[Ticks]:
    samples = [one.samples[:, own].astype(np.float64) for one, own in series]
    for (one, own), values in zip(series, samples, strict=True):
        if len(empty := np.flatnonzero(~np.isfinite(values).any(axis=0))):
            raise SpikeError(f"{one.channels[own[empty[0]]]} is never a finite number")
    sensors, period = [one for one, _ in series], period_ns(rate)
    only = sensors[0]
    if (
        len(sensors) == 1
        and only.mixed is None
        and (np.diff(only.stamps_ns) == period).all()
        and np.abs(samples[0]).max() < 1e90
    ):
        # Already on the grid: the sampler would give the same, slowly.
        first = nearest_tick(int(only.times_ns[0]), period)
        yield Ticks(first, period, samples[0].take(columns, axis=1), restart=True)
        return
    expected = max(_covered_ns(one.times_ns, period) for one in sensors) // period
    limits.require("ticks", expected, limits.RECORDING_TICKS)
    # Few samples may stand for many ticks, which must not all be in memory at once.
    chunk = min(max(_CHUNK_TICKS * len(only.samples) // max(expected, 1), 1), _CHUNK)
    sampler, count = Sampler([len(own) for _, own in series], columns, rate), 0
    for ticks in _played(sampler, sensors, samples, chunk):
        limits.require("ticks", count := count + len(ticks.samples), limits.RECORDING_TICKS)
        yield ticks
    if not count:
        raise SpikeError("its sensors never overlap in time")


def _covered_ns(times_ns: Array, period: int) -> int:
    """The time that ticks will fill, which leaves out the jumps."""
    steps = np.diff(np.maximum.accumulate(times_ns))
    longest = max(LONGEST_GAP_NS, 4 * period)
    if ((steps > 0) & (steps <= longest)).any():  # the sampler learns a slow sensor's pace
        longest = max(longest, 4 * int(np.median(steps)))
    return int(steps[steps <= longest].sum())


def _played(
    sampler: Sampler, sensors: list[Series], samples: list[Array], chunk: int
) -> Iterator[Ticks]:
    """The samples go in as they arrived. The ticks come out on the recording's clock."""
    stamps = [one.stamps_ns for one in sensors]
    arrivals = [one.arrivals_ns for one in sensors]
    mixed = [one.mixed for one in sensors]
    owner = np.repeat(np.arange(len(sensors)), [len(times) for times in arrivals])
    row = np.concatenate([np.arange(len(times)) for times in arrivals])
    order = np.argsort(np.concatenate([np.maximum.accumulate(t) for t in arrivals]), kind="stable")
    owner, row = owner[order], row[order]
    # The sampler keeps to the clock of the first sensor that has one.
    kept = next((index for index, one in enumerate(sensors) if one.timeline.stamped), 0)
    shifts = np.zeros(len(order), np.int64)
    if (own := sensors[kept].shifts_ns) is not None:
        shifts = own[np.maximum(np.cumsum(owner == kept) - 1, 0)]
    edges = np.union1d(np.arange(0, len(order), chunk), np.flatnonzero(np.diff(shifts)) + 1)
    for start, stop in pairwise([*edges.tolist(), len(order)]):
        for i, n in zip(owner[start:stop].tolist(), row[start:stop].tolist(), strict=True):
            if (flags := mixed[i]) is not None:
                sampler.set_mixed(i, flags.item(n))
            sampler.push(i, stamps[i].item(n), arrivals[i].item(n), samples[i][n].tolist())
        if stop == len(order):
            sampler.flush()
        moved = nearest_tick(shifts.item(start), sampler.period_ns)
        for ticks in sampler.take():
            yield ticks._replace(first=ticks.first + moved) if moved else ticks
