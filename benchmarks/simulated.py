"""Bumps and faults that are added to real recordings, since no public set has them."""

from dataclasses import replace

import numpy as np

from benchmarks.datasets import samples_of
from spike_core.recordings.recording import Interval, Recording

BUMP_S = (0.05, 0.3)
BUMP_SIZES = (6, 12)  # of the peak, in standard deviations of the set's acceleration
TONE_HZ, TONE_SIZE = 23.0, 0.3
FAULT_S, BEFORE_FAULT_S = 5, 15


def accelerations(recording: Recording) -> list[int]:
    return [n for n, name in enumerate(recording.channels) if "linear_acceleration" in name]


def vibration(recordings: list[Recording]) -> float:
    """The standard deviation of the acceleration within a recording, over all its axes."""
    variances = [samples_of(r)[:, accelerations(r)].var(axis=0).mean() for r in recordings]
    return float(np.sqrt(np.average(variances, weights=[len(samples_of(r)) for r in recordings])))


def period_of(recording: Recording) -> int:
    return int(np.median(np.diff(recording.series[0].times_ns)))


def changed(recording: Recording, samples, intervals) -> Recording:
    """With other samples. The `intervals` count samples."""
    series, period = recording.series[0], period_of(recording)
    series = series.regular(series.channels, samples, 1e9 / period)
    labels = tuple(Interval(a * period, b * period, name) for a, b, name in intervals)
    return replace(recording, series=(series,), intervals=labels)


def with_bumps(recording: Recording, size: float, every_s: float, rng) -> Recording:
    """Half sines in any direction, added to the acceleration."""
    samples, rate = samples_of(recording).astype(float), 1e9 / period_of(recording)
    intervals = []
    for slot in np.arange(every_s, len(samples) / rate - 5, every_s):
        first = round((slot + rng.uniform(0, 2)) * rate)
        length = max(2, round(rng.uniform(*BUMP_S) * rate))
        direction = rng.standard_normal(3)
        peak = size * rng.uniform(*BUMP_SIZES) * direction / np.linalg.norm(direction)
        shape = np.sin(np.pi * (np.arange(length) + 0.5) / length)
        samples[first : first + length, accelerations(recording)] += np.outer(shape, peak)
        intervals.append((first, first + length, "bump"))
    return changed(recording, samples, intervals)


def with_fault(recording: Recording, kind: str, rng) -> Recording:
    """A random piece of it, which ends with doubled vibration or with a tone on one axis."""
    samples, rate = samples_of(recording), round(1e9 / period_of(recording))
    onset, length = BEFORE_FAULT_S * rate, (BEFORE_FAULT_S + FAULT_S) * rate
    first = rng.integers(len(samples) - length)
    piece = samples[first : first + length].astype(float)
    if kind == "tone":
        tone = TONE_SIZE * np.sin(2 * np.pi * TONE_HZ * np.arange(length - onset) / rate)
        piece[onset:, rng.choice(accelerations(recording))] += tone
    else:
        piece[onset:] += piece[onset:] - piece[onset - rate :].mean(axis=0)
    return changed(recording, piece, [(onset, length, kind)])
