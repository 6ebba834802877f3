"""A text file's rows as columns, with an account of every line that is not a row."""

import csv
import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.columns import Column
from spike_core.recordings.layout import BLANK, COMMENT, Layout, count_values, read_layout
from spike_core.recordings.serial_logs import as_row, without_codes
from spike_core.recordings.text import open_text


class Table(NamedTuple):
    columns: list[Column]
    title: str
    header_lines: list[int]
    remarks: list[str]  # on the lines that are left out


def read_cells(path: Path, encoding: str, may_be_cut: bool) -> Table:
    import pandas as pd

    layout = read_layout(path, encoding)
    with open_text(path, encoding) as file:
        rows = _Rows(file, layout)
        frame = pd.read_csv(
            rows,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            decimal=layout.decimal,
            names=range(layout.width),
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,  # a class may be named None or NA
            na_values=[""],
            low_memory=False,
        )
    lines = pd.RangeIndex(1, rows.count + 1).difference(rows.skipped)
    if lines.empty:
        raise SpikeError(f"its header has {layout.width} names, and no row has as many cells")
    if len(frame) != len(lines) or not isinstance(frame.index, pd.RangeIndex):
        raise SpikeError("its quotation marks do not pair up")
    # A logger may start and stop in the middle of a line, and garble a few others.
    cut = sum(not lines[0] < line < lines[-1] for line in rows.misfits)
    if len(rows.misfits) > (min(cut, 2) + len(lines) // 100 if may_be_cut else 0):
        line, cells = next(iter(rows.misfits.items()))
        raise SpikeError(f"line {line} has {cells} cells, and the table {layout.width}")
    frame.index = lines
    if frame[0].hasnans:
        frame = frame.dropna(how="all")
    names, units = dict(enumerate(layout.names)), dict(enumerate(layout.units))
    columns = [
        Column(n + 1, names.get(n, ""), units.get(n, ""), frame[n], layout.decimal) for n in frame
    ]
    remarks = []
    if rows.texts:
        remarks.append(f"left out, as titles or comments: line {listing(map(str, rows.texts))}")
    if garbled := list(map(str, rows.misfits)):
        remarks.append(f"left out of {path.name}, as cut or garbled: line {listing(garbled)}")
    return Table(columns, layout.title, rows.headers, remarks)


class _Rows(io.TextIOBase):
    """The file as pandas gets it: with only its rows."""

    def __init__(self, file: TextIO, layout: Layout) -> None:
        self._file = file
        self._layout = layout
        self.count = 0  # of the lines so far
        # These hold line numbers, from 1.
        self.skipped: list[int] = []  # the blank ones, and all of the following
        self.headers: list[int] = []
        self.texts: list[int] = []
        self.misfits: dict[int, int] = {}  # with their numbers of cells

    def read(self, size: int | None = -1) -> str:
        rows: list[str] = []
        while not rows and (text := self._file.read(size or -1) + self._file.readline()):
            if self.count >= self._layout.first_line - 1 and _all_rows(text, self._layout):
                self.count += text.count("\n")
                return text
            for line in (lines := io.StringIO(without_codes(text))):
                self.count += 1
                if line.strip(BLANK) and (row := self._row(line, lines)):
                    rows.append(row)
                else:
                    self.skipped.append(self.count)
        return "".join(rows)

    def _row(self, line: str, later: Iterator[str]) -> str:
        """Empty for a line that is no row."""
        layout = self._layout
        separator, width = layout.separator, layout.width
        line = as_row(line, layout.wording) if layout.wording else line
        count = len(line.split()) if separator == " " else line.count(separator) + 1
        if line == layout.header:
            self.headers.append(self.count)
        elif self.count < layout.first_line or COMMENT.match(line):
            self.texts.append(self.count)
        elif count == width and line.count('"') % 2 == 0:
            return line
        else:
            cells = self._cells(line, later)
            least = width - (layout.open_ended and line.endswith("\n"))
            if len(cells) >= least and not "".join(cells[width:]).strip():
                quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells[:width])
                return separator.join(quoted) + "\n"
            if count_values([cell.strip() for cell in cells]):
                self.misfits[self.count] = len(cells)
            else:
                self.texts.append(self.count)
        return ""

    def _cells(self, line: str, later: Iterator[str]) -> list[str]:
        """A quoted cell may hold the separator, or go on in the next line."""
        separator = self._layout.separator
        is_open = line.count('"') % 2 == 1 and line.endswith("\n")
        lines = chain([" ".join(line.split()) if separator == " " else line], later, self._file)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=is_open)
        try:
            return next(reader)
        except csv.Error as error:
            raise SpikeError(f"line {self.count}: its quotation marks do not pair up") from error


def _all_rows(text: str, layout: Layout) -> bool:
    """A quick check that spares most of a large file the look at each line."""
    marks = (*'"#%/\\\x1b\0', layout.header or "#")
    if layout.wording or not text.endswith("\n") or any(mark in text for mark in marks):
        return False
    if layout.separator == " ":
        return {len(line.split()) for line in text[:-1].split("\n")} == {layout.width}
    row = (layout.separator * (layout.width - 1) + "\n").encode()
    rest = bytes(set(range(256)) - {ord(layout.separator), ord("\n")})
    outline = text.encode().translate(None, rest)
    return outline == row * (len(outline) // len(row))
