"""Live topics to ticks: find their channels and rate from the first messages, then sample."""

from collections.abc import Mapping, Sequence

from spike_core.base import limits
from spike_core.base.errors import SpikeError, listing
from spike_core.base.node_settings import InputSettings
from spike_core.recordings.channels import require_order
from spike_core.recordings.corrections import Corrector, correctors
from spike_core.recordings.decoding import Decode
from spike_core.recordings.fields import JOINT_STATE
from spike_core.recordings.messages import UNDECODABLE, MessageReader
from spike_core.recordings.probe import Probe
from spike_core.recordings.recording import SECOND
from spike_core.recordings.selectors import expand_topics, has_wildcard
from spike_core.recordings.sensors import is_sensor
from spike_core.recordings.split_imu import blank_channels
from spike_core.sampling.grid import select_channels
from spike_core.sampling.holder import Holder
from spike_core.sampling.opening import fastest_rate, has_opened
from spike_core.sampling.sampler import Sampler
from spike_core.sampling.source import Source
from spike_core.timing.rates import ENOUGH_NS

_UNDECODABLE = "undecodable messages"
_MEASURING = "measuring the sensors"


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
        self._settings, self._selectors = settings, paths
        self._paths = paths  # with the wildcards among the topics expanded
        self.channels, self.tick_rate = tuple(channels), tick_rate
        # The calibration watches the same messages, so waiting this long delays nothing.
        self._opening_ns = min(round(settings.calibration_s * SECOND), ENOUGH_NS)
        self._any_channels = not channels
        self.frame_id = ""  # of the first sensor in use that has one
        self.probes: dict[str, Probe] = {}
        self.sampler: Sampler | None = None
        self.rivalry: dict[str, str] = {}  # topics that the middleware shows to be mixed, and why
        self._readers: dict[str, tuple[int, MessageReader]] = {}
        self._correctors: list[Corrector] = []  # for each of the readers, if there are corrections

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

    def late_channels(self, topic: str) -> list[str]:
        """Joints that would be in use, had they been there at the start."""
        probe = self.probes[topic]
        if not self._any_channels or probe.kind != JOINT_STATE:
            return []
        offered = probe.channels(self._paths.get(topic, ()), ())
        return [channel for channel in offered if channel not in self.channels]

    def receive(self, topic: str, raw: bytes, arrival_ns: int) -> None:
        sampler = self.sampler
        if sampler is None:
            self.probes[topic].add(arrival_ns, raw)
        elif entry := self._readers.get(topic):
            index, reader = entry
            source = sampler.sources[index]
            sample = reader.read(raw)
            if sample is None:
                source.refusal = reader.refusal
                source.refused_ns = arrival_ns
                if reader.refusal == UNDECODABLE:
                    source.faults[_UNDECODABLE] += 1
                return
            if reader.mixing or self.rivalry or source.mixed:
                sampler.set_mixed(index, bool(self.mixing(topic)))
            values = self._correctors[index](sample[1]) if self._correctors else sample[1]
            sampler.push(index, sample[0], arrival_ns, values)

    def try_start(self, now_ns: int) -> str:
        """Start sampling, or say what is awaited. Raises if the topics can never do."""
        sensors = [topic for topic, probe in self.probes.items() if is_sensor(topic, probe.kind)]
        self._paths = expand_topics(self._selectors, self.probes, sensors)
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
        open_ended = not self._selectors or any(map(has_wildcard, self._selectors))
        early = open_ended and 0 <= now_ns - min(p.messages[0][0] for p in probes) < SECOND // 2
        if early or not (full or (self.channels and self.tick_rate)):
            return _MEASURING
        joints = [probe for probe in probes if probe.kind == JOINT_STATE and not self.channels]
        if not all(has_opened(probe, self._opening_ns, now_ns) for probe in joints):
            return _MEASURING  # a slow publisher may have more of them
        try:
            self._start(probes, now_ns)
        except SpikeError:
            if full:
                raise  # but a missing joint may still come, and the next try then finds it
        return "" if self.sampler else _MEASURING

    def _start(self, probes: list[Probe], now_ns: int) -> None:
        offered = [
            probe.channels(self._paths.get(probe.topic, ()), self.channels) for probe in probes
        ]
        blank = blank_channels(probes, self._paths, self.channels)
        offered = [[name for name in names if name not in blank] for names in offered]
        for probe, names in zip(probes, offered, strict=True):
            if not names and (probe.topic in self._paths or not any(offered)):
                raise probe.no_channels()
        channels = self.channels or tuple(name for names in offered for name in names)
        limits.require("channels", len(channels), limits.CHANNELS)
        if not self._selectors:
            require_order(channels, [name for names in offered for name in names])
        try:
            used, columns = select_channels(offered, channels)
        except SpikeError as error:
            raise SpikeError(f"{listing(probe.topic for probe in probes)}: {error}") from error
        sensors = [(probes[n], offered[n], self.rivalry.get(probes[n].topic, "")) for n in used]
        rate = self.tick_rate or fastest_rate(sensors, self._opening_ns, now_ns)
        if rate is None:
            return
        limits.require("samples per second", rate, limits.TICK_RATE)
        if not rate:
            raise SpikeError("the messages show no rate: set tick_rate")
        read = {index: [offered[index][column] for column in own] for index, own in used.items()}
        if self._settings.corrections:
            self._correctors = correctors(self._settings.corrections, list(read.values()))
        self.channels, self.tick_rate = channels, rate
        for place, (index, names) in enumerate(read.items()):
            reader = probes[index].reader(names)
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
