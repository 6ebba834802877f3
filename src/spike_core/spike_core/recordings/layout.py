"""Where the table is in a text file: its separator, decimal mark, header and first row."""

import csv
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.recordings.serial_logs import find_wording, names_in, without_codes
from spike_core.recordings.text import open_text, refuse_nested

NUMBER = re.compile(r"[+-]?((\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
# A spreadsheet's #DIV/0! is no comment. After a backslash, Audacity gives a label's frequencies.
COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|%|//|\\\t)")
BLANK = ' \t;,|\r\n"'
_CLOCK = re.compile(r"(\d[\d./-]{7,10}[T /_])?\d+(:\d+)+([.,]\d+)?(Z|[+-][\d:]+| ?[AP]M)?")
_SEPARATORS = "\t;|, "  # in a tie, the comma is more likely a decimal mark
# Loggers write these cells only where they have something to say.
_OPTIONAL = re.compile(r"label|class|activity|event|mark|note|comment|annotation", re.IGNORECASE)
# Above a single column, any line is as wide as a header.
_TITLE = re.compile(r"[:=]\s*\S|\d[-.,/]\d|(\w+\W+){3}\w|^\W+$|!$")
_UNIT = re.compile(r"|.*/.*|[%°].?|[mkuµh]?([VANgGmT]|Pa|Hz|Nm)|deg|rad|rpm|bar")

Rows = dict[int, list[str]]  # the cells, by line number


class Layout(NamedTuple):
    separator: str
    decimal: str
    width: int
    names: list[str]  # empty if there is no header
    units: list[str]  # the row under the header, if that is text
    first_line: int = 1  # of the data
    header: str = ""  # its line, as written
    title: str = ""  # the text above the rows
    wording: tuple[str, ...] = ()  # of a serial log's lines

    @property
    def open_ended(self) -> bool:
        """Whether a row may lack its last cell."""
        return bool(self.names and _OPTIONAL.search(self.names[-1]))


def read_layout(path: Path, encoding: str) -> Layout:
    with open_text(path, encoding) as file:
        lines = ((n, without_codes(line)) for n, line in enumerate(file, 1) if line.strip(BLANK))
        head = dict(islice(lines, 100))
    limits.require("characters in a line", max(map(len, head.values()), default=0), 2**20)
    refuse_nested(list(head.values()))
    if wording := find_wording(list(head.values())):
        width, title = len(wording) - 1, "".join(head.values())
        return Layout(";", ".", width, names_in(wording), units=[], title=title, wording=wording)
    return _find_layout(head)


def _find_layout(head: dict[int, str]) -> Layout:
    """`head` has the first lines that are not blank, by their numbers."""
    splits = {mark: {n: _split(line, mark) for n, line in head.items()} for mark in _SEPARATORS}
    separator = max(splits, key=lambda mark: _fit(list(splits[mark].values())))
    rows = splits[separator]
    data = {n: row for n, row in rows.items() if count_values(row) and not COMMENT.match(head[n])}
    if not data:
        raise SpikeError("it holds no rows of numbers")
    # From the end, since a short table may have more lines of title than rows.
    shapes = Counter((len(row), count_values(row)) for row in reversed(data.values()))
    width, values = shapes.most_common(1)[0][0]
    limits.require("columns", width, limits.CHANNELS + 16)
    usual = [row for row in data.values() if (len(row), count_values(row)) == (width, values)]
    first = next(n for n, row in data.items() if _is_data(row, usual[-1]))
    above = {n: row for n, row in rows.items() if n < first}
    header, names = _header(above, usual[-1]) if width > 1 else (0, [])
    counted = ["", *map(str, range(values))]
    if not names and width > 2 and data[first] in (counted[1:], counted[:-1]):
        header, names = first, [cell and f"data.{cell}" for cell in data[first]]  # pandas's own
    if header:
        first = min((n for n in data if n > header), default=header + 1)
    else:
        _refuse_misfit_header(above, head, width)
        first = min(n for n in data if n == first or (n + 1 == first and len(data[n]) == width))
        if all(_filled(row) == 1 for row in usual):
            header, names = _only_name({n: head[n] for n in above}, separator)
    cells = [cell for n, row in data.items() if n >= first for cell in row if "," in cell]
    thousands = any(re.search(r"\d,\d{3}\.\d", cell) for cell in cells)
    decimal = "," if any(map(NUMBER.fullmatch, cells)) and not thousands else "."
    if decimal == "," and width == 2 and not names and not any(row[1] for row in usual):
        raise SpikeError(
            f"line {first} may be two numbers, or one with a decimal comma: "
            f"remove the {separator!r} at the end of the lines, and name the columns in a header"
        )
    units = rows.get(header + 1, []) if header and header + 1 < first else []
    title = "".join(head[n] for n in above)
    width = max(width, len(names))
    return Layout(separator, decimal, width, names, units, first, head.get(header, ""), title)


def _split(line: str, separator: str) -> list[str]:
    text = line.lstrip("#%/ ") if COMMENT.match(line) else line
    if separator == " ":  # a unit in brackets belongs to the name before it
        text = re.sub(r" (?=[(\[])", "", " ".join(text.split()))
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def count_values(row: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell) or _CLOCK.fullmatch(cell)) for cell in row)


