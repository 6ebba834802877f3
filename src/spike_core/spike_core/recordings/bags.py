"""Recordings from bags: the sensor topics, and any labels and segments beside them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spike_core.base.errors import SpikeError, listing, suggestion
from spike_core.recordings.bag_file import LESSON, SEGMENT, TEACH, BagFile, open_bag
from spike_core.recordings.bag_lessons import taught_intervals
from spike_core.recordings.bag_times import NoteClock, on_one_clock
from spike_core.recordings.channels import split_channel
from spike_core.recordings.collector import Collector
from spike_core.recordings.fields import parse_selectors
from spike_core.recordings.labels import in_order
from spike_core.recordings.messages import nanoseconds
from spike_core.recordings.probe import Probe
from spike_core.recordings.recording import SECOND, Interval, Recording
from spike_core.recordings.sensors import is_command, is_sensor, left_out

_STRING = "std_msgs/msg/String"


def read_bag(
    path: Path, selectors: Sequence[str], wanted: Sequence[str], label_topic: str = ""
) -> Recording:
    with open_bag(path) as bag:
        paths = _sensor_topics(bag, selectors, wanted)
        sensors = {
            topic: Collector(
                Probe(topic, bag.topics[topic].msgtype, bag.decoder(topic), most=None), own, wanted
            )
            for topic, own in paths.items()
        }
        decoders = {topic: bag.decoder(topic) for topic in _note_topics(bag, label_topic)}
        notes: dict[str, list[tuple[int, Any]]] = defaultdict(list)
        for topic, arrival_ns, raw in bag.messages({*sensors, *decoders}):
            if topic in sensors:
                sensors[topic].add(arrival_ns, raw)
            else:
                notes[bag.topics[topic].msgtype].append((arrival_ns, decoders[topic](raw)))
        found = {topic: collector.series() for topic, collector in sensors.items()}
        empty = [topic for topic, series in found.items() if series is None]
        if empty and (selectors or len(empty) == len(found)):
            raise sensors[empty[0]].why_empty()
        remarks = [remark for collector in sensors.values() for remark in collector.remarks()]
        if not selectors and (unused := [t for t in _commands(bag) if t not in sensors]):
            remarks.append(left_out(unused))
    series, moved = on_one_clock(list(filter(None, found.values())))
    return _annotated(Recording(path.name, series).remarked(*remarks, *moved), notes)


def _commands(bag: BagFile) -> list[str]:
    return [topic for topic, c in bag.topics.items() if is_command(topic, c.msgtype)]


def _sensor_topics(
    bag: BagFile, selectors: Sequence[str], wanted: Sequence[str]
) -> dict[str, list[str]]:
    if selectors:
        return {_find(bag, topic): paths for topic, paths in parse_selectors(selectors).items()}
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


def _find(bag: BagFile, topic: str) -> str:
    for name in (topic, f"/{topic}"):
        if name in bag.topics:
            return name
    hint = suggestion(topic, bag.topics) or f", only {listing(bag.topics)}"
    raise SpikeError(f"there is no topic {topic}{hint}")


def _note_topics(bag: BagFile, label_topic: str) -> list[str]:
    kinds = {topic: connection.msgtype for topic, connection in bag.topics.items()}
    if label_topic:
        labels = [_find(bag, label_topic)]
        if kinds[labels[0]] not in (_STRING, TEACH, LESSON):
            raise SpikeError(
                f"{label_topic} is a {kinds[labels[0]]}, not a String, Teach or Lesson"
            )
    else:
        named = [
            t for t, kind in kinds.items() if kind == _STRING and t.endswith(("/label", "/labels"))
        ]
        labels = [topic for topic, kind in kinds.items() if kind == TEACH] or named
        # Further classifiers lie in namespaces below the first, and answer other questions.
        answers = [topic for topic, kind in kinds.items() if kind == LESSON]
        labels += sorted(answers, key=lambda topic: (topic.count("/"), topic))[:1]
    return labels + [topic for topic, kind in kinds.items() if kind == SEGMENT]


def _annotated(recording: Recording, notes: dict[str, list[tuple[int, Any]]]) -> Recording:
    clock = NoteClock(max(recording.series, key=lambda series: len(series.samples)))
    finish = recording.extent.end_ns

    def span(arrival_ns: int, note: Any) -> tuple[int, int]:
        start, end = (clock.moved(nanoseconds(t), arrival_ns) for t in (note.start, note.end))
        return start, end

    # A String holds until the next one. An empty one starts an unlabelled stretch.
    labels = [Interval(clock.at(at), finish, note.data.strip()) for at, note in notes[_STRING]]
    # The answers tell of held labels too, and of which lessons were refused or undone.
    answers = ((Interval(*span(at, note), note.label), note) for at, note in notes[LESSON])
    taught = taught_intervals(answers, recording.extent)
    labels += taught or ()
    for at, note in notes[TEACH] if taught is None else ():
        start, end = span(at, note)
        end = end or clock.at(at)
        labels.append(Interval(start or end - round(note.last_s * SECOND), end, note.label))
    ends = {start: end or finish for start, end in (span(*mark) for mark in notes[SEGMENT])}
    intervals = tuple(interval for interval in in_order(labels) if interval.label)
    return replace(
        recording, intervals=intervals, segments=in_order(map(Interval, ends, ends.values()))
    )
