"""An IMU on two topics, as a RealSense sends it: each has one vector, and zeros for the other."""

from collections.abc import Iterable, Mapping, Sequence

from spike_core.recordings.channels import channel_name
from spike_core.recordings.fields import DEFAULT_PATHS, IMU, leaves
from spike_core.recordings.probe import Probe


def blank_channels(
    probes: Iterable[Probe], paths: Mapping[str, Sequence[str]], wanted: Sequence[str]
) -> set[str]:
    """The zeros of such a pair, but for any that the user or a model names."""
    blanks: dict[str, str] = {}
    for probe in probes:
        zeros = [v for v in DEFAULT_PATHS[IMU] if probe.kind == IMU and _is_zero(probe, v)]
        if len(zeros) == 1:
            blanks[probe.topic] = zeros[0]
    if len(set(blanks.values())) < 2:  # a lone gyroscope that reads zero may be at rest
        return set()
    return {
        channel_name(topic, f"{vector}.{axis}")
        for topic, vector in blanks.items()
        for axis in "xyz"
        if not paths.get(topic)
    } - set(wanted)


def _is_zero(probe: Probe, vector: str) -> bool:
    return not any(x for message in probe.examples for _, x in leaves(getattr(message, vector)))
