"""The labels and segments that a bag holds on topics of their own."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from spike_core.base.errors import SpikeError
from spike_core.recordings.bag_file import BagFile
from spike_core.recordings.bag_lessons import taught_intervals
from spike_core.recordings.bag_times import NoteClock
from spike_core.recordings.bag_types import LESSON, SEGMENT, TEACH
from spike_core.recordings.labels import in_order
from spike_core.recordings.messages import nanoseconds
from spike_core.recordings.recording import SECOND, Interval, Recording

_STRING = "std_msgs/msg/String"


class LabelTopics:
    """With no `label_topic`, they are found by their types and names."""

    def __init__(self, bag: BagFile, label_topic: str) -> None:
        self.topics = {topic: bag.topics[topic].msgtype for topic in _note_topics(bag, label_topic)}
        self._decoders = {topic: bag.decoder(topic) for topic in self.topics}
        self._notes: dict[str, list[tuple[int, Any]]] = defaultdict(list)

    def add(self, topic: str, arrival_ns: int, raw: bytes) -> None:
        self._notes[self.topics[topic]].append((arrival_ns, self._decoders[topic](raw)))

    def annotated(self, recording: Recording) -> Recording:
        return _annotated(recording, self._notes)


def _note_topics(bag: BagFile, label_topic: str) -> list[str]:
    kinds = {topic: connection.msgtype for topic, connection in bag.topics.items()}
    if label_topic:
        labels = [bag.find(label_topic)]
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
