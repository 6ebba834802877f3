"""ROS parameters from the core's groups of settings."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from spike_core.base.errors import SpikeError, suggestion
from spike_core.base.node_settings import ALL_GROUPS
from spike_core.base.schema import Settings, Spec

Group = TypeVar("Group", bound=Settings)


class ParameterNode(Node):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        self._groups: dict[str, tuple[Settings, Callable[[Any], None] | None]] = {}
        super().__init__(name)
        given = self._parameter_overrides.items()
        self.overrides = {
            n: p.value for n, p in given if not self.has_parameter(n) and "." not in n
        }

    def declare(
        self,
        defaults: Group,
        on_change: Callable[[Group], None] | None = None,
        only: Collection[str] | None = None,
    ) -> Group:
        """Declare a group, and return it with the user's values.

        With `only`, the defaults are a model's, and no other setting can depart from them.
        """
        asked = defaults.updated(self.overrides)
        group = asked if only is None else defaults.updated({n: getattr(asked, n) for n in only})
        for name, spec in group.specs():
            value = getattr(group, name)
            if value != getattr(asked, name):
                self.get_logger().warning(f"{name} is {value!r}, as the model was built")
            self.declare_parameter(name, _to_ros(value), _descriptor(spec), ignore_override=True)
            self._groups[name] = group, on_change
        return group

    def report_parameters(self) -> list[str]:
        """Log what is in force, refuse a misspelling, and return names that no node here knows."""
        known = [name for group in ALL_GROUPS for name, _ in group.specs()]
        strangers = [name for name in self.overrides if name not in known]
        for name in strangers:
            if hint := suggestion(name, known):
                raise SpikeError(f"there is no parameter {name}{hint}")
        own = [name for name in self.overrides if name in self._groups]
        in_force = ", ".join(f"{name}={getattr(self._groups[name][0], name)!r}" for name in own)
        self.get_logger().info(f"parameters: {in_force or 'all defaults'}")
        return strangers

    def set_parameters_atomically(self, parameter_list: list[Parameter]) -> SetParametersResult:
        """Check, store, then apply. The parameter services come through here in every ROS."""
        changed: dict[type, tuple[Settings, Callable[[Any], None] | None]] = {}
        typed = []
        for parameter in parameter_list:
            name = parameter.name
            if name in self._groups:
                group, on_change = self._groups[name]
                try:
                    group = _changed(changed.get(type(group), (group,))[0], name, parameter.value)
                    self.check_change(name, getattr(group, name))
                except SpikeError as error:
                    return SetParametersResult(successful=False, reason=str(error))
                changed[type(group)] = group, on_change
                parameter = Parameter(name, value=getattr(group, name))
            typed.append(parameter)
        result = super().set_parameters_atomically(typed)
        for group, on_change in changed.values() if result.successful else ():
            self._groups |= {name: (group, on_change) for name, _ in group.specs()}
            if on_change:
                on_change(group)
        return result

    def check_change(self, name: str, value: Any) -> None:
        """Raise SpikeError if a value that is within its range cannot be taken just now."""

    def set_own(self, name: str, value: Any) -> None:
        """Make a live parameter show a value that the node has come to by itself."""
        if self.get_parameter(name).value != value:
            self.set_parameters_atomically([Parameter(name, value=value)])


def _changed(group: Settings, name: str, value: Any) -> Settings:
    if not dict(group.specs())[name].live:
        raise SpikeError(f"{name} is read-only: set it when the node starts")
    return group.updated({name: value})


def _to_ros(value: Any) -> Any:
    """An empty list has no type that ROS can tell, so it is left unset."""
    return (list(value) or None) if isinstance(value, tuple) else value


def _descriptor(spec: Spec) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=spec.description,
        read_only=not spec.live,
        additional_constraints=", ".join(spec.choices),
        dynamic_typing=spec.item is not None,
    )
    if spec.low is not None and spec.high is not None:
        if isinstance(spec.default, float):
            bounds = FloatingPointRange(from_value=float(spec.low), to_value=float(spec.high))
            descriptor.floating_point_range = [bounds]
        elif spec.item is None:
            descriptor.integer_range = [
                IntegerRange(from_value=spec.low, to_value=spec.high, step=1)
            ]
    return descriptor
