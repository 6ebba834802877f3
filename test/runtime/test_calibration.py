"""Wild samples and a start of zeros must not spoil an encoder."""

import numpy as np
import pytest

from spike_core.base.settings import EncoderSettings, HardwareSettings
from spike_core.encoders.device import Device
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.runtime.cold_start import ColdStart
from spike_core.sampling.ticks import Ticks
from spike_core.sampling.wild import tamed
from support import PERIOD, RATE, motion


def cold_start(samples, batch=50):
    settings = EncoderSettings(tick_rate=RATE, neurons=64)
    start = ColdStart(settings, HardwareSettings(), IMU_FIELDS, 2.0)
    for first in range(0, len(samples), batch):
        start.add(Ticks(first, PERIOD, samples[first : first + batch]))
    return start


@pytest.mark.parametrize("wild", [32767, -1e30])
def test_a_wild_sample_leaves_a_cold_start_as_it_would_have_been(wild):
    samples = motion("still", 200)
    spoiled = samples.copy()
    spoiled[70] = wild
    sound, robust = (
        Device(cold_start(x).frontend()).raster(motion("fast", 300)) for x in (samples, spoiled)
    )
    assert sound.mean() > 0.1
    assert np.abs(sound.mean(axis=0) - robust.mean(axis=0)).mean() < 0.01


def test_training_data_loses_its_wild_values_and_nothing_else():
    sound, bumped, spoiled = (motion("still", 2000, seed) for seed in range(3))
    bumped[100:105] += 2
    spoiled[7, 2] = 32767
    results = tamed([sound, bumped, spoiled])
    assert results[0] is sound
    assert results[1] is bumped
    assert np.argwhere(results[2] != spoiled).tolist() == [[7, 2]]
    assert results[2][7, 2] == pytest.approx(9.8, abs=0.01)


@pytest.mark.parametrize("batch", [1, 37])
def test_a_cold_start_waits_for_zeros_to_end(batch):
    samples = motion("still", 200)
    assert not cold_start(np.zeros((400, 6)), batch).ready
    late = cold_start(np.vstack([np.zeros((400, 6)), samples]), batch)
    assert late.ready
    assert late.frontend().identity == cold_start(samples).frontend().identity


def test_a_sensor_that_truly_reads_zero_is_encoded_in_the_end():
    start = cold_start(np.zeros((1400, 6)))
    assert start.ready
    assert not start.frontend().norm[0].any()
