"""ROS refuses to start if it cannot write its log file. A node should run without one."""

import os
import sys
import tempfile
from pathlib import Path


def with_usable_logging(arguments: list[str]) -> list[str]:
    """The arguments for `rclpy.init`: these, with the log file turned off if it cannot be made."""
    try:
        folder = _log_folder()
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError) as error:
        print(f"No log file is kept ({error}). Set ROS_LOG_DIR to keep one.", file=sys.stderr)
        return [*arguments, "--ros-args", "--disable-external-lib-logs"]
    return arguments


def _log_folder() -> Path:
    """The rule of rcl_logging, which takes the home from HOME alone."""
    ros_home = os.environ.get("ROS_HOME") or "~/.ros"
    folder = os.environ.get("ROS_LOG_DIR") or f"{ros_home}/log"
    if folder.startswith("~") and not os.environ.get("HOME"):
        raise RuntimeError("HOME is not set")
    return Path(folder).expanduser()
