"""The benchmarks' datasets, with their splits."""

from argparse import Namespace
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from spike_core import Reading, SpikeError, load_data
from spike_core.base.arrays import Array
from spike_core.recordings.archives import EMG, fetch
from spike_core.recordings.recording import Interval, Recording, Series, period_ns

FIVE = ("BasicMotions", "Epilepsy", "JapaneseVowels", "RacketSports", "SelfRegulationSCP1")
SEVEN = (*FIVE, "FingerMovements", EMG)
_NOT_DOWNLOADED = ("BorealTC", "HAPT", "DogSurf", "FrankaContact", "ALFA")
HAPT_TEST_USERS = (2, 4, 9, 10, 12, 13, 18, 20, 24)

Split = tuple[list[Recording], list[Recording]]


def locate(name: str, data: Path | None) -> Path:
    for folder in (data / name, data / "uea" / name) if data else ():
        if folder.is_dir():
            return folder
    if name in _NOT_DOWNLOADED:
        raise SpikeError(f"{name} is not downloaded for you: put it in a folder and set DATA")
    return fetch(name, data)


def segments(name: str, options: Namespace) -> Split:
    return _segments(name, options.data, options.validate)


@lru_cache(maxsize=2)
def _segments(name: str, data: Path | None, validate: bool) -> Split:
    if name == "BorealTC":
        return tuple(windows(runs, 170, 170) for runs in _boreal(data, validate, ("imu",)))
    return _emg(locate(name, data), validate) if name == EMG else _own_split(name, data, validate)


def _own_split(name: str, data: Path | None, validate: bool) -> Split:
    folder = locate(name, data)
    training = load_data(folder, "TRAIN")
    return _every_third(training) if validate else (training, load_data(folder, "TEST"))


def streams(name: str, options: Namespace) -> Split:
    if name == "HAPT":
        return _hapt(options.data, options.validate)
    if name == "DogSurf":
        return _own_split(name, options.data, options.validate)
    if name.startswith("FrankaContact"):
        return _franka(options.data, options.validate, by_link=name.endswith("link"))
    topics = ("imu", "pro") if name.endswith("wheels") else ("imu",)
    return _boreal(options.data, options.validate, topics)


def _boreal(data: Path | None, validate: bool, topics: tuple[str, ...]) -> Split:
    split = _every_third(load_data(locate("BorealTC", data), reading=Reading(topics)))
    return _every_third(split[0]) if validate else split


def _franka(data: Path | None, validate: bool, by_link: bool) -> Split:
    """A recording's name starts with the link that is touched in it."""

    def named(recording: Recording) -> Recording:
        link = recording.name.partition("_")[0]
        intervals = (
            i if i.label == "none" else i._replace(label=link) for i in recording.intervals
        )
        return replace(recording, intervals=tuple(intervals))

    training, test = _own_split("FrankaContact", data, validate=False)
    if validate:  # the last recording of each link that has several
        links = [recording.name.partition("_")[0] for recording in training]
        held = [link in links[:n] and link not in links[n + 1 :] for n, link in enumerate(links)]
        test = [recording for recording, last in zip(training, held, strict=True) if last]
        training = [recording for recording, last in zip(training, held, strict=True) if not last]
    return ([*map(named, training)], [*map(named, test)]) if by_link else (training, test)


def _every_third(recordings: list[Recording]) -> Split:
    """Within each class, the 3rd, 6th and so on are for testing."""
    split, seen = ([], []), Counter()
    for recording in recordings:
        seen[label_of(recording)] += 1
        split[seen[label_of(recording)] % 3 == 0].append(recording)
    return split


def flights(options: Namespace) -> Split:
    """ALFA's training flights are all normal, so its validation can only count false alarms."""
    return _own_split("ALFA", options.data, options.validate)


def transitions(options: Namespace) -> Split:
    """HAPT's activities are the background, and the changes of posture between them are events."""
    return _hapt(options.data, options.validate, as_events=True)


def _hapt(data: Path | None, validate: bool, as_events: bool = False) -> Split:
    """Activities 1 to 6. The transitions between them stay unlabelled."""
    folder, split, period = locate("HAPT", data), ([], []), period_ns(50)
    names = dict(line.split() for line in (folder / "activity_labels.txt").read_text().splitlines())
    if as_events:
        names |= {str(activity): "none" for activity in range(1, 7)}
    rows = np.loadtxt(folder / "labels.txt", int).tolist()
    for run, user in sorted({(row[0], row[1]) for row in rows}):
        (recording,) = load_data(
            folder / f"exp{run:02}_user{user:02}.npz", reading=Reading(rate=50)
        )
        intervals = tuple(
            Interval((first - 1) * period, last * period, names[str(activity)])
            for own, _, activity, first, last in rows
            if own == run and (activity <= 6 or as_events)
        )
        if not (validate and user in HAPT_TEST_USERS):
            held = user % 3 == 0 if validate else user in HAPT_TEST_USERS
            split[held].append(replace(recording, intervals=intervals))
    return split


def label_of(recording: Recording) -> str:
    return recording.intervals[0].label


def samples_of(recording: Recording) -> Array:
    return recording.series[0].samples


def with_samples(recording: Recording, samples: Array, label: str = "") -> Recording:
    """A segment with this one's channels and rate."""
    series = recording.series[0]
    regular = Series.regular(series.channels, samples, 1e9 / np.diff(series.stamps_ns[:2]).item())
    return Recording.of_segment(recording.name, regular, label or label_of(recording))


def windows(recordings: list[Recording], length: int, stride: int) -> list[Recording]:
    return [
        with_samples(recording, samples_of(recording)[start : start + length])
        for recording in recordings
        for start in range(0, len(samples_of(recording)) - length + 1, stride)
    ]


def resampled(recordings: list[Recording], share: float) -> list[Recording]:
    """As a sensor would give them at `share` of its nominal rate, by linear interpolation."""

    def stretch(samples: Array) -> Array:
        times = np.arange(max(2, round(len(samples) * share))) / share
        return np.column_stack([np.interp(times, np.arange(len(samples)), x) for x in samples.T])

    return [with_samples(recording, stretch(samples_of(recording))) for recording in recordings]


def shuffled(recordings: list[Recording], seed: int) -> list[Recording]:
    return [recordings[n] for n in np.random.default_rng(seed).permutation(len(recordings))]


def _emg(folder: Path, validate: bool) -> Split:
    """The first 70% of each recording is for training. No window straddles the cut."""
    train, test = [], []
    for path in sorted(folder.glob("sub*/*.txt")):
        (recording,) = load_data(path, reading=Reading(rate=1000))
        samples = samples_of(recording)
        samples = samples[: int(0.7 * len(samples))] if validate else samples
        train.append(with_samples(recording, samples[: int(0.7 * len(samples))], path.stem))
        test.append(with_samples(recording, samples[int(0.7 * len(samples)) :], path.stem))
    return windows(train, 1000, 500), windows(test, 1000, 500)
