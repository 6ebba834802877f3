"""Which column of a table holds the classes."""

import re
from collections.abc import Sequence

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.columns import Column, find_columns
from spike_core.recordings.reading import Reading

_USUAL = "labels?|class|activity|target|terrain"
_PLAIN = re.compile(rf"({_USUAL})( name| id)?")  # these go before the rest
_LIKELY = re.compile(
    rf"(is )?({_USUAL}|gesture|anomaly|fault|failure|category|surface|annotation)"
    r"( (name|id|code|type|number|label|class))?"
)


def is_label_name(key: str) -> bool:
    return bool(_LIKELY.fullmatch(key))


def named_label(columns: Sequence[Column], reading: Reading) -> Column | None:
    """The column that the user names. With a table of labels, it may be that table's instead."""
    if reading.label_column in ("", "none"):
        return None
    try:
        return find_columns(columns, reading.label_column)[0]
    except SpikeError:
        if reading.labels:
            return None
        raise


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
        texts = [c for c in columns if c.is_text and c.cells.nunique() <= max(2, len(c.cells) / 2)]
        found = [c for c in texts if c.changes().any() or c is columns[-1]]
        if not found:
            _refuse_numbered_classes(columns)
    if len({column.changes().tobytes() for column in found}) > 1:
        raise SpikeError(
            f"the columns {listing(map(str, found))} may each be the labels: "
            "name one with --label-column"
        )
    return sorted(found, key=lambda column: not column.is_text)


def _may_be_classes(column: Column) -> bool:
    """A controller's target is a measurement."""
    if column.cells.isna().all():
        return False
    count = column.cells.nunique()
    return bool(column.parsed[1].any()) or count <= (limits.CLASSES if column.is_whole else 10)


def _refuse_numbered_classes(columns: Sequence[Column]) -> None:
    """With no header, a few whole numbers in long runs may be classes, or the state of a switch."""
    for column in (*columns[:1], *columns[-1:]):
        if column.is_whole and 0 < np.sum(column.changes()) < 0.02 * len(column.cells):
            raise SpikeError(
                f"column {column} may be the labels or a channel: "
                f"give --label-column {column} or --keep {column}"
            )
