"""Which column of a table holds the classes."""

import re
from collections.abc import Sequence

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.columns import Column

_SHORTEST_SERIES = 15  # in the UCR archive
_USUAL = "labels?|class|activity|target|terrain"
_PLAIN = re.compile(rf"({_USUAL})( name| id)?")  # these go before the rest
_LIKELY = re.compile(
    rf"(is )?({_USUAL}|gesture|anomaly|fault|failure|category|surface|annotation)"
    r"( (name|id|code|type|number|label|class))?"
)


def is_label_name(key: str) -> bool:
    return bool(_LIKELY.fullmatch(key))


def row_labels(column: Column, remarks: list[str]) -> Array:
    """A name for each row. The last is mended if a logger was stopped in the middle of it."""
    labels = column.classes()
    before, last = labels[-2:] if len(labels) > 1 else ("", "")
    if last and column.is_text and before.startswith(last) and last not in labels[:-1]:
        remarks.append(f"the last row's label {last!r} is taken for {before!r}, cut short")
        labels[-1] = before
    return labels


def label_columns(columns: Sequence[Column], named: bool) -> list[Column]:
    """Those that give the rows' classes, all in the same way. The one with names comes first."""
    if named:
        likely = [c for c in columns if is_label_name(c.key) and _may_be_classes(c)]
        found = [column for column in likely if _PLAIN.fullmatch(column.key)] or likely
    else:
        # One word all the way down names a class at the end of a row, and a device elsewhere.
        usable = [column for column in columns if column.left_out in ("", "text")]
        texts = [c for c in usable if c.is_text and c.kinds <= max(2, len(c.cells) / 2)]
        found = [c for c in texts if c.changes().any() or c is usable[-1]]
        if not found and len(columns) > _SHORTEST_SERIES:
            _refuse_series_in_rows(*columns[:2])
        if not found:
            _refuse_numbered_classes(usable)
    if len({column.changes().tobytes() for column in found}) > 1:
        raise SpikeError(
            f"the columns {listing(map(str, found))} may each be the labels: "
            "name one with --label-column"
        )
    return sorted(found, key=lambda column: not column.is_text)


def _may_be_classes(column: Column) -> bool:
    """A controller's target is a measurement."""
    most = limits.CLASSES if column.is_whole else 10
    return bool(column.parsed[1].any()) or 0 < column.kinds <= most


def _refuse_series_in_rows(first: Column, second: Column) -> None:
    numbers_classes = first.place == 1 and first.is_whole and 1 < first.kinds < len(first.cells)
    if numbers_classes and not second.is_whole:
        raise SpikeError(
            "each row may be a class and a whole series, as in the UCR archive's tables: "
            "use its .ts files, or give --label-column 1 or --keep 1 if each row is one sample"
        )


def _refuse_numbered_classes(columns: Sequence[Column]) -> None:
    """With no header, a few whole numbers in long runs may be classes, or the state of a switch."""
    for column in (*columns[:1], *columns[-1:]):
        if column.is_whole and 0 < np.sum(column.changes()) < 0.02 * len(column.cells):
            raise SpikeError(
                f"column {column} may be the labels or a channel: "
                f"give --label-column {column} or --keep {column}"
            )
