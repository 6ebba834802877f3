"""Live topics to ticks: find their channels and rate from the first messages, then sample."""

from collections.abc import Mapping, Sequence
from itertools import islice

from spike_core.base import limits
from spike_core.base.errors import SpikeError, listing
from spike_core.base.node_settings import InputSettings
from spike_core.recordings.decoding import Decode
from spike_core.recordings.messages import PROBE_MESSAGES, MessageReader, Probe
from spike_core.recordings.recording import SECOND
from spike_core.sampling.grid import rate_of, select_channels
from spike_core.sampling.holder import Holder
from spike_core.sampling.sampler import Sampler
from spike_core.sampling.source import Source

_UNDECODABLE = "undecodable messages"


class MixedError(SpikeError):
    def __init__(self, topic: str, cause: str) -> None:
        super().__init__(f"{topic}: several sensors share it ({cause})")
        self.topic = topic


class Intake:
    """`paths` has the fields chosen on each topic, and is empty if any sensor will do.

    With no `channels` or no `tick_rate`, they are taken from what the topics carry.
    """

    def __init__(
        self,
        settings: InputSettings,
        paths: Mapping[str, Sequence[str]],
        channels: Sequence[str],
        tick_rate: float,
    ) -> None:
        self._settings, self._paths = settings, paths
        self.channels, self.tick_rate = tuple(channels), tick_rate
        self.frame_id = ""  # of the first sensor in use that has one
        self.probes: dict[str, Probe] = {}
        self.sampler: Sampler | None = None
        self.rivalry: dict[str, str] = {}  # topics that the middleware shows to be mixed, and why
        self._readers: dict[str, tuple[int, MessageReader]] = {}

    @property
    def sources(self) -> dict[str, Source]:
        sources = self.sampler.sources if self.sampler else []
        return dict(zip(self._readers, sources, strict=True))

    def add_topic(self, topic: str, kind: str, decode: Decode) -> None:
        self.probes.setdefault(topic, Probe(topic, kind, decode))

    def fields_of(self, topic: str) -> Sequence[str]:
        """Those in use, once sampling has begun."""
        return self._readers[topic][1].fields if topic in self._readers else ()

    def mixing(self, topic: str) -> str:
        """Why a topic in use seems to be a mix of several sensors, if it does."""
        return self._readers[topic][1].mixing or self.rivalry.get(topic, "")

    def receive(self, topic: str, raw: bytes, arrival_ns: int) -> None:
        sampler = self.sampler
        if sampler is None:
            self.probes[topic].add(arrival_ns, raw)
        elif entry := self._readers.get(topic):
            index, reader = entry
            source = sampler.sources[index]
            sample = reader.read(raw)
            if sample is None:
                source.faults[_UNDECODABLE] += 1
                source.undecodable_ns = arrival_ns
                return
            if reader.mixing or self.rivalry or source.mixed:
                sampler.set_mixed(index, bool(self.mixing(topic)))
            sampler.push(index, sample[0], arrival_ns, sample[1])

    def try_start(self, now_ns: int) -> str:
        """Start sampling, or say what is awaited. Raises if the topics can never do."""
        heard = {topic: probe for topic, probe in sorted(self.probes.items()) if probe.messages}
        for topic, probe in self.probes.items():
            if probe.undecodable and topic not in heard and (topic in self._paths or not heard):
                raise probe.unreadable()
        if silent := [topic for topic in self._paths if topic not in heard]:
            return f"no messages on {listing(silent)}"
        if not heard:
            return "no sensor topic is publishing"
        probes = [heard[topic] for topic in self._paths or heard]
        full = all(probe.full(now_ns) for probe in probes)
        # With no topics named, the first one heard must not win over one that is just behind it.
        early = (
            not self._paths and 0 <= now_ns - min(p.messages[0][0] for p in probes) < SECOND // 2
        )
        if early or not (full or (self.channels and self.tick_rate)):
            return "measuring the sensors"
        try:
            self._start(probes)
        except SpikeError:
            if full:
                raise
            return "measuring the sensors"  # a missing joint may be in the next message
        return ""

    def _start(self, probes: list[Probe]) -> None:
        offered = [
            probe.channels(self._paths.get(probe.topic, ()), self.channels) for probe in probes
        ]
        for probe, names in zip(probes, offered, strict=True):
            if not names and (probe.topic in self._paths or not any(offered)):
                raise SpikeError(
                    f"{probe.topic} has no default channels: name a field, as {probe.topic}:FIELD"
                )
        channels = self.channels or tuple(name for names in offered for name in names)
        limits.require("channels", len(channels), limits.CHANNELS)
        try:
            used, columns = select_channels(offered, channels)
        except SpikeError as error:
            raise SpikeError(f"{listing(probe.topic for probe in probes)}: {error}") from error
        for index in () if self.tick_rate else used:
            self._require_unmixed(probes[index], offered[index])
        rate = self.tick_rate or max(rate_of(probes[index].times_ns()) for index in used)
        limits.require("samples per second", rate, limits.TICK_RATE)
        if not rate:
            raise SpikeError("the messages show no rate: set tick_rate")
        self.channels, self.tick_rate = channels, rate
        for place, (index, own) in enumerate(used.items()):
            reader = probes[index].reader([offered[index][column] for column in own])
            self._readers[probes[index].topic] = place, reader
            self.frame_id = self.frame_id or probes[index].frame_id()
        kind = Holder if self._settings.clock == "node" else Sampler
        self.sampler = kind(
            [len(own) for own in used.values()], columns, rate, self._settings.timeout_s
        )
        for topic, source in self.sources.items():
            if count := self.probes[topic].undecodable:
                source.faults[_UNDECODABLE] = count
        waiting = [
            (at, topic, raw) for topic in self._readers for at, raw in self.probes[topic].messages
        ]
        for arrival_ns, topic, raw in sorted(waiting, key=lambda message: message[0]):
            self.receive(topic, raw, arrival_ns)
        for probe in self.probes.values():
            probe.messages.clear()

    def _require_unmixed(self, probe: Probe, channels: Sequence[str]) -> None:
        """A rate that is measured on a mix of sensors would stay wrong for good."""
        reader = probe.reader(channels)
        for _, raw in islice(probe.messages, PROBE_MESSAGES):
            reader.read(raw)
        if cause := reader.mixing or self.rivalry.get(probe.topic):
            while len(probe.messages) > PROBE_MESSAGES:  # the next try is on the newest
                probe.messages.popleft()
            raise MixedError(probe.topic, cause)
