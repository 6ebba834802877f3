"""Settings from a ROS parameter file, so that one file serves the nodes and the command line."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import ALL_GROUPS
from spike_core.base.schema import refuse_unknown


def read_config(path: Path) -> dict[str, Any]:
    """The parameters of all the file's nodes, merged. A plain mapping of settings works too."""
    try:
        values = _parameters(yaml.safe_load(path.read_bytes()) or {})
        values.pop("use_sim_time", None)
        return checked(values)
    except (OSError, yaml.YAMLError, SpikeError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise SpikeError(f"{path}: {cause}") from error


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """Each is `name=value`, with the value in YAML."""
    values = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        try:
            values[name.rstrip(": ")] = _number(yaml.safe_load(text))
        except yaml.YAMLError as error:
            raise SpikeError(f"{assignment!r} is not of the form name=value") from error
    return checked(values)


def checked(values: dict[str, Any]) -> dict[str, Any]:
    refuse_unknown(values, *ALL_GROUPS)
    for group in ALL_GROUPS:
        group().updated(values)
    return values


def _parameters(tree: Any) -> dict[str, Any]:
    if not isinstance(tree, dict):
        raise SpikeError("it is not a mapping of settings")
    values: dict[str, Any] = {}
    for name, value in tree.items():
        values |= _parameters(value) if isinstance(value, dict) else {name: _number(value)}
    return values


def _number(value: Any) -> Any:
    """PyYAML takes 1e-3 for text, where ROS takes it for a number."""
    try:
        return float(value) if isinstance(value, str) and "e" in value.lower() else value
    except ValueError:
        return value
