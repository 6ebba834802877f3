"""How our launch file was reached: through which include, and whether there is a parent.

launch keeps all arguments in one dictionary, where a parent's `model` looks just like one that was
passed to us, and it has no call that tells them apart. But it visits its actions by recursion, so
the include that is being carried out is on the call stack.
"""

import inspect
from collections.abc import Collection
from os.path import realpath
from typing import Any

from launch import LaunchContext
from launch.actions import IncludeLaunchDescription
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions


class Inclusion:
    """Make it while `file` is being loaded: the include has not yet set its arguments then."""

    def __init__(self, file: str) -> None:
        self._file = realpath(file)
        self._loaded_by = _nearest(IncludeLaunchDescription)
        context = _nearest(LaunchContext)
        self._parents = dict(context.launch_configurations) if context else {}

    def take_arguments(self, context: LaunchContext, known: Collection[str]) -> dict[str, str]:
        """Those that the include names. The parent gets back the values that they replaced."""
        include = _nearest(IncludeLaunchDescription)  # `ros2 launch` makes one of its command line
        if not include or realpath(include.launch_description_source.location) != self._file:
            return {}
        names = {
            perform_substitutions(context, normalize_to_list_of_substitutions(name))
            for name, _ in include.launch_arguments
        }
        configurations = context.launch_configurations
        passed = {name: configurations[name] for name in known if name in names}
        # Includes may share one loaded file, and only the first one's parent was seen.
        if include is self._loaded_by:
            for name in passed:
                del configurations[name]
            configurations.update({k: v for k, v in self._parents.items() if k in passed})
        return passed

    def is_alone(self) -> bool:
        """Whether this is the very file that `ros2 launch` was given. In any doubt, it is not."""
        return any(
            call.function == "launch_a_launch_file"
            and realpath(call.frame.f_locals.get("launch_file_path", "")) == self._file
            for call in inspect.stack(0)
        )


def _nearest(kind: type) -> Any:
    values = [value for call in inspect.stack(0) for value in call.frame.f_locals.values()]
    return next((value for value in values if isinstance(value, kind)), None)
