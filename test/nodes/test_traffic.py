import numpy as np
import pytest
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu

from spike_core import Pipeline, load_model
from spike_core.encoders.device import Device
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.reports.traffic import bytes_per_second
from spike_core.runtime.block import Block
from spike_node_base.wire import pack_spikes
from support import CLASSES, PERIOD, RATE, motion

pytestmark = pytest.mark.one_executor


def sent_per_second(frontend, samples):
    """With the mean spikes per tick."""
    spikes = Device(frontend).raster(samples)
    sizes = [len(pack_spikes(Block(1, 0, 0, PERIOD, tick[None]), 0)) for tick in spikes]
    return np.mean(sizes) * RATE, spikes.sum() / len(spikes)


@pytest.mark.parametrize("label", CLASSES)
def test_a_trained_encoder_sends_what_is_reported_and_less_than_the_imu(stream_model, label):
    frontend = load_model(stream_model).frontend
    sent, spikes = sent_per_second(frontend, motion(label, 500, 7))
    reported = bytes_per_second(frontend, spikes)
    assert reported["spikes"] == pytest.approx(sent)
    assert sent < reported["Imu messages"] == len(serialize_message(Imu())) * RATE


@pytest.mark.parametrize("violence", [1, 30, 1000])
def test_a_cold_start_sends_less_than_the_imu_however_hard_it_is_shaken(violence):
    frontend = Pipeline.untrained(motion("still", 500), RATE, IMU_FIELDS).model.frontend
    shaken = violence * np.random.default_rng(0).normal(size=(500, 6))
    assert sent_per_second(frontend, shaken)[0] < len(serialize_message(Imu())) * RATE
