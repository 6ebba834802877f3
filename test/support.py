"""Made-up IMU data that is easy to classify, and the ways that the tests store it."""

from pathlib import Path

import numpy as np
import pytest

from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.recording import SECOND, Interval, Recording, Series

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the datasets are not beside the checkout"
)

RATE, PERIOD = 100.0, SECOND // 100
HERTZ = {"slow": 2, "fast": 11, "buzz": 29, "odd": 43}
CLASSES = ("buzz", "fast", "slow")


def motion(label, ticks, seed=0):
    rng = np.random.default_rng([seed, HERTZ.get(label, 0)])
    phase = 2 * np.pi * HERTZ.get(label, 0) * np.arange(ticks)[:, None] / RATE + rng.uniform(0, 7)
    wave = np.sin(phase + np.arange(6)) * rng.uniform(0.9, 1.1) * (label != "still")
    return (
        wave + rng.normal(0, 0.02 if label == "still" else 0.15, (ticks, 6)) + [0, 0, 9.8, 0, 0, 0]
    )


def segments(per_class, seed=0, classes=CLASSES):
    """Of unequal lengths, with the classes taking turns."""
    return [
        Recording.of_segment(
            f"{label}{n}",
            Series.regular(IMU_FIELDS, motion(label, 40 + n % 7, 100 * seed + n), RATE),
            label,
        )
        for n in range(per_class)
        for label in classes
    ]


def stream(labels, ticks=600, seed=0):
    samples = np.vstack([motion(label, ticks, 100 * seed + n) for n, label in enumerate(labels)])
    span = ticks * PERIOD
    intervals = tuple(Interval(n * span, (n + 1) * span, label) for n, label in enumerate(labels))
    return Recording("stream", (Series.regular(IMU_FIELDS, samples, RATE),), intervals)


def bumpy(kinds, seed=0, every=400):
    """Slow motion with a 0.2 s bump or buzz, in any direction, after each `every` ticks."""
    rng, samples = np.random.default_rng(seed), motion("slow", every * (len(kinds) + 1), seed)
    intervals = []
    for number, kind in enumerate(kinds):
        first, direction = every * (number + 1) + rng.integers(40), rng.standard_normal(3)
        shape = np.sin(np.pi * np.arange(0.5, 20) / 20) if kind == "bump" else np.tile([1, -1], 10)
        size = rng.uniform(8, 12) * direction / np.linalg.norm(direction)
        samples[first : first + 20, :3] += np.outer(shape, size)
        intervals.append(Interval(first * PERIOD, (first + 20) * PERIOD, kind))
    return Recording(f"drive{seed}", (Series.regular(IMU_FIELDS, samples, RATE),), tuple(intervals))


def write_ts(path, recordings):
    labels = " ".join(sorted({recording.intervals[0].label for recording in recordings}))
    lines = ["@problemName Made", f"@classLabel true {labels}", "@data"]
    for recording in recordings:
        channels = (
            ",".join(map(repr, values)) for values in recording.series[0].samples.T.tolist()
        )
        lines.append(":".join([*channels, recording.intervals[0].label]))
    path.write_text("\n".join(lines) + "\n")
    return path


def write_csv(path, recording, labelled=True):
    lines = ["time,ax,ay,az,wx,wy,wz" + ",label" * labelled]
    for tick, row in enumerate(recording.series[0].samples.tolist()):
        label = [recording.truth_at(tick * PERIOD, PERIOD, False)] * labelled
        lines.append(",".join([f"{tick / RATE:.2f}", *map(repr, row), *label]))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def table_text(columns):
    """A CSV file's text, from each column's cells by its name."""
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)
