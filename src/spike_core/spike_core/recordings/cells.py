"""A text file's rows as columns, with an account of every line that is not a row."""

import csv
import io
from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from spike_core.base import limits
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.columns import Column
from spike_core.recordings.layout import COMMENT, Layout, count_values, find_layout
from spike_core.recordings.serial_logs import is_serial_log, serial_rows
from spike_core.recordings.text import open_text

_HEAD_LINES = 100
_BLOCK_LINES = 4096
_BLANK = ' \t;,|\r\n"'

Lines = Iterator[tuple[int, str]]  # with their numbers, from 1


@dataclass
class Table:
    columns: list[Column] = field(default_factory=list)
    title: str = ""  # the text above the rows, but for the header
    # These hold line numbers.
    text_lines: list[int] = field(default_factory=list)
    header_repeats: list[int] = field(default_factory=list)
    misfits: dict[int, int] = field(default_factory=dict)  # with their numbers of cells

    @property
    def named(self) -> bool:
        return any(column.name for column in self.columns)

    def refuse_misfits(self, allowed: int) -> None:
        if len(self.misfits) > allowed:
            line, cells = next(iter(self.misfits.items()))
            raise SpikeError(f"line {line} has {cells} cells, and the table {len(self.columns)}")

    def remarks(self, name: str) -> Iterator[str]:
        if self.text_lines:
            yield f"left out, as titles or comments: line {listing(map(str, self.text_lines))}"
        if self.misfits:
            yield f"left out of {name}, as cut or garbled: line {listing(map(str, self.misfits))}"


def read_names(path: Path, encoding: str) -> list[str]:
    with open_text(path, encoding) as file:
        return _start(enumerate(file, 1))[0].names


def read_cells(path: Path, encoding: str) -> Table:
    import pandas as pd

    table, text, numbers = Table(), io.BytesIO(), array("q")
    with open_text(path, encoding) as file:
        layout, above, lines = _start(enumerate(file, 1))
        header = above.pop(layout.header_line or 0, "")
        table.title, table.text_lines = "".join(above.values()), list(above)
        while block := dict(islice(lines, _BLOCK_LINES)):
            if not _all_rows(block.values(), layout, header):
                block = dict(_rows(iter(block.items()), lines, layout, header, table))
            numbers.extend(block)
            text.write("".join(block.values()).encode())
    if not numbers:
        raise SpikeError(f"its header has {layout.width} names, and no row has as many cells")
    text.seek(0)
    frame = pd.read_csv(
        text,
        sep=r"\s+" if layout.separator == " " else layout.separator,
        decimal=layout.decimal,
        names=range(layout.width),
        skip_blank_lines=False,
        skipinitialspace=True,
        keep_default_na=False,  # a class may be named None or NA
        na_values=[""],
        low_memory=False,
    )
    text.close()
    if len(frame) != len(numbers) or not isinstance(frame.index, pd.RangeIndex):
        raise SpikeError("its quotation marks do not pair up")
    frame.index = np.array(numbers)
    frame = frame.dropna(how="all")
    names, units = dict(enumerate(layout.names)), dict(enumerate(layout.units))
    table.columns = [
        Column(n + 1, names.get(n, ""), units.get(n, ""), frame[n], layout.decimal)
        for n in range(layout.width)
    ]
    return table


def _start(lines: Lines) -> tuple[Layout, dict[int, str], Lines]:
    """The layout, the lines above the first row, and the lines from there on."""
    head = dict(islice(((n, line) for n, line in lines if line.strip(_BLANK)), _HEAD_LINES))
    limits.require("characters in a line", max(map(len, head.values()), default=0), 2**20)
    if is_serial_log(list(head.values())):
        names, as_row = serial_rows(list(head.values()))
        head = {n: as_row(line) for n, line in head.items()}
        lines = ((n, as_row(line)) for n, line in lines if line.strip())
        first = next((n for n, line in head.items() if not COMMENT.match(line)), 1)
        layout = Layout(";", ".", head[first].count(";") + 1, first, names, [], None)
    else:
        layout = find_layout(head)
    above = {n: head.pop(n) for n in list(head) if n < layout.first_line}
    return layout, above, chain(head.items(), lines)


def _all_rows(lines: Collection[str], layout: Layout, header: str) -> bool:
    """A quick check that spares most blocks of a large file the look at each line."""
    text = "".join(lines)
    if any(mark in text for mark in ('"', "#", "%", "//", header or "#")):
        return False
    if layout.separator == " ":
        return set(map(len, map(str.split, lines))) == {layout.width}
    return set(map(str.count, lines, repeat(layout.separator))) == {layout.width - 1}


def _rows(block: Lines, later: Lines, layout: Layout, header: str, table: Table) -> Lines:
    """The lines of a block that are rows. The others are entered in `table`."""
    separator, width = layout.separator, layout.width
    for number, line in block:
        count = len(line.split()) if separator == " " else line.count(separator) + 1
        if line == header:
            table.header_repeats.append(number)
        elif COMMENT.match(line):
            table.text_lines.append(number)
        elif count == width and line.count('"') % 2 == 0:
            yield number, line
        elif line.strip(_BLANK):
            # A quoted cell may hold the separator, or go on in the next line.
            first = " ".join(line.split()) if separator == " " else line
            rest = chain([first], (other for _, other in chain(block, later)))
            cells = next(csv.reader(rest, delimiter=separator, skipinitialspace=True))
            least = width - (layout.open_ended and line.endswith("\n"))
            if len(cells) >= least and not "".join(cells[width:]).strip():
                quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells[:width])
                yield number, separator.join(quoted) + "\n"
            elif count_values([cell.strip() for cell in cells]):
                table.misfits[number] = len(cells)
            else:
                table.text_lines.append(number)
