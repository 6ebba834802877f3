"""The encoder and the classifier, with a replay if data is given. With no arguments, the demo."""

import os
import re
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_path
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

ARGUMENTS = {
    "model": "A model file. Without one, the pipeline calibrates itself and waits to be taught.",
    "dataset": "A file or a dataset's folder to replay.",
    "bag": "A bag to replay.",
    "topics": "Sensor topics, each TOPIC or TOPIC:FIELD, separated by commas.",
    "params_file": "A parameter file. The other arguments win over it.",
    "namespace": "The nodes' namespace.",
    "use_sim_time": "Follow /clock, which a replay then publishes.",
}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=actions)])


def actions(context: LaunchContext) -> list[Any]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    if given["dataset"] and given["bag"]:
        raise ValueError("give dataset or bag, not both")
    if given["params_file"] and not Path(given["params_file"]).expanduser().is_file():
        raise ValueError(f"params_file: there is no file {given['params_file']}")
    if any(
        given[name] for name in ("model", "dataset", "bag", "topics", "params_file", "use_sim_time")
    ):
        return pipeline(given)
    return demo(given)


def pipeline(given: dict[str, str]) -> list[Node]:
    topics = re.findall(r"(?:[^\s,'\"\[\]]|\[\d+\])+", given["topics"])  # also takes a YAML list
    data = os.path.expanduser(given["dataset"] or given["bag"])
    # A replay stays apart from what the robot was taught, and a trained model must not learn the
    # answers that it publishes, unless a file says so.
    learning = {"resume": "false", "autosave_tag": "replay"} if data else {}
    learning |= {"learn": "false"} if data and given["model"] else {}
    patient = {"wait_for": "[classifier]"} if data else {}
    nodes = [
        node(
            given, "spike_encoder_ros", "encoder", {"topics": topics}, patient, on_exit=on_failure
        ),
        node(given, "snn_classifier_ros", "classifier", {}, learning, on_exit=on_failure),
    ]
    if data:
        replay = {"dataset": data, "publish_clock": sim_time(given)}
        first = {"wait_for": "[encoder]"}
        nodes.append(node(given, "spike_encoder_ros", "replay", replay, first, on_exit=on_failure))
    return nodes


def demo(given: dict[str, str]) -> list[Any]:
    """Fetch the data, train, then run until the test split has been played."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spike"
    config = get_package_share_path("spike_encoder_ros") / "config" / "demo.yaml"
    dataset, model = str(cache / "BasicMotions"), str(cache / "demo.spike")
    given = given | {"dataset": dataset, "model": model, "params_file": str(config)}
    nodes = [*pipeline(given), node(given, "snn_classifier_ros", "view", {}, on_exit=Shutdown())]
    return [
        spike(["fetch", "BasicMotions"], then=[spike(["train", dataset, "-o", model], then=nodes)])
    ]


def node(
    given: dict[str, str],
    package: str,
    name: str,
    values: dict[str, Any],
    defaults: dict[str, str] | None = None,
    **options: Any,
) -> Node:
    values = {
        key: value
        for key, value in (values | {"model": os.path.expanduser(given["model"])}).items()
        if value
    }
    if given["use_sim_time"]:
        values["use_sim_time"] = sim_time(given)
    # Typed, or a file named 1 would arrive as a number.
    typed = {
        k: ParameterValue(v, value_type=str) if isinstance(v, str) else v for k, v in values.items()
    }
    # ROS lets the later of two node patterns win. The defaults go under /**, before the file's
    # patterns, and the arguments under the node's full name, after them.
    first = [word for pair in (defaults or {}).items() for word in ("-p", f"{pair[0]}:={pair[1]}")]
    layers = [os.path.expanduser(given["params_file"]), typed]
    return Node(
        package=package,
        executable=f"{name}_node",
        name=name,
        namespace=given["namespace"] or "/",
        parameters=[layer for layer in layers if layer],
        ros_arguments=first or None,
        output="screen",
        **options,
    )


def spike(arguments: list[str], then: list[Any]) -> ExecuteProcess:
    command = Path(get_package_prefix("spike_core"), "bin", "spike")
    return ExecuteProcess(
        cmd=[str(command), *arguments],
        output="screen",
        on_exit=lambda event, context: on_failure(event, context) or then,
    )


def on_failure(event: Any, context: LaunchContext) -> list[Shutdown]:
    """Status 1 is bad input, which the process has explained. A killed node may be restarted."""
    return [Shutdown(reason=f"{event.process_name} failed")] if event.returncode == 1 else []


def sim_time(given: dict[str, str]) -> bool:
    return given["use_sim_time"].lower() in ("true", "1")
