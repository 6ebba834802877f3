"""What would help: the same study with fewer channels, other windows and less data."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array, f32
from spike_core.encoders.frontend import SHORTEST_WINDOW
from spike_core.study.encoded import Encoded
from spike_core.study.margin import standard_error

_MOST_CHANNEL_SETS = 8
_WINDOW_FACTORS = (0.25, 0.5, 2, 4)
_SHARES, _DRAWS = (0.25, 0.5, 0.75), 6
_LEAST_GAIN = 0.01


class Effect(NamedTuple):
    gain: float  # in accuracy
    clear: bool  # it is more than a point, and twice what chance would give


class ChannelWorth(NamedTuple):
    without: Effect
    alone: Effect


def effect(variant: Encoded, plain: Encoded, right: Array) -> Effect:
    """`right` is the plain one's. Span by span, since another window has other examples."""
    own = np.bincount(variant.spans, variant.right()) / np.bincount(variant.spans)
    gains = own[plain.spans] - right
    error, gain = standard_error(gains, plain.groups), float(gains.mean())
    return Effect(gain, error is not None and abs(gain) > max(2 * error, _LEAST_GAIN))


def channel_worths(banks: Mapping[str, Encoded]) -> Iterator[tuple[str, ChannelWorth]]:
    """Each bank of neurons reads its own channels. So leaving one out changes nothing else."""

    def joined(names: Sequence[str]) -> Encoded:
        features = np.hstack([banks[name].features for name in names])
        return replace(banks[names[0]], features=features / f32(math.sqrt(len(names))))

    plain = joined(list(banks))
    right = plain.right()
    for name, alone in banks.items():
        without = joined([other for other in banks if other != name])
        yield name, ChannelWorth(effect(without, plain, right), effect(alone, plain, right))


def channel_sets(channels: Sequence[str]) -> dict[str, list[int]]:
    """Each channel alone. Of many, those that share a name, or else runs of neighbours."""
    for varying in ("$", r"[._ ]?[xyz]$|\d+"):
        sets: dict[str, list[int]] = {}
        for place, channel in enumerate(channels):
            sets.setdefault(re.sub(varying, "*" * (varying != "$"), channel), []).append(place)
        if 1 < len(sets) <= _MOST_CHANNEL_SETS:
            return sets
    if len(channels) == 1:
        return {}
    runs = np.array_split(np.arange(len(channels)), _MOST_CHANNEL_SETS)
    names = (dict.fromkeys((channels[run[0]], channels[run[-1]])) for run in runs)
    return {" to ".join(ends): run.tolist() for ends, run in zip(names, runs, strict=True)}


def other_windows(window: int) -> list[int]:
    windows = (round(factor * window) for factor in _WINDOW_FACTORS)
    return [own for own in windows if SHORTEST_WINDOW <= own <= limits.WINDOW_TICKS]


def learning_curve(encoded: Encoded, right: Array) -> dict[float, float]:
    """The accuracy by the share of each class's recordings that is trained on."""
    rng, curve = np.random.default_rng(0), defaultdict(list)
    first_labels = encoded.labels[np.unique(encoded.groups, return_index=True)[1]]
    for _ in range(_DRAWS):
        by_class = [
            rng.permutation(np.flatnonzero(first_labels == label))
            for label in np.unique(first_labels)
        ]
        for share in _SHARES:
            # At least two, so that one is left when the other is held out.
            taken = np.concatenate([own[: max(2, round(share * len(own)))] for own in by_class])
            accuracy = encoded.right(np.isin(encoded.groups, taken)).mean()
            curve[len(taken) / len(first_labels)].append(accuracy)
    return {share: float(np.mean(own)) for share, own in curve.items()} | {1.0: float(right.mean())}
