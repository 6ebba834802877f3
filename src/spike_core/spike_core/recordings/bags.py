"""Recordings from bags: the sensor topics, and any labels and segments beside them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.bag_file import BagFile, open_bag
from spike_core.recordings.bag_labels import LabelTopics
from spike_core.recordings.bag_times import on_one_clock
from spike_core.recordings.channels import require_order, split_channel, vector_of
from spike_core.recordings.collector import Collector
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import Recording, Series
from spike_core.recordings.selectors import expand_topics, parse_selectors
from spike_core.recordings.sensors import is_command, is_sensor, left_out
from spike_core.recordings.split_imu import blank_channels


def read_bag(path: Path, reading: Reading, label_topic: str = "") -> Recording:
    selectors, wanted = reading.topics, reading.channels
    with open_bag(path, reading.msg) as bag:
        paths = _sensor_topics(bag, selectors, wanted)
        sensors = {topic: Collector(bag.probe(topic), own, wanted) for topic, own in paths.items()}
        labels = LabelTopics(bag, label_topic)
        for topic, arrival_ns, raw in bag.messages({*sensors, *labels.topics}):
            if topic in sensors:
                sensors[topic].add(arrival_ns, raw)
            else:
                labels.add(topic, arrival_ns, raw)
        found = {topic: collector.series() for topic, collector in sensors.items()}
    empty = [topic for topic, series in found.items() if series is None]
    if empty and (selectors or len(empty) == len(found)):
        raise SpikeError(f"{sensors[empty[0]].why_empty()}{bag.type_source(empty[0])}")
    remarks = [*bag.remarks, *(text for one in sensors.values() for text in one.remarks())]
    remarks += (f"{kind} is defined by {file}" for kind, file in bag.definitions.used.items())
    if not selectors and (unused := [t for t in _commands(bag) if t not in sensors]):
        remarks.append(left_out(unused))
    blank = blank_channels((one.probe for one in sensors.values()), paths, wanted)
    series, moved = on_one_clock([_without(one, blank) for one in found.values() if one])
    recording = Recording(path.name, series)
    if not selectors:
        require_order(wanted, recording.channels)
    if dropped := sorted({vector_of(channel) for channel in blank - set(recording.channels)}):
        remarks.append(f"left out as the empty half of an IMU on two topics: {listing(dropped)}")
    return labels.annotated(recording).remarked(*remarks, *moved)


def _without(series: Series, blank: set[str]) -> Series:
    kept = [
        index
        for index, channel in enumerate(series.channels)
        if channel not in blank or series.samples[:, index].any()
    ]
    if len(kept) in (0, len(series.channels)):
        return series
    channels = tuple(series.channels[index] for index in kept)
    return replace(series, channels=channels, samples=series.samples[:, kept])


def _commands(bag: BagFile) -> list[str]:
    return [topic for topic, c in bag.topics.items() if is_command(topic, c.msgtype)]


def _sensor_topics(
    bag: BagFile, selectors: Sequence[str], wanted: Sequence[str]
) -> dict[str, list[str]]:
    if selectors:
        sensors = [topic for topic, c in bag.topics.items() if is_sensor(topic, c.msgtype)]
        named = expand_topics(parse_selectors(selectors), bag.topics, sensors)
        paths: dict[str, list[str]] = {}
        for topic, own in named.items():
            paths.setdefault(bag.find(topic), []).extend(own)
        return paths
    topics = {split_channel(channel)[0] for channel in wanted}
    if not topics or not topics <= bag.topics.keys():
        # A model that was trained on a command finds it in another namespace too.
        endings = tuple(f"/{topic.rpartition('/')[2]}" for topic in topics)
        topics = {topic for topic, c in bag.topics.items() if is_sensor(topic, c.msgtype)}
        topics |= {topic for topic in _commands(bag) if topic.endswith(endings)}
    if not topics:
        commands = f" ({left_out(_commands(bag))})" if _commands(bag) else ""
        raise SpikeError(
            f"none of {listing(bag.topics)} is a known sensor{commands}: use --topic TOPIC:FIELD"
        )
    return {topic: [] for topic in sorted(topics)}
