"""A user's corrections for a sensor that has changed: scales, offsets and rotations.

They belong to the sensor, not to a model. They apply to each sample as it is read, in the same way
from a file and from a topic.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.channels import selects
from spike_core.recordings.recording import Recording
from spike_core.recordings.vectors import rotation, turning, vectors_in

_NUMBERS = {"scale": 1, "offset": 1, "rotate": 3}
_FORM = re.compile(rf"(?:(.*\S)\s+)?({'|'.join(_NUMBERS)})\s+(.+)")
_FORMS = "'CHANNELS scale FACTOR', 'CHANNELS offset AMOUNT' or 'CHANNELS rotate ROLL PITCH YAW'"


class Correction(NamedTuple):
    text: str
    selector: str  # empty for every channel
    action: str
    numbers: tuple[float, ...]

    @classmethod
    def parse(cls, text: str) -> "Correction":
        match = _FORM.fullmatch(text.strip())
        try:
            numbers = tuple(map(float, match[3].split())) if match else ()
        except ValueError:
            numbers = ()
        if not match or len(numbers) != _NUMBERS[match[2]] or not math.isfinite(sum(numbers)):
            raise SpikeError(f"the correction {text!r} is not of the form {_FORMS}")
        return cls(text, match[1] or "", match[2], numbers)

    def places(self, channels: Sequence[str]) -> list[list[int]]:
        """Of each channel that it changes, or of each vector."""
        chosen = [
            place
            for place, channel in enumerate(channels)
            if selects(self.selector, channel) or selects(f":{self.selector}", channel)
        ]
        if self.action != "rotate":
            return [[place] for place in chosen]
        return [own for own in vectors_in(channels).values() if set(own) <= set(chosen)]


class Corrector:
    """All the corrections for one sensor's channels, in their order, as y = A x + b."""

    def __init__(self, corrections: Sequence[Correction], channels: Sequence[str]) -> None:
        matrix, offsets = np.eye(len(channels)), np.zeros(len(channels))
        for correction in corrections:
            places = correction.places(channels)
            step = np.eye(len(channels))
            if correction.action == "rotate":
                step = turning(len(channels), places, rotation(*correction.numbers))
            elif correction.action == "scale":
                step[[place for (place,) in places]] *= correction.numbers[0]
            else:
                offsets[[place for (place,) in places]] += correction.numbers[0]
            matrix, offsets = step @ matrix, step @ offsets
        # Without the zeros, so that a missing value spoils only the channels that need it.
        self._terms = [[(n, a) for n, a in enumerate(row) if a] for row in matrix.tolist()]
        self._offsets = offsets.tolist()

    def __call__(self, values: Sequence[float] | Array) -> list[float]:
        """For one sample, or for samples[channel, time]: both round alike."""
        corrected = []
        for terms, total in zip(self._terms, self._offsets, strict=True):
            for place, factor in terms:
                total = total + factor * values[place]
            corrected.append(total)
        return corrected


def correctors(texts: Sequence[str], sensors: Sequence[Sequence[str]]) -> list[Corrector]:
    """One for each sensor's channels. A correction that would change nothing is refused."""
    corrections = [Correction.parse(text) for text in texts]
    for correction in corrections:
        if not any(correction.places(channels) for channels in sensors):
            needed = "x, y and z" if correction.action == "rotate" else "channel"
            offered = listing(channel for channels in sensors for channel in channels)
            raise SpikeError(f"the correction {correction.text!r} finds no {needed} in {offered}")
    return [Corrector(corrections, channels) for channels in sensors]


def corrected(recording: Recording, texts: Sequence[str]) -> Recording:
    if not texts:
        return recording
    series = []
    own_correctors = correctors(texts, [one.channels for one in recording.series])
    for one, corrector in zip(recording.series, own_correctors, strict=True):
        samples = np.empty(one.samples.shape)
        for place, column in enumerate(corrector(one.samples.T.astype(np.float64))):
            samples[:, place] = column
        series.append(replace(one, samples=samples))
    return replace(recording, series=tuple(series))
