"""A scrolling picture of the spikes, under a band that shows the label."""

import numpy as np
from PIL import Image, ImageDraw

from spike_core.base.arrays import Array
from spike_core.base.errors import printable
from spike_core.network.decision import Label, Status

TICKS, NEURONS = 400, 200
_BAND = 28
_COLOURS = {Status.OK: (22, 110, 60), Status.UNKNOWN: (110, 110, 110)}
_INVALID = 170, 40, 40


class ScrollingRaster:
    """The last TICKS ticks of the first NEURONS neurons."""

    def __init__(self) -> None:
        self._ring, self._next = np.zeros((TICKS, NEURONS), np.uint8), 0
        self.neurons = NEURONS

    def add(self, spikes: Array) -> None:
        shown = spikes[-TICKS:, :NEURONS]
        self.neurons = max(shown.shape[1], 1)
        self._ring[(self._next + np.arange(len(shown))) % TICKS, : shown.shape[1]] = shown
        self._next += len(shown)

    @property
    def spikes(self) -> Array:
        """[tick, neuron], the newest last."""
        return np.roll(self._ring[:, : self.neurons], -self._next % TICKS, axis=0)

    def image(self, label: Label | None) -> Array:
        """RGB [row, column, 3]."""
        raster = Image.fromarray(255 - 255 * self.spikes.T).resize(
            (TICKS, NEURONS), Image.Resampling.NEAREST
        )
        colour = _COLOURS.get(label.status, _INVALID) if label else _COLOURS[Status.UNKNOWN]
        picture = Image.new("RGB", (TICKS, NEURONS + _BAND), colour)
        picture.paste(raster, (0, _BAND))
        band = Image.new("RGB", (TICKS // 2, _BAND // 2), colour)  # drawn small, as the font is
        text = caption(label).encode("ascii", "backslashreplace").decode()
        ImageDraw.Draw(band).text((3, 1), text, fill="white")
        picture.paste(band.resize((TICKS, _BAND)), (0, 0))
        return np.asarray(picture)


def caption(label: Label | None) -> str:
    if label is None:
        return "no label yet"
    return name_of(label) + f" {label.confidence:.0%}" * (label.status == Status.OK)


def name_of(label: Label) -> str:
    plain = label.status in (Status.OK, Status.UNKNOWN)
    return printable(label.name) if plain else f"{label.name} ({label.status.name.lower()})"
