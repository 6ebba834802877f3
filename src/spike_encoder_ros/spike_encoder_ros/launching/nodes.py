"""The pipeline's nodes as launch actions. None of them can end the launch."""

from collections.abc import Mapping
from typing import Any

from launch import LaunchContext
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from spike_encoder_ros.launching.arguments import Arguments

# Long enough that a node which cannot start leaves the processor to the robot.
RESPAWN_DELAY_S = 5.0

_PACKAGES = {
    "encoder": "spike_encoder_ros",
    "bridge": "spike_encoder_ros",
    "replay": "spike_encoder_ros",
    "classifier": "snn_classifier_ros",
    "view": "snn_classifier_ros",
}


class GuestNode(Node):  # type: ignore[misc]
    """launch answers an exception, such as for a missing executable, by stopping everything."""

    def execute(self, context: LaunchContext) -> Any:
        try:
            return super().execute(context)
        except Exception as error:
            get_logger("spike").error(f"{self.node_executable} was not started: {error}")
            return None


def pipeline(given: Arguments, **options: Any) -> list[Node]:
    """The options go to every node."""
    lasting = options | {"respawn": given.respawn, "respawn_delay": RESPAWN_DELAY_S}
    source = _bridge if given.port else _encoder
    nodes = [source(given, lasting), _classifier(given, given.model, "", lasting)]
    shared = {"remappings": [("spikes", f"{given.namespace}/spikes")]}
    for name, model in given.more_models.items():
        nodes.append(_classifier(given, model, f"/{name}", lasting | shared))
    if given.data:
        nodes.append(_replay(given, options))
    return nodes


def _encoder(given: Arguments, options: Mapping[str, Any]) -> Node:
    values = {"model": given.model, "frozen": given.frozen, "topics": given.topics}
    values["events"] = given.events
    classifiers = ["classifier", *(f"{name}/classifier" for name in given.more_models)]
    defaults = {"wait_for": f"[{', '.join(classifiers)}]"} if given.data else {}
    return node("encoder", given, values, defaults, **options)


def _bridge(given: Arguments, options: Mapping[str, Any]) -> Node:
    return node("bridge", given, {"model": given.model, "port": given.port}, {}, **options)


def _classifier(given: Arguments, model: str, inside: str, options: Mapping[str, Any]) -> Node:
    # A replay stays apart from what the robot was taught, and a trained model must not learn the
    # answers that it publishes, unless a file says so.
    defaults = {}
    if given.data:
        defaults = {"resume": "false", "autosave_tag": "replay", "learn_from_bags": "true"}
    if given.data and model:
        defaults["learn"] = "false"
    values = {"model": model, "frozen": given.frozen, "events": None if inside else given.events}
    return node("classifier", given, values, defaults, inside, **options)


def _replay(given: Arguments, options: Mapping[str, Any]) -> Node:
    # A parent's sim time does not count here: its simulator already publishes /clock.
    clock = given.use_sim_time or None
    values = {"model": given.model, "dataset": given.data, "publish_clock": clock}
    return node("replay", given, values, {"wait_for": "[encoder]"}, **options)


def node(
    name: str,
    given: Arguments,
    values: Mapping[str, Any],
    defaults: Mapping[str, str],
    inside: str = "",
    **options: Any,
) -> Node:
    """`values` beat the parameter file, and it beats `defaults`. `inside` is a sub-namespace."""
    values = {**values, "use_sim_time": given.use_sim_time}
    if given.parent_uses_sim_time:
        defaults = {**defaults, "use_sim_time": "true"}
    # ROS lets the later of two node patterns win. The defaults go under /**, before the file's
    # patterns, and the values under the node's full name, after them.
    first = [word for key, value in defaults.items() for word in ("-p", f"{key}:={value}")]
    last = {key: _typed(value) for key, value in values.items() if value not in (None, "", [])}
    return GuestNode(
        package=_PACKAGES[name],
        executable=f"{name}_node",
        name=name,
        namespace=given.namespace + inside or "/",
        parameters=[layer for layer in (given.params_file, last) if layer],
        ros_arguments=first or None,
        output="screen",
        **options,
    )


def _typed(value: Any) -> Any:
    """Or launch would read text as YAML, and a file named 1 would arrive as a number."""
    return ParameterValue(value) if isinstance(value, str | list) else value
