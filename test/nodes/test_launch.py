import os
import sys

import pytest
from ament_index_python.packages import get_package_share_path

from benchmarks.harness import wait_for
from support import CLASSES

pytest.importorskip("launch_ros", reason="launch_ros is not installed")

RUN = """
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription
service, arguments = LaunchService(), [tuple(pair.split(":=")) for pair in sys.argv[2:]]
included = IncludeLaunchDescription(sys.argv[1], launch_arguments=arguments)
service.include_launch_description(LaunchDescription([included]))
sys.exit(service.run())
"""


def test_the_launch_file_runs_the_pipeline_and_its_arguments_beat_the_file(
    robot, segment_model, dataset
):
    (parameters := robot.folder / "p.yaml").write_text(
        "/**/replay: {ros__parameters: {rate: 10, dataset: /absent}}\n"
        "/**/classifier: {ros__parameters: {model: /absent, wait_for: [probe]}}\n"
    )
    file = get_package_share_path("spike_encoder_ros") / "launch" / "pipeline.launch.py"
    arguments = {
        "model": segment_model,
        "dataset": dataset,
        "params_file": parameters,
        "namespace": robot.namespace,
    }
    launch = robot.run(
        [sys.executable, "-c", RUN, file, *(f"{k}:={v}" for k, v in arguments.items())],
        start_new_session=True,
    )
    try:
        wait_for(lambda: sum(label.segment for label in robot.labels) == 15, 90)
    finally:
        os.killpg(launch.pid, 2)  # as Ctrl-C does
    assert launch.wait(30) == 0 and launch.output.count("finished cleanly") == 3
    assert [label.name for label in robot.labels if label.segment] == list(CLASSES) * 5
    assert "rate=10.0" in launch.output and "learn=False" in launch.output
