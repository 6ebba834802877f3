"""Building an encoder from the first seconds of a sensor, with no model."""

from collections.abc import Sequence

import numpy as np

from spike_core.base.errors import SpikeError
from spike_core.base.settings import EncoderSettings, HardwareSettings
from spike_core.encoders.frontend import Frontend, calibrate, stream_window
from spike_core.sampling.ticks import Ticks

_FEWEST_TICKS = 8
_PATIENCE = 6  # calibrations' worth of zeros, after which they are taken for the signal


class ColdStart:
    """Keeps the ticks that it watches, so that they too can be encoded.

    Many drivers send zeros until their sensor is up. Those say nothing about it, and do not count.
    """

    def __init__(
        self,
        settings: EncoderSettings,
        hardware: HardwareSettings,
        channels: Sequence[str],
        seconds: float,
    ) -> None:
        self._plan = settings, hardware, channels
        self._needed = max(_FEWEST_TICKS, round(seconds * settings.tick_rate))
        self.ticks: list[Ticks] = []
        self.seen = 0
        self.zeros = 0  # ticks at the start in which every channel is 0

    @property
    def ready(self) -> bool:
        return self.seen - self._skipped >= self._needed

    def add(self, ticks: Ticks) -> None:
        if not ticks.stale or self.ready:
            if self.zeros == self.seen:
                self.zeros += int(np.append(ticks.samples.any(axis=1), True).argmax())
            self.ticks.append(ticks)
            self.seen += len(ticks.samples)

    def frontend(self) -> Frontend:
        if not self.ticks:
            raise SpikeError("there are no fresh samples to calibrate on")
        samples = np.concatenate([ticks.samples for ticks in self.ticks])
        # Input that has ended early may hold little else.
        first = self._skipped if self.seen - self._skipped >= _FEWEST_TICKS else 0
        watched = samples[first : first + self._needed]
        return calibrate(*self._plan, [watched], stream_window(self._plan[0]), blind=True)

    @property
    def _skipped(self) -> int:
        return min(self.zeros, _PATIENCE * self._needed)
