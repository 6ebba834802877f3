"""The HTML that the reports share. `table` and `cells` take HTML, which `text` makes."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from matplotlib.figure import Figure

from spike_core.base.errors import printable
from spike_core.reports.text import format_figure

HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums;
  display: block; overflow: auto }
th, td { padding: .2em .8em; text-align: right; border-bottom: 1px solid #ddd }
th:first-child { text-align: left; white-space: nowrap } img { max-width: 100% }
i { display: inline-block; width: .8em; height: .8em; margin-right: .4em }
</style>"""


def table(header: Sequence[str], rows: Iterable[tuple[str, str]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "".join(f"<tr><th>{name}</th>{cells}</tr>" for name, cells in rows)
    return f"<table><tr>{head}</tr>{body}</table>"


def cells(texts: Iterable[str]) -> str:
    return "".join(f"<td>{text}</td>" for text in texts)


def text(words: str) -> str:
    return escape(printable(words))


def page(title: str, parts: Iterable[str]) -> str:
    head = f"{HEAD}<title>{text(title)}</title><h1>{text(title)}</h1>"
    return "\n".join([head, *parts, "</html>\n"])


def figure_table(figures: Mapping[str, Any]) -> str:
    """Of the figures that are single values."""
    single = {n: format_figure(n, v) for n, v in figures.items() if not isinstance(v, list)}
    rows = ((name.replace("_", " "), cells([escape(own)])) for name, own in single.items())
    return table([], rows)


def record_table(records: Sequence[Mapping[str, Any]]) -> str:
    if not records:
        return "<p>None.</p>"
    rows = ([format_figure(name, value) for name, value in own.items()] for own in records)
    header = [name.replace("_", " ") for name in records[0]]
    return table(header, ((text(row[0]), cells(map(text, row[1:]))) for row in rows))


def remarks(sentences: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{text(own)}</li>' for own in sentences)}</ul>" if sentences else ""


def image(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    data = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{data}">'
