"""Writing recordings as a bag for `ros2 bag play`."""

import sqlite3
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rosbags.rosbag2 import Writer

from spike_core.base.errors import SpikeError
from spike_core.recordings.bag_types import standard_types
from spike_core.recordings.playback import Playback
from spike_core.recordings.recording import SECOND, Recording
from spike_core.recordings.text import blaming

_START_NS = 1_600_000_000 * SECOND  # any time but zero, which would mean no stamp


def write_bag(recordings: Sequence[Recording], path: Path) -> list[str]:
    """Write sqlite3 with version 8 metadata, the oldest that rosbags writes. Returns the topics."""
    if path.exists():
        raise SpikeError(f"{path}: it exists already")
    playback = Playback(recordings)
    with blaming(path), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        try:
            _write(playback, Path(scratch, path.name))
        except sqlite3.Error as error:  # as on a full disk
            raise SpikeError(f"cannot write: {error}") from error
        Path(scratch, path.name).rename(path)
    return [f"/{topic}" for topic in playback.topics]


def _write(playback: Playback, path: Path) -> None:
    store = standard_types()
    with Writer(path, version=8) as writer:
        connections = {
            topic: writer.add_connection(f"/{topic}", kind, typestore=store)
            for topic, kind in playback.topics.items()
        }
        for time_ns, topic, data in playback.events(_START_NS):
            writer.write(connections[topic], time_ns, data)
