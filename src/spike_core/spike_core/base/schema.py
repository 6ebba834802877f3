"""One definition of a setting serves the nodes, the command line and the docs."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from spike_core.base.errors import SpikeError, suggestion

Group = TypeVar("Group", bound="Settings")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Spec:
    default: Any
    description: str
    low: float | None
    high: float | None
    choices: tuple[str, ...]
    live: bool
    item: type | None

    @property
    def allowed(self) -> str:
        if self.choices:
            return ", ".join(self.choices)
        return "" if self.low is None else f"{self.low:g} to {self.high:g}"

    def checked(self, name: str, value: Any) -> Any:
        if self.item is None:
            return self._scalar(name, value, type(self.default))
        items = [value] if isinstance(value, (str, int, float)) else value or ()
        return tuple(self._scalar(name, item, self.item) for item in items if item != "")

    def _scalar(self, name: str, value: Any, kind: type) -> Any:
        # YAML reads `2` as an integer even where a rate or a class named 2 is meant.
        if type(value) is int and kind in (float, str):
            value = kind(value)
        if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
            raise SpikeError(f"{name} must be {_KINDS[kind]}, not {value!r}")
        if self.choices and value not in self.choices:
            raise SpikeError(f"{name} must be one of {self.allowed}, not {value!r}")
        if self.low is not None and not self.low <= value <= self.high:  # type: ignore[operator]
            raise SpikeError(f"{name} must be from {self.allowed}, not {value!r}")
        return value


def setting(
    default: Any,
    description: str,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: tuple[str, ...] = (),
    live: bool = False,
    item: type | None = None,
) -> Any:
    """Define a field. `item` makes it a list; `live` lets it change while a node runs."""
    spec = Spec(default, description, low, high, choices, live, item)
    return dataclasses.field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Settings:
    """A group of settings, checked whenever one is made."""

    def __post_init__(self) -> None:
        for name, spec in self.specs():
            object.__setattr__(self, name, spec.checked(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> Iterator[tuple[str, Spec]]:
        return ((field.name, field.metadata["spec"]) for field in dataclasses.fields(cls))

    def updated(self: Group, values: Mapping[str, Any]) -> Group:
        """A copy with those of `values` that belong to this group."""
        return dataclasses.replace(self, **{n: values[n] for n, _ in self.specs() if n in values})


def refuse_unknown(values: Mapping[str, Any], *groups: type[Settings]) -> None:
    known = [name for group in groups for name, _ in group.specs()]
    for name in values:
        if name not in known:
            raise SpikeError(f"there is no setting {name}{suggestion(str(name), known)}")
