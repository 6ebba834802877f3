"""Why a sensor reads differently, in words, with the correction that would undo it."""

import math
from collections.abc import Iterator, Sequence
from enum import IntFlag
from functools import lru_cache, reduce
from itertools import product
from operator import or_
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.checks.features import Feature, Readings, pairs
from spike_core.checks.profile import Profile
from spike_core.recordings.channels import by_topic, split_channel
from spike_core.recordings.units import DEGREE, GRAVITY
from spike_core.recordings.vectors import rotation, turning, vectors_in

# What a reading would have to be multiplied by, and the unit that it then probably has.
_OTHER_UNITS = {
    "angular_velocity": ((DEGREE, "degrees"), (1 / DEGREE, "radians, and not degrees")),
    "linear_acceleration": (
        (GRAVITY, "g"),
        (GRAVITY / 1000, "mg"),
        (1 / GRAVITY, "m/s^2, and not g"),
    ),
}
_MOST_SENSORS = 4  # that are tried in other mountings, each of which costs time
_SLANTS = (20, -20, 45, -45)  # degrees about one axis
_MANY_REPEATS = 0.25
_OTHER_SCALE = 8  # times the spread


class Change(IntFlag):
    """The kinds that travel with the spikes."""

    RANGE = 1
    DEAD = 2
    UNITS = 4
    TURNED = 8


class Cause(NamedTuple):
    change: Change
    text: str
    slant: bool = False  # a turn by less than a right angle


def accepted_bits(*changes: int) -> int:
    """What teaching under these changes vouches for. A cause is not named in every piece."""
    bits = reduce(or_, changes, 0)
    return bits and bits | Change.RANGE.value


@lru_cache(maxsize=4)
def common_causes(channels: tuple[str, ...], turns: bool) -> tuple[Readings, list[Cause]]:
    """The sensor as it is, and then as each cause's correction would make it."""
    undoings = [*_other_units(channels), *(_other_mountings(channels) if turns else ())]
    matrices = [np.eye(len(channels)), *(matrix for matrix, _ in undoings)]
    return Readings.of(matrices), [cause for _, cause in undoings]


def dead_channel(values: Array, profile: Profile, channels: Sequence[str]) -> Cause | None:
    """One that stands still in this piece, and did in no typical one."""
    repeats = slice(Feature.REPEATS * len(channels), (Feature.REPEATS + 1) * len(channels))
    most = profile.typical[:, repeats].max(axis=0) * profile.tolerances[repeats]
    for place in np.flatnonzero((values[repeats] == 1) & (most < 0.95)).tolist():
        return Cause(Change.DEAD, f"{channels[place]} does not move: dead, or at its limit?")
    return None


def furthest_feature(values: Array, profile: Profile, channels: Sequence[str]) -> Cause:
    """The way in which a piece differs most from the nearest typical one."""
    usual = profile.nearest(values[None])[0]
    worst = int(np.argmax(np.abs(values - usual) / profile.tolerances))
    feature, place = divmod(worst, len(channels))
    spread = Feature.SPREAD * len(channels) + place
    if feature == Feature.LEVEL and abs(values[spread] - usual[spread]) > math.log(_OTHER_SCALE):
        worst, feature = spread, Feature.SPREAD  # other units move the level too
    more = values[worst] > usual[worst]
    if feature == Feature.LEVEL:
        text = f"has a {'higher' if more else 'lower'} level than in training: an offset or a tilt?"
    elif feature == Feature.SPREAD:
        times = math.exp(abs(values[worst] - usual[worst]))
        size = f"about {float(f'{times:.1g}'):g} times {'more' if more else 'less'}"
        text = f"moves {size} than in training: other units, or something new?"
    elif feature == Feature.REPEATS and values[worst] - usual[worst] > _MANY_REPEATS:
        text = "repeats its values more than in training: a lower rate?"
    elif feature < len(Feature):
        faster = more == (feature == Feature.PACE)
        text = f"changes {'faster' if faster else 'slower'} than in training: a filter or a rate?"
    else:
        place, other = pairs(len(channels))[worst - len(Feature) * len(channels)]
        text = f"moves with {channels[other]} as it did not in training: another mounting?"
    return Cause(Change.RANGE, f"{channels[place]} {text}")


def _other_units(channels: Sequence[str]) -> Iterator[tuple[Array, Cause]]:
    for name, places in vectors_in(channels).items():
        for factor, unit in _OTHER_UNITS.get(split_channel(name)[1], ()):
            size = f"{max(factor, 1 / factor):.0f} times {'larger' if factor < 1 else 'smaller'}"
            selector = name if len(by_topic(channels)) > 1 else split_channel(name)[1]
            text = f"{name} is {size} than in training: {unit}?"
            remedy = f"Try the correction '{selector} scale {factor:.6g}'"
            matrix = turning(len(channels), [places], factor * np.eye(3))
            yield matrix, Cause(Change.UNITS, f"{text} {remedy}")


def _other_mountings(channels: Sequence[str]) -> Iterator[tuple[Array, Cause]]:
    """The 23 other ways to mount a box, and slants. A sensor's vectors all turn together."""
    angles = sorted(product((0, 90, -90, 180), repeat=3), key=np.count_nonzero)
    turns: dict[bytes, tuple[int, ...]] = {}
    for own in angles:
        turns.setdefault(rotation(*own).astype(int).tobytes(), own)
    slants = [(np.eye(3, dtype=int)[axis] * d).tolist() for axis in range(3) for d in _SLANTS]
    sensors: dict[str, list[list[int]]] = {}
    for name, places in vectors_in(channels).items():
        sensors.setdefault(split_channel(name)[0], []).append(places)
    for topic, vectors in list(sensors.items())[:_MOST_SENSORS]:
        selector = f"{topic} " if len(sensors) > 1 else ""
        for roll, pitch, yaw in [*list(turns.values())[1:], *slants]:
            slant = bool((roll + pitch + yaw) % 90)
            text = f"{topic or 'the sensor'} seems to be mounted another way than in training."
            advice = "Measure it: the correction is near" if slant else "Try the correction"
            remedy = f"{advice} '{selector}rotate {roll} {pitch} {yaw}'"
            matrix = turning(len(channels), vectors, rotation(roll, pitch, yaw))
            yield matrix, Cause(Change.TURNED, f"{text} {remedy}", slant)
