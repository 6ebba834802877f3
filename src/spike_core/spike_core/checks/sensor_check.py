"""The running check of a sensor against its profile.

It judges whole pieces, counted from the last restart, so batching changes nothing.
"""

import numpy as np

from spike_core.base.arrays import Array
from spike_core.checks.causes import Cause, common_causes, dead_channel, furthest_feature
from spike_core.checks.features import features
from spike_core.checks.merits import GAIN, LEAST_MERIT, merit_step
from spike_core.checks.profile import SHORTEST_SEGMENT, Profile

# A piece that strays adds a doubt, and a sound one takes one away. So a bump is no change.
_DOUBTS_TO_FLAG, _MOST_DOUBTS = 2, 3


class SensorCheck:
    """`cause` is None while the sensor is sound, and `change` is then 0."""

    def __init__(self, profile: Profile, channels: tuple[str, ...]) -> None:
        self.profile, self._channels = profile, channels
        self._readings, self._causes = common_causes(channels, profile.fixed_mounting)
        slants = [cause.slant for cause in self._causes]
        self._least_merits = np.where(slants, profile.slant_merit, LEAST_MERIT)
        self._piece = np.zeros((profile.ticks, len(channels)))
        self._piece[0] = 1
        self._distances(self._piece)  # loads the kernels now, and not in the middle of a stream
        self.restart()

    def restart(self) -> None:
        self.room = self.profile.ticks  # until the next verdict on a stream
        self._doubts, self._straying = _DOUBTS_TO_FLAG - 1, False
        self._merits = np.zeros(len(self._causes))
        self._misfits = np.zeros(1 + len(self._causes))  # not clipped, so they break ties
        self._found(None)

    def add(self, samples: Array) -> None:
        """No more than `room` of a stream's. Of a segment's, the rest is left out."""
        at, count = len(self._piece) - self.room, min(len(samples), self.room)
        self._piece[at : at + count] = samples[:count]
        self.room -= count
        if not self.room and not self.profile.segments:
            self._judge_stream()

    def add_one(self, sample: Array) -> None:
        """`add` for one tick of a stream."""
        self._piece[-self.room] = sample
        self.room -= 1
        if not self.room:
            self._judge_stream()

    def judge_segment(self) -> None:
        """The one that was added since the last restart."""
        piece = self._piece[: len(self._piece) - self.room]
        if len(piece) >= SHORTEST_SEGMENT:
            values, distances = self._distances(piece)
            if distances[0] > self.profile.limit:
                self._found(self._explained(values, distances, int(distances.argmin())))

    def _judge_stream(self) -> None:
        self.room = len(self._piece)
        values, distances = self._distances(self._piece)
        strays = distances[0] > self.profile.limit
        self._doubts = min(max(self._doubts + (1 if strays else -1), 0), _MOST_DOUBTS)
        self._straying = self._doubts >= (1 if self._straying else _DOUBTS_TO_FLAG)
        logs = np.log(distances)
        merit_step(self._merits, logs)
        self._misfits += GAIN * (logs - self._misfits)
        if self._straying:
            if strays:
                self._found(self._explained(values, distances, int(self._misfits.argmin())))
        elif (worthy := self._merits > self._least_merits).any():
            suited = np.where(worthy, self._misfits[1:], np.inf)
            self._found(self._causes[suited.argmin()])
        else:
            self._found(None)

    def _distances(self, piece: Array) -> tuple[Array, Array]:
        """The piece's features, and its distance as it is and with each correction."""
        values = features(piece, self.profile.scales, self._readings)
        return values[0], self.profile.distances(values)

    def _explained(self, values: Array, distances: Array, way: int) -> Cause:
        if dead := dead_channel(values, self.profile, self._channels):
            return dead
        for own in (way, int(distances.argmin())):  # the first is steadier, the second quicker
            if own and distances[own] < self.profile.limit:
                return self._causes[own - 1]
        return furthest_feature(values, self.profile, self._channels)

    def _found(self, cause: Cause | None) -> None:
        self.cause, self.change = cause, int(cause.change) if cause else 0
