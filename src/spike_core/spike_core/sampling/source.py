"""A sensor's stamps, made usable whatever its driver does with them."""

from spike_core.recordings.recording import NO_STAMP
from spike_core.sampling.resampler import Resampler

_STUCK = 20  # samples in a row with one stamp


class Source(Resampler):
    """A resampler that also knows when its samples arrive, and what their stamps are worth."""

    arrival_ns = 0
    samples = 0
    undecodable_ns = 0  # when a message last came that could not be decoded
    offset_ns = 0  # from the sensor's own clock to the others'
    unstamped = False
    _given_ns = NO_STAMP
    _repeats = 0

    def usable_stamp(self, stamp_ns: int, arrival_ns: int) -> int | None:
        """Note a sample's arrival. None if that time must stand in for its stamp."""
        self.arrival_ns = arrival_ns
        self.samples += 1
        if self._repeats < _STUCK:
            self._repeats = self._repeats + 1 if stamp_ns == self._given_ns != NO_STAMP else 0
            self._given_ns = stamp_ns
        self.unstamped = stamp_ns == NO_STAMP or self._repeats >= _STUCK
        return None if self.unstamped else stamp_ns + self.offset_ns

    def silent(self, now_ns: int) -> bool:
        return abs(now_ns - self.arrival_ns) > self.timeout_ns
