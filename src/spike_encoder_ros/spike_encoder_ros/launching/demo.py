"""The demo: fetch the data, train, then run until the test split has been played."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_path
from launch import LaunchContext
from launch.actions import ExecuteProcess, Shutdown

from spike_core.base.files import cache_folder
from spike_encoder_ros.launching.arguments import Arguments
from spike_encoder_ros.launching.nodes import node, pipeline


def demo(given: Arguments) -> list[Any]:
    """It ends the launch, so it is only for a launch that has nothing else in it."""
    config = get_package_share_path("spike_encoder_ros") / "config" / "demo.yaml"
    dataset, model = str(cache_folder() / "BasicMotions"), str(cache_folder() / "demo.spike")
    given = replace(given, data=dataset, model=model, frozen=True, params_file=str(config))
    view = node("view", given, {}, {}, on_exit=Shutdown())
    nodes = [*pipeline(given, on_exit=_end_if_failed), view]
    train = _spike(["train", dataset, "-o", model], then=nodes)
    return [_spike(["fetch", "BasicMotions"], then=[train])]


def _spike(arguments: list[str], then: list[Any]) -> ExecuteProcess:
    command = Path(get_package_prefix("spike_core"), "bin", "spike")
    return ExecuteProcess(
        cmd=[str(command), *arguments],
        output="screen",
        on_exit=lambda event, context: _end_if_failed(event, context) or then,
    )


def _end_if_failed(event: Any, context: LaunchContext) -> list[Shutdown]:
    return [Shutdown(reason=f"{event.process_name} failed")] if event.returncode else []
