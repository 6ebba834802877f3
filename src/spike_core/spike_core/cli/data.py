"""The commands that look at data and move it."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spike_core.base.config import parse_assignments
from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write
from spike_core.cli.console import note, open_data, open_model, show
from spike_core.formats.model_file import HEADER, load_model
from spike_core.recordings.load import Reading, is_bag, is_data, load_data, split_of
from spike_core.recordings.text import NO_TABLES, blaming, plain_suffix
from spike_core.reports.describe import describe_data, describe_model
from spike_core.reports.traffic import bytes_per_second
from spike_core.runtime import offline
from spike_core.runtime.encoding import Encoding


def encode(
    data: Path,
    reading: Reading,
    path: Path | None,
    sets: Sequence[str] | None,
    values: dict[str, Any],
    output: Path | None,
    as_json: bool,
) -> None:
    if path and values:
        raise SpikeError("a model brings its own encoder: leave out --encoder, --seed and --config")
    model = open_model(path, sets)[0] if path else None
    recordings = open_data(data, "TEST", reading, model)
    frontend = (
        model.frontend
        if model
        else offline.cold_frontend(recordings, values | parse_assignments(sets or ()))
    )
    encoding, ticks, spikes, stamps, events = Encoding(frontend), 0, 0, [], []
    for block in (
        block for recording in recordings for block in offline.encode(encoding, recording)
    ):
        if output:
            stamps.append((block.first + np.arange(len(block.spikes))) * block.period_ns)
            events.append((np.argwhere(block.spikes) + np.array([ticks, 0])).astype(np.uint32))
        ticks, spikes = ticks + len(block.spikes), spikes + int(np.count_nonzero(block.spikes))
    if output:
        tick, neuron = np.concatenate(events).T
        with atomic_write(output) as file:
            np.savez_compressed(file, stamp_ns=np.concatenate(stamps), tick=tick, neuron=neuron)
    figures = {"ticks": ticks, "neurons": frontend.neurons, "spikes": spikes}
    details = {"tick_rate": frontend.tick_rate, "channels": list(frontend.channels)}
    traffic = {
        "density": spikes / (ticks * frontend.neurons),
        "bytes_per_second": bytes_per_second(frontend, spikes / ticks),
    }
    show(figures | traffic | details, as_json)


def inspect(path: Path, reading: Reading, as_json: bool) -> None:
    if path.is_file() and _is_model(path):
        figures = describe_model(load_model(path), path)
    elif is_bag(path):
        figures = _describe_bag(path, reading)
    elif splits := [split for split in ("TRAIN", "TEST") if split_of(path, split)]:
        figures = {
            split.lower(): describe_data(load_data(path, split, reading)) for split in splits
        }
    else:
        figures = describe_data(load_data(path, reading=reading))
    show(figures, as_json)


def convert(data: Path, output: Path, reading: Reading, split: str) -> None:
    from spike_core.recordings.bag_writer import write_bag

    if split not in ("train", "test"):
        raise SpikeError(f"the split is train or test, not {split!r}")
    topics = write_bag(open_data(data, split.upper(), reading), output)
    note(f"Wrote {output} with {', '.join(topics)}.")


def _is_model(path: Path) -> bool:
    if not is_data(path):
        return plain_suffix(path) not in NO_TABLES
    with blaming(path):
        return zipfile.is_zipfile(path) and zipfile.Path(path, HEADER).exists()


def _describe_bag(path: Path, reading: Reading) -> dict[str, Any]:
    from spike_core.recordings.bag_file import open_bag
    from spike_core.recordings.sensors import is_sensor

    with blaming(path), open_bag(path, reading.msg) as bag:
        topics = {t: f"{c.msgtype}, {c.msgcount} messages" for t, c in bag.topics.items()}
    if reading.topics or any(is_sensor(t, c.msgtype) for t, c in bag.topics.items()):
        return {"topics": topics} | describe_data(load_data(path, reading=reading))
    advice = "no topic is a known sensor: choose with --topic TOPIC or --topic TOPIC:FIELD"
    return {"topics": topics, "remarks": [*bag.remarks, advice]}
