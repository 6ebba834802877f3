"""What the replay node plays: a dataset, or a bag as it was recorded."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from spike_core.base.node_settings import ReplaySettings
from spike_core.recordings.bag_file import open_bag
from spike_core.recordings.channels import split_channel
from spike_core.recordings.load import Reading, is_bag, load_data
from spike_core.recordings.outputs import playable
from spike_core.recordings.playback import Event, Playback
from spike_core.recordings.text import blaming
from spike_node_base.node import DEEP, QUEUE_DEPTH


class Reel(NamedTuple):
    topics: dict[str, tuple[str, QoSProfile]]  # with their types
    events: Callable[[int, set[str]], Iterator[Event]]  # one pass, after a time, on some topics
    remarks: Sequence[str] = ()  # on what was recovered


def open_reel(settings: ReplaySettings, model_path: str) -> Reel:
    path = Path(os.path.expanduser(settings.dataset))
    reading = Reading(
        rate=settings.sample_rate,
        time=settings.time_column,
        time_unit=settings.time_unit,
        label_column=settings.label_column,
        keep=settings.keep_columns,
        drop=settings.drop_columns,
        encoding=settings.text_encoding,
        msg=settings.msg,
        keep_units=settings.keep_units,
    )
    if model_path:
        from spike_core.formats.model_file import load_model

        reading = load_model(model_path).frontend.reading(reading)
    if is_bag(path):
        return _bag_reel(path, reading.channels)
    playback = Playback(load_data(path, settings.split.upper(), reading), reading.channels)
    topics = {topic: (kind, DEEP) for topic, kind in playback.topics.items()}
    return Reel(
        topics, lambda after_ns, _: playback.events(after_ns + 1 if after_ns else time.time_ns())
    )


def _bag_reel(path: Path, channels: Sequence[str]) -> Reel:
    model_topics = {split_channel(channel)[0] for channel in channels} - {""}
    with blaming(path), open_bag(path) as bag:
        kinds = {topic: connection.msgtype for topic, connection in bag.topics.items()}
        # Relative, so that they land in the node's namespace.
        recorded = {t.lstrip("/"): bag.topics[t] for t in playable(kinds, model_topics)}

    def events(_: int, topics: set[str]) -> Iterator[Event]:
        with blaming(path), open_bag(path) as bag:
            for topic, time_ns, raw in bag.messages({recorded[name].topic for name in topics}):
                if raw:
                    yield Event(time_ns, topic.lstrip("/"), bytes(raw))

    offers = {topic: (c.msgtype, _recorded_qos(c.ext)) for topic, c in recorded.items()}
    return Reel(offers, events, bag.remarks)


def _recorded_qos(recorded: Any) -> QoSProfile:
    """Reliability and durability, where all the recorded publishers agree. ROS 1 has latching."""
    offers = getattr(recorded, "offered_qos_profiles", [])
    lossy = offers and all(offer.reliability.name == "BEST_EFFORT" for offer in offers)
    latched = offers and all(offer.durability.name == "TRANSIENT_LOCAL" for offer in offers)
    return QoSProfile(
        depth=QUEUE_DEPTH,
        reliability=ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL
        if latched or getattr(recorded, "latching", 0)
        else DurabilityPolicy.VOLATILE,
    )
