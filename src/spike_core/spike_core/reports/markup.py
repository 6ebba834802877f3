"""The HTML that the reports share. Callers escape their text."""

import base64
import io
from collections.abc import Iterable, Sequence

from matplotlib.figure import Figure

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


def image(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    data = base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{data}">'
