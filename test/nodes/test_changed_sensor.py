"""A sensor with other units or another mounting than in training, over DDS."""

import pytest

from benchmarks.harness import wait_for
from spike_core import Pipeline
from support import motion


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
