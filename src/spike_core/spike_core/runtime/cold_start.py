"""Building an encoder from the first seconds of a sensor, with no model."""

from collections.abc import Sequence

import numpy as np

from spike_core.base.errors import SpikeError
from spike_core.base.settings import EncoderSettings, HardwareSettings
from spike_core.encoders.frontend import Frontend, calibrate, stream_window
from spike_core.sampling.ticks import Ticks


class ColdStart:
    """Keeps the ticks that it watches, so that they too can be encoded."""

    def __init__(
        self,
        settings: EncoderSettings,
        hardware: HardwareSettings,
        channels: Sequence[str],
        seconds: float,
    ) -> None:
        self._plan = settings, hardware, channels
        self._needed = max(8, round(seconds * settings.tick_rate))
        self.ticks: list[Ticks] = []
        self.seen = 0

    @property
    def ready(self) -> bool:
        return self.seen >= self._needed

    def add(self, ticks: Ticks) -> None:
        if not ticks.stale or self.ready:
            self.ticks.append(ticks)
            self.seen += len(ticks.samples)

    def frontend(self) -> Frontend:
        if not self.ticks:
            raise SpikeError("there are no fresh samples to calibrate on")
        samples = np.concatenate([ticks.samples for ticks in self.ticks])[: self._needed]
        return calibrate(*self._plan, [samples], stream_window(self._plan[0]), blind=True)
