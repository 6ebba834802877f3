"""One topic of a bag, gathered into a series."""

from array import array
from collections.abc import Iterator, Sequence

import numpy as np

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.channels import split_channel
from spike_core.recordings.fields import JOINT_STATE, QUANTITIES
from spike_core.recordings.messages import UNDECODABLE, MessageReader
from spike_core.recordings.probe import Probe
from spike_core.recordings.recording import SECOND, Series
from spike_core.timing.rates import ENOUGH_NS


class Collector:
    """It keeps 8 bytes a number, once the channels are settled."""

    def __init__(self, probe: Probe, paths: Sequence[str], wanted: Sequence[str]) -> None:
        self.probe, self._paths, self._wanted = probe, paths, wanted
        self._reader: MessageReader | None = None
        self._times, self._values = array("q"), array("d")
        self._mixed_rows = array("q")
        self._mixing = ""
        self._layouts_tried = 0

    def add(self, arrival_ns: int, raw: bytes) -> None:
        if self._reader is None:
            self.probe.add(arrival_ns, raw)
            if self.probe.full(arrival_ns) and self._has_its_joints():
                self._start()
            return
        sample = self._reader.read(raw)
        if sample is None:
            self.probe.undecodable += self._reader.refusal == UNDECODABLE
            return
        if self._reader.mixing:
            self._mixing = self._reader.mixing
            self._mixed_rows.append(len(self._times) // 2)
        self._times.extend((sample[0], arrival_ns))
        self._values.extend(sample[1])

    def series(self) -> Series | None:
        if self._reader is None and self.probe.messages:
            self._start()
        if not self._values:
            return None
        stamps, arrivals = np.frombuffer(self._times, np.int64).reshape(-1, 2).T
        samples = np.frombuffer(self._values).reshape(len(stamps), -1)
        mixed = np.isin(np.arange(len(stamps)), self._mixed_rows) if self._mixed_rows else None
        return Series(tuple(self._channels), samples, stamps, arrivals, mixed)

    def why_empty(self) -> SpikeError:
        return self.probe.no_channels() if self.probe.examples else self.probe.unreadable()

    def remarks(self) -> Iterator[str]:
        topic = self.probe.topic
        if count := self.probe.undecodable:
            yield f"{topic}: {count} of its messages cannot be decoded, and are left out"
        if count := len(self._mixed_rows):
            yield (
                f"{topic}: several publishers take turns ({self._mixing}), "
                f"so {count} of its messages count as stale"
            )
        if self._reader and not self._wanted and (late := self._late()):
            yield (
                f"left out unless named, as they are not in the first {ENOUGH_NS // SECOND} s: "
                f"{listing(late)}"
            )

    def _late(self) -> list[str]:
        offered = self.probe.channels(self._paths, ())
        return [channel for channel in offered if channel not in self._channels]

    def _has_its_joints(self) -> bool:
        """A slow publisher is given some seconds. One that is asked for has the whole bag."""
        if self.probe.kind != JOINT_STATE:
            return True
        layouts = len(self.probe.layouts.examples)
        if layouts == self._layouts_tried or self.probe.span_ns() < ENOUGH_NS:
            return False
        self._layouts_tried = layouts
        try:
            offered = self.probe.channels(self._paths, self._wanted)
        except SpikeError:
            return False
        fields = {split_channel(channel)[1] for channel in self._wanted}
        joints = {field for field in fields if field.partition(".")[0] in QUANTITIES}
        return joints <= {split_channel(channel)[1] for channel in offered}

    def _start(self) -> None:
        self._channels = self.probe.channels(self._paths, self._wanted)
        self._reader = self.probe.reader(self._channels)
        while self.probe.messages:
            self.add(*self.probe.messages.popleft())
