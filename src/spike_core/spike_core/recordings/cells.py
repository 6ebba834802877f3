"""Finding the table in a text file as people save it: separator, header and decimal mark."""

import csv
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.recordings.text import open_text

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = "\t;|, "  # in a tie, the comma is more likely a decimal mark
_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[T ])?\d+:\d\d\S*")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # but not a spreadsheet's #DIV/0!
_SNIFFED_LINES = 100


class Layout(NamedTuple):
    separator: str
    decimal: str
    names: list[str]  # empty if there is no header
    first_line: int  # of the data, from 0
    width: int


def read_cells(path: Path) -> tuple["pd.DataFrame", Layout]:
    """The rows that are not empty, indexed by their line numbers."""
    import pandas as pd

    layout = find_layout(path)
    with open_text(path) as file:
        for _ in range(layout.first_line):
            file.readline()
        frame = pd.read_csv(
            file,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.decimal,
            names=range(layout.width),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,  # a class may be named None or NA
            na_values=[""],
            low_memory=False,
        )
    if not isinstance(frame.index, pd.RangeIndex):
        raise SpikeError(f"line {layout.first_line + 1} has more cells than the rest")
    frame.index += layout.first_line + 1
    if not pd.api.types.is_numeric_dtype(frame[0]):
        frame = frame[~frame[0].astype(str).str.match(_COMMENT.pattern)]
    return frame.dropna(how="all"), layout


def find_layout(path: Path) -> Layout:
    with open_text(path) as file:
        head = enumerate(iter(lambda: file.readline(2**20), ""))
        lines = dict(islice(((n, x) for n, x in head if x.strip(' \t;,|\r\n"')), _SNIFFED_LINES))
    splits = [(mark, {n: _split(x, mark) for n, x in lines.items()}) for mark in _SEPARATORS]
    separator, rows = max(splits, key=lambda split: _fit(list(split[1].values())))
    data = {
        n: row
        for n, row in rows.items()
        if any(map(_is_value, row)) and not _COMMENT.match(lines[n])
    }
    if not data:
        raise SpikeError("it holds no rows of numbers")
    width, values = Counter((len(r), _count_values(r)) for r in data.values()).most_common(1)[0][0]
    limits.require("columns", width, limits.CHANNELS + 16)
    first = next(
        n for n, row in data.items() if _count_values(row) >= min(values, 2) and _is_data(row)
    )
    names = _header([row for n, row in rows.items() if n < first], width, values)
    if not names and width > 2 and [c for c in data[first] if c] == [str(i) for i in range(values)]:
        names, first = [c and f"data.{c}" for c in data[first]], first + 1  # as pandas writes it
    cells = [
        cell for n, row in data.items() if n >= first for cell in row if _NUMBER.fullmatch(cell)
    ]
    decimal = "," if any("," in cell for cell in cells) else "."
    width = max(len(names), *(len(row) for n, row in rows.items() if n >= first - 1))
    return Layout(
        separator, decimal, names + [""] * (width - len(names)) if names else [], first, width
    )


def _split(line: str, separator: str) -> list[str]:
    text = " ".join(line.split()) if separator == " " else line
    return [
        cell.strip()
        for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    ]


def _is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _CLOCK.fullmatch(cell))


def _count_values(row: list[str]) -> int:
    return sum(map(_is_value, row))


def _is_data(row: list[str]) -> bool:
    return 3 * _count_values(row) >= sum(map(bool, row))


def _fit(rows: list[list[str]]) -> tuple[bool, bool, float]:
    """How well a separator does: are there numbers, do rows agree, and how many cells parse?"""
    data = [row for row in rows if any(map(_is_value, row))]
    if not data:
        return False, False, 0
    width, count = Counter(map(len, data)).most_common(1)[0]
    texts = [row for row in rows if not any(map(_is_value, row))]
    header_agrees = not texts or any(abs(len(row) - width) <= (width > 2) for row in texts)
    cells = [cell for row in data for cell in row if cell]
    mixed = sum(bool(re.search(r"\d[;\t|]|[;\t|]\d", cell)) for cell in cells)
    sound = 2 * len(data) >= len(rows) - 4 and 10 * mixed <= len(data)
    return (
        sound,
        count > 0.8 * len(data) and (header_agrees or width > 2),
        sum(map(_is_value, cells)),
    )


def _header(rows: list[list[str]], width: int, values: int) -> list[str]:
    """The first full row of distinct names: a title is not full, and units come later."""
    for row in rows:
        names = [name.lstrip("#% ") for name in row]
        if abs(len(row) - width) <= 1 and sum(map(bool, names)) >= max(values - 1, min(width, 2)):
            repeated = [name for name, count in Counter(filter(None, names)).items() if count > 1]
            if repeated:
                raise SpikeError(f"two columns are named {repeated[0]!r}")
            return names
    return []
