"""Recordings from NumPy's `.npz` files."""

from pathlib import Path

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.channels import IMU_FIELDS, column_field, numbered
from spike_core.recordings.labels import intervals_of_rows
from spike_core.recordings.recording import SECOND, Recording, Series


def read_npz(path: Path, rate: float, fallback_rate: float) -> list[Recording]:
    with np.load(path, allow_pickle=False) as archive:
        arrays = {name: archive[name] for name in archive.files}
    given_rate, times = _pop(arrays, "rate"), _pop(arrays, "time", "t")
    # Beside x and z, y is an axis.
    labels = _pop(arrays, "labels", "label", *(() if "z" in arrays else ("y",)))
    rate = rate or (0.0 if given_rate is None else float(given_rate.item()))
    if not 0 <= rate < SECOND:
        raise SpikeError(f"a rate of {rate} is impossible")
    names = [] if labels is None else [str(label) for label in labels.astype(str).ravel()]
    if stacks := [array for array in arrays.values() if array.ndim == 3]:
        if len(stacks) > 1:
            raise SpikeError("it holds several 3-D arrays; save each split as a file of its own")
        return _segments(path.name, stacks[0], names, rate or fallback_rate)

    arrays = {name: array.reshape(len(array), -1) for name, array in arrays.items() if array.ndim}
    lengths = {len(a) for a in (*arrays.values(), times, labels) if a is not None}
    if len(lengths) != 1 or not arrays:
        raise SpikeError(
            f"its arrays must have one row per sample, and have {sorted(lengths)} rows"
        )
    channels = [c for name, array in arrays.items() for c in _channels(name, array, len(arrays))]
    samples = np.hstack(list(arrays.values())).astype(np.float64)
    series = Series.regular(channels, samples, rate or fallback_rate)
    if times is not None and not rate:
        stamps = np.round(times.ravel() * SECOND).astype(np.int64)
        series = Series(series.channels, samples, stamps, stamps)
    recording = Recording(path.name, (series,), timed=times is not None or rate > 0)
    return [intervals_of_rows(recording, series.times_ns, np.array(names)) if names else recording]


def _pop(arrays: dict[str, Array], *keys: str) -> Array | None:
    return next((arrays.pop(name) for name in list(arrays) if name.lower() in keys), None)


def _segments(name: str, stack: Array, labels: list[str], rate: float) -> list[Recording]:
    if labels and len(labels) != len(stack):
        raise SpikeError(f"it has {len(stack)} segments and {len(labels)} labels")
    if stack.shape[1] == stack.shape[2]:
        raise SpikeError(f"in the shape {stack.shape}, channels cannot be told from samples")
    stack = stack.transpose(0, 2, 1) if stack.shape[1] < stack.shape[2] else stack
    series = (Series.regular(numbered(stack.shape[2]), x.astype(np.float64), rate) for x in stack)
    return [
        Recording.of_segment(f"{name}#{index + 1}", one, labels[index] if labels else "")
        for index, one in enumerate(series)
    ]


def _channels(name: str, array: Array, arrays: int) -> list[str]:
    axes = [column_field(f"{name}_{axis}") for axis in "xyz"]
    if array.shape[1] == 3 and axes[0] in IMU_FIELDS:
        return axes
    if arrays == 1:
        return list(numbered(array.shape[1]))
    return (
        [column_field(name)]
        if array.shape[1] == 1
        else [f"{name}.{n}" for n in range(array.shape[1])]
    )
