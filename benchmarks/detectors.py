"""The simple peers for events and alarms. Each gives a score per sample, which a level cuts."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks import runner
from benchmarks.datasets import samples_of
from benchmarks.simulated import period_of
from spike_core.network.answers import Event
from spike_core.reports.event_scores import EventScores

_FITTED = 3000  # windows that PyOD's detectors are fitted to
_BANDS = 6
_RELEASE = 0.7  # of the way from the usual score to the level


def events_of(recording):
    return [i for i in recording.intervals if i.label not in ("none", "normal")]


def background(recording):
    times, calm = recording.series[0].times_ns, np.ones(len(samples_of(recording)), bool)
    for start_ns, end_ns, _ in events_of(recording):
        calm[slice(*np.searchsorted(times, [start_ns, end_ns]))] = False
    return calm


def smoothed(values, ticks):
    """The mean of the last `ticks`, along the first axis."""
    sums = np.cumsum(values, axis=0, dtype=float)
    sums[ticks:] = sums[ticks:] - sums[:-ticks]
    return (sums.T / np.minimum(np.arange(1, len(values) + 1), ticks)).T


def threshold(recordings, channels, ticks):
    """The length of the smoothed channels, less their level at the start."""
    parts = (samples_of(recording)[:, channels] for recording in recordings)
    return [np.linalg.norm(smoothed(x - np.median(x[:100], axis=0), ticks), axis=1) for x in parts]


def mahalanobis(training, recordings, ticks):
    calm = np.concatenate([samples_of(r)[background(r)] for r in training]).astype(float)
    mean, scale = calm.mean(axis=0), calm.std(axis=0) + 1e-12
    inverse = np.linalg.pinv(np.cov(((calm - mean) / scale).T))
    parts = ((samples_of(recording) - mean) / scale for recording in recordings)
    return [np.sqrt(smoothed(((x @ inverse) * x).sum(axis=1), ticks)) for x in parts]


def pyod(training, recordings, ticks):
    """For each detector, on the mean and the band powers of the last `ticks` of each channel."""
    stride = max(1, ticks // 4)
    fit = np.concatenate([_features(r, ticks, stride)[background(r)[::stride]] for r in training])
    parts = [_features(recording, ticks, stride) for recording in recordings]
    mean, scale = fit.mean(axis=0), fit.std(axis=0) + 1e-9
    with tempfile.TemporaryDirectory() as folder:
        given, back = Path(folder, "features.npz"), Path(folder, "scores.npz")
        some = fit[:: 1 + len(fit) // _FITTED]
        np.savez(given, fit=(some - mean) / scale, all=(np.concatenate(parts) - mean) / scale)
        names, scores = runner.run_peer("pyod_scores.py", given, back), dict(np.load(back))
    cuts = np.cumsum([len(part) for part in parts])[:-1]
    sizes = [len(samples_of(recording)) for recording in recordings]
    return {
        name: [
            x.repeat(stride)[:n] for x, n in zip(np.split(scores[name], cuts), sizes, strict=True)
        ]
        for name in names
    }


def reported(recording, scores, level, usual, rest):
    """A report at each rise above the level, once the score has been low for `rest` ticks."""
    high = np.flatnonzero(scores[rest:] > usual + _RELEASE * (level - usual)) + rest
    episodes = np.split(high, np.flatnonzero(np.diff(high) > rest) + 1)
    ticks = [own[scores[own] > level][0] for own in episodes if (scores[own] > level).any()]
    return [Event("unknown", 1.0, 0, int(recording.series[0].times_ns[tick])) for tick in ticks]


def scored(recordings, reports):
    scores = EventScores()
    for number, (recording, events) in enumerate(zip(recordings, reports, strict=True)):
        seconds = len(samples_of(recording)) * period_of(recording) / 1e9
        scores.add(number, events_of(recording), events, seconds)
    return scores


def best_rule(training, scores, rest):
    """The level that finds most of the training events for the fewest false reports."""
    calm = np.concatenate([own[background(r)] for r, own in zip(training, scores, strict=True)])
    usual, rules = np.median(calm), []
    for level in np.unique(np.quantile(np.concatenate(scores), 1 - np.geomspace(1e-4, 0.7, 40))):
        reports = [
            reported(r, own, level, usual, rest) for r, own in zip(training, scores, strict=True)
        ]
        counts = scored(training, reports).counts()
        rules.append((counts["found"] - counts["false"] - counts["repeated"], level))
    merit = max(rules)[0]
    return merit, np.median([level for own, level in rules if own == merit]), usual


def _features(recording, ticks, stride):
    samples = samples_of(recording).astype(np.float32)
    padded = np.vstack([samples[: ticks - 1][::-1], samples])
    windows = sliding_window_view(padded, ticks, axis=0)[::stride]
    powers = np.abs(np.fft.rfft(windows, axis=2)[:, :, 1:]) ** 2
    bands = np.array_split(powers, min(_BANDS, ticks // 8) or 1, axis=2)
    return np.hstack([windows.mean(axis=2), *(np.log(band.sum(axis=2) + 1e-9) for band in bands)])
