"""Whole recordings on the tick grid, through the sampler that the live encoder uses."""

from collections.abc import Iterator, Sequence

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.channels import match_channels
from spike_core.recordings.recording import DEFAULT_RATE, SECOND, Recording, Series, period_ns
from spike_core.sampling.sampler import Sampler
from spike_core.sampling.ticks import Ticks, nearest_tick

_CHUNK = 256  # samples between takes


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


def rate_of(times_ns: Array) -> float:
    """A sensor's rate, rounded so that jitter leaves it alone. 0 if the times show none."""
    steps = np.diff(times_ns)
    steps = steps[steps > 0]
    if not len(steps):
        return 0.0
    # Drivers that stamp in bursts make the median too short, and gaps make the mean too long.
    usual = steps[steps <= 3 * np.quantile(steps, 0.9)]
    median, mean = np.median(usual), usual.mean()
    steady = np.abs(usual - median) < 0.4 * median
    rate = SECOND / (usual[steady].mean() if steady.mean() > 0.8 else mean)
    rough = float(f"{rate:.2g}")
    return rough if abs(rough - rate) < 0.005 * rate else float(f"{rate:.3g}")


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
    stamps, period = [one.stamps_ns for one, _ in series], period_ns(rate)
    if (
        len(series) == 1
        and series[0][0].mixed is None
        and (np.diff(stamps[0]) == period).all()
        and np.abs(samples[0]).max() < 1e90
    ):
        # Already on the grid: the sampler would give the same, slowly.
        first = nearest_tick(int(stamps[0][0]), period)
        yield Ticks(first, period, samples[0].take(columns, axis=1), restart=True)
        return
    sampler, count = Sampler([len(own) for _, own in series], columns, rate), 0
    arrivals = [one.arrivals_ns for one, _ in series]
    mixed = [one.mixed for one, _ in series]
    owner = np.repeat(np.arange(len(series)), [len(times) for times in arrivals])
    row = np.concatenate([np.arange(len(times)) for times in arrivals])
    order = np.argsort(np.concatenate([np.maximum.accumulate(t) for t in arrivals]), kind="stable")
    for start in range(0, len(order), _CHUNK):
        chunk = order[start : start + _CHUNK]
        for i, n in zip(owner[chunk].tolist(), row[chunk].tolist(), strict=True):
            if (flags := mixed[i]) is not None:
                sampler.set_mixed(i, flags.item(n))
            sampler.push(i, stamps[i].item(n), arrivals[i].item(n), samples[i][n].tolist())
        for ticks in sampler.take():
            limits.require("ticks", count := count + len(ticks.samples), limits.RECORDING_TICKS)
            yield ticks
    if not count:
        raise SpikeError("its sensors never overlap in time")
