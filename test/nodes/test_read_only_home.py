import pytest

from benchmarks.harness import wait_for


@pytest.mark.parametrize("home", ["blocked", "unset"])
def test_a_node_runs_where_it_can_keep_no_log_file(robot, home):
    for name in ("ROS_HOME", "ROS_LOG_DIR", "HOME"):
        robot.environment.pop(name, None)
    if home == "blocked":
        # A file in a folder's place stops even root, which permissions do not.
        (blocked := robot.folder / "home").touch()
        robot.environment["HOME"] = str(blocked)
    encoder = robot.start("encoder", topics="[imu]")
    wait_for(lambda: encoder.poll() is not None or "topics=" in encoder.output, 90)
    assert encoder.stop() == 0 and encoder.output.count("Set ROS_LOG_DIR") == 1
