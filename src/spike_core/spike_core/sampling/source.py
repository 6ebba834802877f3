"""A sensor as the sampler sees it: its clock, its ticks, and when it was last heard."""

from spike_core.sampling.resampler import Resampler
from spike_core.timing.clock import SensorClock


class Source(Resampler):
    arrival_ns = 0
    samples = 0
    refusal = ""  # why the last message that was no sample was none
    refused_ns = 0
    offset_ns = 0  # from the sensor's own clock to the others'
    unstamped = ""  # why arrival times stand in for the stamps, if they do

    def __init__(self, width: int, period_ns: int, timeout_ns: int) -> None:
        super().__init__(width, period_ns, timeout_ns)
        self.clock = SensorClock(period_ns)

    def silent(self, now_ns: int) -> bool:
        return abs(now_ns - self.arrival_ns) > self.timeout_ns
