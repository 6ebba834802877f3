"""Figures as plain lines, in which users' text stays text."""

from collections.abc import Iterator, Mapping
from typing import Any

from spike_core.base.errors import printable


def format_figure(name: str, value: Any) -> str:
    if isinstance(value, float):
        if name.startswith(("accuracy", "unknown", "density")):
            return f"{value:.1%}"
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    if isinstance(value, (list, tuple)):
        return ", ".join(format_figure("", item) for item in value)
    return "none" if value is None else printable(str(value))


def lines(figures: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in figures.items():
        name = printable(key if indent else key.replace("_", " "))
        groups = [value] if isinstance(value, Mapping) else value
        if isinstance(groups, list) and groups and isinstance(groups[0], Mapping):
            yield f"{indent}{name}:" if any(groups) else f"{indent}{name}: none"
            for group in groups:
                yield from lines(group, indent + "  ")
        elif key == "remarks" and isinstance(value, list):  # sentences, so one to a line
            yield f"{indent}{name}:"
            yield from (f"{indent}  {printable(remark)}" for remark in value)
        else:
            yield f"{indent}{name}: {format_figure('' if indent else key, value)}"
