"""For `colcon test`: all that `ros2 launch` looks for is installed."""

import os

import pytest
from ament_index_python.packages import get_package_prefix, get_package_share_path

from spike_core.base.config import read_config


@pytest.mark.parametrize("name", ["encoder_node", "replay_node"])
def test_the_executable_is_where_ros_looks(name):
    prefix = get_package_prefix("spike_encoder_ros")
    assert os.access(f"{prefix}/lib/spike_encoder_ros/{name}", os.X_OK)


def test_the_launch_file_and_the_demos_parameters_are_installed():
    share = get_package_share_path("spike_encoder_ros")
    assert (share / "launch" / "pipeline.launch.py").is_file()
    assert read_config(share / "config" / "demo.yaml")
