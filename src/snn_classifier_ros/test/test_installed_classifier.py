"""For `colcon test`: the installed executable gets as far as reading its model."""

import os
import subprocess

from ament_index_python.packages import get_package_prefix


def test_the_classifier_starts_and_names_a_missing_model(tmp_path):
    node = f"{get_package_prefix('snn_classifier_ros')}/lib/snn_classifier_ros/classifier_node"
    alone = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_LOCALHOST_ONLY": "1",  # Humble's name for the same
        "ROS_DOMAIN_ID": str(30 + os.getpid() % 60),
        "ROS_HOME": str(tmp_path),
    }
    command = [node, "--ros-args", "-p", f"model:={tmp_path}/absent.spike"]
    result = subprocess.run(
        command, env=os.environ | alone, capture_output=True, text=True, timeout=120, check=False
    )
    assert result.returncode == 1
    assert "absent.spike" in result.stderr and "Traceback" not in result.stderr
