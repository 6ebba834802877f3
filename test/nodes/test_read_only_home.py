import pytest

from benchmarks.harness import wait_for
from spike_core.session.folder import ModelFolder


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


@pytest.mark.one_executor
def test_a_classifier_with_no_writable_home_labels_and_says_that_it_cannot_save(
    robot, stream_model
):
    (blocked := robot.folder / "home").touch()
    del robot.environment["ROS_HOME"]
    robot.environment["HOME"] = str(blocked)
    robot.pipeline(stream_model)
    assert robot.move("fast").name == "fast"
    assert robot.status("classifier: autosave", "cannot write")["level"] == b"\2"
    assert robot.classifier.stop() == 0


def test_a_user_with_no_home_at_all_gets_a_model_folder(monkeypatch):
    monkeypatch.delenv("ROS_HOME", raising=False)
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr("os.getuid", lambda: 2**31 - 5)
    assert str(ModelFolder().path) == "/.ros/spike"
