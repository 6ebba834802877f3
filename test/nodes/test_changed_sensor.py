"""A sensor with other units or another mounting than in training, over DDS."""

import numpy as np
import pytest

from benchmarks.harness import wait_for
from spike_core import Pipeline
from spike_core.network.decision import Status
from spike_core.runtime.block import Block
from spike_core.session.handshake import COUNT_BITS
from spike_node_base.conversions import to_time
from spike_node_base.wire import pack_spikes, unpack_spikes
from support import PERIOD, motion


@pytest.mark.one_executor
def test_a_corrected_sensor_gets_the_labels_of_a_sound_one(robot, stream_model):
    corrections = ["angular_velocity scale 0.015625", "rotate 0 0 180"]
    robot.pipeline(stream_model, encoder={"corrections": corrections})
    sound = motion("fast", 300)
    robot.send(sound * [-1, -1, 1, -64, -64, 64])
    wait_for(lambda: len(robot.labels) >= len(sound))
    expected = Pipeline.load(stream_model).feed(sound)
    assert [list(label.scores) for label in robot.labels[:300]] == [x.scores for x in expected]
    assert robot.labels[299].name == "fast"


@pytest.mark.one_executor
def test_a_change_reaches_the_labels_and_is_named_until_it_is_taught(robot, stream_model):
    robot.pipeline(stream_model, classifier={"max_novelty": 1e6})
    samples = motion("fast", 600) * [1, 1, 1, 57.3, 57.3, 57.3]
    robot.send(samples)
    wait_for(lambda: len(robot.labels) >= len(samples))
    expected = Pipeline.load(stream_model, max_novelty=1e6).feed(samples)
    assert [label.status for label in robot.labels[:600]] == [label.status for label in expected]
    assert expected[-1].status == Status.CHANGED
    assert robot.status("encoder: sensor", "57 times larger")["level"] == b"\1"
    assert "degrees?" in robot.encoder.output

    assert robot.set("classifier", "teach_label", "fast").successful
    robot.send(samples)
    last = to_time(robot.stamp_ns - PERIOD)
    wait_for(lambda: robot.labels[-1].header.stamp == last)
    assert robot.set("classifier", "teach_label", "").successful
    wait_for(lambda: robot.lessons)
    robot.send(samples[:50])
    wait_for(lambda: robot.labels[-1].name == "fast")


def test_spikes_of_the_first_release_have_random_epochs_and_no_change():
    block = Block(1, 5, 0, PERIOD, np.ones((1, 3), np.uint8), change=9)
    assert unpack_spikes(pack_spikes(block, 1 << COUNT_BITS))[0].change == 9
    assert unpack_spikes(pack_spikes(block, 7))[0].change == 0
