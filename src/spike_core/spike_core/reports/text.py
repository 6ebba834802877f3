"""Figures as plain lines, in which users' text stays text."""

from collections.abc import Iterator, Mapping
from typing import Any

from spike_core.base.errors import listing, printable

_SHARES = ("accuracy", "unknown", "density", "wrong", "precision", "recall", "f1", "share")
_TABLES = ("per_", "probably_mislabelled", "learning_curve")
_MOST_ROWS = 30


def format_figure(name: str, value: Any) -> str:
    if isinstance(value, float):
        if name.startswith("gain"):
            return f"{value:+.1%}"
        if name.startswith(_SHARES):
            return f"{value:.1%}"
        return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
    if isinstance(value, (list, tuple)):
        return ", ".join(format_figure("", item) for item in value) or "none"
    return "none" if value is None else printable(str(value))


def lines(figures: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in figures.items():
        name = printable(key if indent else key.replace("_", " "))
        groups = [value] if isinstance(value, Mapping) else value
        if not indent and key.startswith(_TABLES) and isinstance(value, list):
            yield f"{name}:" if value else f"{name}: none"
            yield from _table(value)
        elif isinstance(groups, list) and groups and isinstance(groups[0], Mapping):
            yield f"{indent}{name}:" if any(groups) else f"{indent}{name}: none"
            for group in groups:
                yield from lines(group, indent + "  ")
        elif key == "remarks" and isinstance(value, list):  # sentences, so one to a line
            yield f"{indent}{name}:" if value else f"{indent}{name}: none"
            yield from (f"{indent}  {printable(remark)}" for remark in value)
        elif key == "files" and isinstance(value, list):
            yield f"{indent}{name}: {printable(listing(value))}"
        else:
            yield f"{indent}{name}: {format_figure('' if indent else key, value)}"


def _table(records: list[Mapping[str, Any]]) -> Iterator[str]:
    shown = records[:_MOST_ROWS]
    rows = [[format_figure(name, value) for name, value in own.items()] for own in shown]
    rows[:0] = ([name.replace("_", " ") for name in own] for own in shown[:1])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
    if len(records) > len(shown):
        yield f"  and {len(records) - len(shown)} more, which --json lists"
