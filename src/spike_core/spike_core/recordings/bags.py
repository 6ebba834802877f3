"""Recordings from bags: the sensor topics, and any labels and segments beside them."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spike_core.base.errors import SpikeError, listing, suggestion
from spike_core.recordings.bag_file import LESSON, SEGMENT, TEACH, BagFile, open_bag
from spike_core.recordings.bag_lessons import taught_intervals
from spike_core.recordings.channels import split_channel
from spike_core.recordings.fields import parse_selectors
from spike_core.recordings.labels import in_order
from spike_core.recordings.messages import MessageReader, Probe, nanoseconds
from spike_core.recordings.recording import SECOND, Interval, Recording, Series
from spike_core.recordings.sensors import is_command, is_sensor, left_out

_STRING = "std_msgs/msg/String"


class _Collector:
    """One topic's samples, at 8 bytes a number."""

    def __init__(self, probe: Probe, paths: Sequence[str], wanted: Sequence[str]) -> None:
        self._probe, self._paths, self._wanted = probe, paths, wanted
        self._reader: MessageReader | None = None
        self._times, self._values = array("q"), array("d")
        self._mixed_rows = array("q")
        self._mixing = ""

    def add(self, arrival_ns: int, raw: bytes) -> None:
        if self._reader is None:
            self._probe.add(arrival_ns, raw)
            if self._probe.full(arrival_ns):
                self._start()
            return
        sample = self._reader.read(raw)
        if sample is None:
            self._probe.undecodable += 1
            return
        if self._reader.mixing:
            self._mixing = self._reader.mixing
            self._mixed_rows.append(len(self._times) // 2)
        self._times.extend((sample[0], arrival_ns))
        self._values.extend(sample[1])

    def series(self) -> Series | None:
        if self._reader is None and self._probe.messages:
            self._start()
        if not self._values:
            return None
        stamps, arrivals = np.frombuffer(self._times, np.int64).reshape(-1, 2).T
        samples = np.frombuffer(self._values).reshape(len(stamps), -1)
        mixed = np.isin(np.arange(len(stamps)), self._mixed_rows) if self._mixed_rows else None
        return Series(tuple(self._channels), samples, stamps, arrivals, mixed)

    def why_empty(self) -> SpikeError:
        topic = self._probe.topic
        if self._reader is None:
            return self._probe.unreadable()
        return SpikeError(f"{topic} has no default channels: name a field, as {topic}:FIELD")

    def remarks(self) -> Iterator[str]:
        topic = self._probe.topic
        if count := self._probe.undecodable:
            yield f"{topic}: {count} of its messages cannot be decoded, and are left out"
        if count := len(self._mixed_rows):
            yield (
                f"{topic}: several publishers take turns ({self._mixing}), "
                f"so {count} of its messages count as stale"
            )

    def _start(self) -> None:
        self._channels = self._probe.channels(self._paths, self._wanted)
        self._reader = self._probe.reader(self._channels)
        while self._probe.messages:
            self.add(*self._probe.messages.popleft())


def read_bag(
    path: Path, selectors: Sequence[str], wanted: Sequence[str], label_topic: str = ""
) -> Recording:
    with open_bag(path) as bag:
        paths = _sensor_topics(bag, selectors, wanted)
        sensors = {
            topic: _Collector(
                Probe(topic, bag.topics[topic].msgtype, bag.decoder(topic)), own, wanted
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
    series = tuple(filter(None, found.values()))
    return _annotated(Recording(path.name, series, remarks=tuple(remarks)), notes)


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
    lead = max(recording.series, key=lambda series: len(series.samples))
    times, arrivals = lead.times_ns, np.ascontiguousarray(lead.arrivals_ns)
    finish = recording.extent.end_ns

    def stamp_at(arrival_ns: int) -> int:
        """The sensors' clock need not be the recorder's."""
        nearest = min(int(np.searchsorted(arrivals, arrival_ns)), len(times) - 1)
        return int(arrival_ns + times[nearest] - arrivals[nearest])

    # A String holds until the next one. An empty one starts an unlabelled stretch.
    labels = [Interval(stamp_at(at), finish, note.data.strip()) for at, note in notes[_STRING]]
    # The answers tell of held labels too, and of which lessons were refused or undone.
    taught = taught_intervals((note for _, note in notes[LESSON]), recording.extent)
    labels += taught or ()
    for at, note in notes[TEACH] if taught is None else ():
        end = nanoseconds(note.end) or stamp_at(at)
        labels.append(
            Interval(nanoseconds(note.start) or end - round(note.last_s * SECOND), end, note.label)
        )
    ends = {nanoseconds(note.start): nanoseconds(note.end) or finish for _, note in notes[SEGMENT]}
    intervals = tuple(interval for interval in in_order(labels) if interval.label)
    return replace(
        recording, intervals=intervals, segments=in_order(map(Interval, ends, ends.values()))
    )