def _is_data(row: list[str], usual: list[str]) -> bool:
    own, values = count_values(row), count_values(usual)
    captioned = row[0] and count_values(row[:1]) < count_values(usual[:1])  # as in `Rate,100,1`
    mostly = own >= values or 2 * own > sum(map(bool, row))
    return len(row) >= len(usual) - 1 and own >= min(values, 2) and mostly and not captioned


def _filled(row: list[str]) -> int:
    """Its length without the empty cells at its end."""
    return max((place + 1 for place, cell in enumerate(row) if cell), default=0)


def _fit(rows: list[list[str]]) -> tuple[bool, bool, float]:
    """How well a separator does: are there numbers, do rows agree, and how many cells parse?"""
    data = [row for row in rows if count_values(row)]
    if not data:
        return False, False, 0
    width, count = Counter(map(len, data)).most_common(1)[0]
    texts = [row for row in rows if not count_values(row)]
    header_agrees = not texts or any(abs(len(row) - width) <= (width > 2) for row in texts)
    cells = [cell for row in data for cell in row if cell]
    mixed = sum(bool(re.search(r"\d[;\t|]|[;\t|]\d", cell)) for cell in cells)
    sound = 2 * len(data) >= len(rows) - 4 and 10 * mixed <= len(data)
    # A header that is left in one piece, with its commas, shows that this is not the separator.
    unsplit = any(len(row) == 1 and row[0].count(",") > 1 for row in texts[-1:])
    agree = count > 0.8 * len(data) and (header_agrees or (width > 2 and not unsplit))
    return sound, agree, count_values(cells)


def _header(above: Rows, usual: list[str]) -> tuple[int, list[str]]:
    """The line with a full row of names, or 0. A title is not full."""
    full, width = {}, len(usual)
    for line, row in above.items():
        named = _filled(row) - bool(_filled(row) > width and _OPTIONAL.search(row[-1]))
        fits = named <= width and len(row) >= _filled(usual)
        count = sum(map(bool, row)) + (width == 2 and not row[0])  # pandas's index has no name
        if fits and count >= max(count_values(usual) - 1, 2):
            full[line] = row[: max(_filled(row), width)]
    if not full:
        return 0, []

    def merit(line: int) -> tuple[bool, bool, int]:
        """Notes come before the names, and units after them."""
        row = full[line]
        timed = any(re.match(r"t\b|.*time", name.lower()) for name in row)
        return len(set(row)) == len(row), not count_values(row), line if timed else -line

    line = max(full, key=merit)
    if repeated := [name for name, count in Counter(full[line]).items() if name and count > 1]:
        raise SpikeError(f"two columns are named {repeated[0]!r}: rename one in line {line}")
    return line, full[line]


def _only_name(above: dict[int, str], separator: str) -> tuple[int, list[str]]:
    """For a single column: the last line that is neither a title nor a unit under a name."""
    rows = {n: _split(line, separator.strip() or "\t") for n, line in above.items()}
    texts = {n: row[0] for n, row in rows.items() if _filled(row) == 1}
    bare = {n: re.sub(r"[(\[].*?[)\]]", "", text).strip() for n, text in texts.items()}
    lines = [n for n in bare if not _TITLE.search(bare[n])]
    lines = [n for n in lines if not (n - 1 in lines and _UNIT.fullmatch(bare[n]))]
    lines = [n for n in lines if not (COMMENT.match(above[n]) and " " in bare[n])]
    return (lines[-1], [texts[lines[-1]]]) if lines else (0, [])


def _refuse_misfit_header(above: Rows, head: dict[int, str], width: int) -> None:
    for line, row in list(above.items())[-1:]:
        names = sum(map(bool, row)) - count_values(row)
        # Between spaces, every word of a title would count as a name.
        least = max(2, width / 2) if re.search(r"[,;|\t]", head[line]) else max(3, width + 1)
        titled = head[line].startswith(("# ", "//")) or (width == 1 and ":" in head[line])
        if re.fullmatch(r"\w*(time|stamp)\w*", row[0].lower()) and "," in head[line]:
            least = 2  # a list may have been written under one name
        if names >= least and not titled:
            raise SpikeError(
                f"line {line} has {names} names, and the rows have {width} cells: "
                "correct the header, or start the line with '# ' if it is none"
            )
