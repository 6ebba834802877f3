"""Sizes past which input is refused, all well above real use."""

from collections.abc import Sequence

from spike_core.base.errors import SpikeError

CHANNELS = 1024
NEURONS = 32768
CLASSES = 256
NAME_LENGTH = 200
TICK_RATE = 50_000.0
WINDOW_TICKS = 200_000
TICKS_PER_BLOCK = 1024
RECORDING_TICKS = 200_000_000
SYNAPSES = 32_000_000
MODEL_BYTES = 512 * 2**20


def require(what: str, count: float, limit: float) -> None:
    if count > limit:
        raise SpikeError(f"{count:,.0f} {what} is past the limit of {limit:,.0f}")


def check_classes(classes: Sequence[str]) -> None:
    require("classes", len(classes), CLASSES)
    for name in classes:
        require("characters in a class name", len(name), NAME_LENGTH)
        if not name.strip() or "\0" in name:
            raise SpikeError(f"{name!r} cannot be the name of a class")
