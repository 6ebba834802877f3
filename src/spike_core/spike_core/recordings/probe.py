"""A topic's first messages, kept until its channels are settled."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.channels import channel_name, split_channel, with_px4_names
from spike_core.recordings.decoding import Decode, tolerant
from spike_core.recordings.fields import JOINT_STATE, NAMES_MARK, choose_fields, field_names
from spike_core.recordings.messages import JointLayouts, MessageReader, frame_of, stamp_of
from spike_core.timing.rates import ENOUGH_NS, ENOUGH_SAMPLES
from spike_core.timing.units import NO_STAMP, SECOND


class Probe:
    """`most` limits the messages that are kept, while other topics are awaited."""

    def __init__(self, topic: str, kind: str, decode: Decode, most: int | None = 20_000) -> None:
        self.topic, self.kind = topic, kind
        self._decode = tolerant(kind, decode)
        self.messages: deque[tuple[int, bytes]] = deque(maxlen=most)  # with arrival times
        self.undecodable = 0
        self.examples: list[Any] = []  # the first, decoded
        self.layouts = JointLayouts()

    def add(self, arrival_ns: int, raw: bytes) -> None:
        """Only those that settle the channels are checked here. The reader checks the rest."""
        if len(self.examples) < ENOUGH_SAMPLES or self.kind == JOINT_STATE:
            message = self._decode(raw)
            if message is None:
                self.undecodable += 1
                return
            if len(self.examples) < ENOUGH_SAMPLES:
                self.examples.append(message)
            if self.kind == JOINT_STATE:
                self.layouts.see(message)
        self.messages.append((arrival_ns, raw))

    def unreadable(self) -> SpikeError:
        return SpikeError(f"{self.topic}: its messages cannot be decoded as {self.kind}")

    def no_channels(self) -> SpikeError:
        if not (fields := field_names(self.kind, self.examples[0])):
            return SpikeError(f"{self.topic}: its messages hold no numbers")
        return SpikeError(
            f"{self.topic} has no default channels: name one of {listing(fields)}, "
            f"as {self.topic}:{fields[0]}"
        )

    def full(self, now_ns: int) -> bool:
        waited = bool(self.messages) and now_ns - self.messages[0][0] > ENOUGH_NS + SECOND // 2
        return waited or len(self.messages) >= ENOUGH_SAMPLES

    def span_ns(self) -> int:
        """What the messages cover: by their stamps or by their arrivals, whichever is more."""
        first, last = self.messages[0], self.messages[-1]
        stamps = [stamp_of(self._decode(raw)) for _, raw in (first, last)]
        return max(last[0] - first[0], 0 if NO_STAMP in stamps else stamps[1] - stamps[0])

    def frame_id(self) -> str:
        return frame_of(self._decode(self.messages[0][1])).partition(NAMES_MARK)[0]

    def channels(self, paths: Sequence[str], wanted: Sequence[str]) -> list[str]:
        """What this topic offers. If `wanted` names its channels outright, just those."""
        if not self.examples:
            raise self.unreadable()
        messages = [*self.examples, *self.layouts.examples.values()]
        topics_and_fields = [split_channel(channel) for channel in wanted]
        own = [field for topic, field in topics_and_fields if topic == self.topic]
        spelled = with_px4_names([field for _, field in topics_and_fields])
        try:
            fields = choose_fields(self.kind, messages, paths, spelled)
        except SpikeError as error:
            raise SpikeError(f"{self.topic}: {error}") from error
        if own and set(own) <= set(fields):
            fields = own
        return [channel_name(self.topic, field) for field in fields]

    def reader(self, channels: Sequence[str]) -> MessageReader:
        fields = [split_channel(channel)[1] for channel in channels]
        return MessageReader(self.kind, self._decode, fields, self.examples[0], self.layouts)
