"""Loading or compiling kernels before the first message, never in mid-stream."""

import numpy as np

from spike_core.base.settings import ENCODERS
from spike_core.encoders.device import Device
from spike_core.sampling.lowpass import lowpass, settled_on
from spike_core.session.pipeline import Pipeline

_SAMPLES = np.sin(np.arange(32.0)).reshape(16, 2)


def warm_encoders() -> None:
    """All of them, since a model that is loaded later may bring any."""
    lowpass(np.zeros(1), settled_on(np.zeros(1)), 2.0)
    for encoder in ENCODERS:
        frontend = Pipeline.untrained(_SAMPLES, 8.0, encoder=encoder, neurons=4).model.frontend
        spikes = Device(frontend).raster(_SAMPLES)
        if frontend.learns:
            frontend.adapted(_SAMPLES, spikes.astype(np.float32), 0.001)


def warm_networks() -> None:
    for loss in ("pooled", "step"):
        pipeline = Pipeline.untrained(_SAMPLES, 8.0, encoder="skip", loss=loss, hidden=(2,))
        for label in "aba":
            pipeline.feed(_SAMPLES)
            pipeline.teach(label, last_s=2)
        pipeline.classify(_SAMPLES)
