"""The bytes that an encoder's spikes take, beside those of the sensor."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from spike_core.encoders.frontend import Frontend
from spike_core.recordings.channels import IMU_FIELDS, split_channel
from spike_core.recordings.recording import Recording
from spike_core.runtime.encoding import Encoding
from spike_core.runtime.offline import encode

# As serialized. A live encoder sends a message per tick, and the Imu has an empty frame_id.
MESSAGE_BYTES, SPIKE_BYTES, IMU_BYTES = 60, 2, 316
SAMPLE_BYTES = 4  # float32
_MOST_RECORDINGS, _MOST_BLOCKS = 50, 20


def bytes_per_second(frontend: Frontend, spikes_per_tick: float | None) -> dict[str, float]:
    """The sensor is counted at the tick rate."""
    sizes: dict[str, float] = {}
    if spikes_per_tick is not None:
        sizes["spikes"] = MESSAGE_BYTES + SPIKE_BYTES * spikes_per_tick
    if all(split_channel(channel)[1] in IMU_FIELDS for channel in frontend.channels):
        sizes["Imu messages"] = IMU_BYTES
    sizes["float32 samples"] = SAMPLE_BYTES * len(frontend.channels)
    return {name: size * frontend.tick_rate for name, size in sizes.items()}


def spikes_per_tick(frontend: Frontend, recordings: Sequence[Recording]) -> float:
    """Measured on the starts of some of the recordings."""
    encoding, spikes, ticks = Encoding(frontend), 0, 0
    for recording in recordings[:: 1 + len(recordings) // _MOST_RECORDINGS]:
        for block in islice(encode(encoding, recording), _MOST_BLOCKS):
            spikes += int(np.count_nonzero(block.spikes))
            ticks += len(block.spikes)
    return spikes / max(ticks, 1)
