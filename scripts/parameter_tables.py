"""Write the parameter tables of docs/nodes.md from the settings' definitions."""

import json
from pathlib import Path

from spike_core.base.node_settings import NODES

PAGE = Path(__file__).parents[1] / "docs" / "nodes.md"
MARK = "<!-- The rest is written by `make docs`. -->\n"


def tables() -> str:
    lines = []
    for node, groups in NODES.items():
        lines += ["", f"### {node}", "", "| Name | Default | Range | Live | Meaning |"]
        lines.append("| --- | --- | --- | --- | --- |")
        for name, spec in (item for group in groups for item in group.specs()):
            default = "unset" if spec.default == () else f"`{json.dumps(spec.default)}`"
            live = "yes" if spec.live else ""
            lines.append(f"| `{name}` | {default} | {spec.allowed} | {live} | {spec.description} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + MARK + tables())
