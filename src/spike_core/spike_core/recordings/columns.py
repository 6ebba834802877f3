"""One column of a table: its cells as numbers or as class names, and what became of it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing, suggestion
from spike_core.base.names import folded
from spike_core.recordings.channels import column_field

if TYPE_CHECKING:
    import pandas as pd

_MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "?", "-")
_SAMPLE = 100  # cells that are enough to judge a column by
_WITH_UNIT = r"[+-]?[\d.,' ]*\d ?[^\w\s.:-]*[^\W\d]{0,4}$"


@dataclass(eq=False)
class Column:
    place: int  # from 1
    name: str  # empty if the header gives none
    unit: str  # from a row of units under the header
    cells: "pd.Series"  # indexed by line number
    decimal: str
    channel: str = ""  # its name as a channel
    kept: bool = False  # the user or the model wants it as a channel, whatever it looks like
    left_out: str = ""  # why it is no channel

    def __str__(self) -> str:
        return self.name or str(self.place)

    @cached_property
    def key(self) -> str:
        return " ".join(words(self.name))

    @cached_property
    def factors(self) -> tuple[Array, "pd.Index"]:
        """For each row, its place among the distinct cells or -1, and those cells."""
        codes, distinct = self.cells.factorize()
        return codes, distinct

    @cached_property
    def is_written_time(self) -> bool:
        """As a date or with colons."""
        first = self.cells[self.cells.iloc[:_SAMPLE].first_valid_index() or self.cells.index[0]]
        return isinstance(first, str) and bool(re.match(r"\s*(\d{4}-\d\d-\d\d|\d.*:\d\d)", first))

    @cached_property
    def parsed(self) -> tuple[Array, Array]:
        """The numbers, and which cells hold text instead."""
        import pandas as pd

        count = len(self.cells)
        if pd.api.types.is_numeric_dtype(self.cells):
            return self.cells.to_numpy(np.float64), np.zeros(count, bool)
        if count > _SAMPLE and all(":" in str(cell) for cell in self.cells.iloc[-_SAMPLE:]):
            return np.full(count, np.nan), np.ones(count, bool)  # dates, and slow to try
        codes, distinct = self.factors
        text = pd.Series([*distinct, ""]).astype(str).str.strip().str.lower()
        text = text.str.replace("\u2212", "-").replace({"true": "1", "false": "0"})
        text = text.str.replace("(\\d)[ '\u00a0\u202f](\\d{3})", r"\1\2", regex=True)
        if self.decimal == ",":  # swapped, so that a stray point is not read as a decimal mark
            text = text.str.translate(str.maketrans(",.", ".,"))
        wrong = pd.to_numeric(text, errors="coerce").isna()
        values = text.mask(wrong, "nan").to_numpy(object).astype(np.float64)
        return values[codes], (wrong & ~text.isin(_MISSING)).to_numpy(bool)[codes]

    @property
    def values(self) -> Array:
        """NaN where a cell holds no number."""
        return self.parsed[0]

    @cached_property
    def is_text(self) -> bool:
        """Not so for numbers with a stray word among them, or with units behind them."""
        values, wrong = self.parsed
        if not wrong.any() or np.isfinite(values).any():
            return False
        return not self.cells[wrong][:_SAMPLE].astype(str).str.strip().str.match(_WITH_UNIT).all()

    @property
    def is_empty(self) -> bool:
        return not self.parsed[1].any() and bool(np.isnan(self.values).all())

    @cached_property
    def is_whole(self) -> bool:
        values = self.values
        return bool(np.isfinite(values).any() and not (values > np.floor(values)).any())

    def numbers(self, advice: str = "") -> Array:
        values, wrong = self.parsed
        if wrong.any():
            line = self.cells.index[wrong.argmax()]
            cause = f"{self.cells[line]!r} in column {self} is not a number"
            raise SpikeError(f"line {line}: {cause}{advice}")
        return values

    @property
    def kinds(self) -> int:
        """How many different cells it has."""
        return len(self.factors[1])

    def classes(self) -> Array:
        """A name for each row, or "". 3.0 is the 3 that a gap in the column has made a float."""
        codes, distinct = self.factors
        texts = (int(c) if isinstance(c, float) and c.is_integer() else c for c in distinct)
        names = [unicodedata.normalize("NFC", str(text)).strip() for text in texts]
        spellings: dict[str, str] = {}
        for name in names:
            first = spellings.setdefault(folded(name), name)
            if first != name and len(name) > 1:  # single letters may well be classes of their own
                raise SpikeError(
                    f"the labels {first!r} and {name!r} look like one class: spell them alike"
                )
        return np.array([*names, ""], object)[codes]

    def steps(self) -> Array:
        with np.errstate(invalid="ignore", over="ignore"):  # between infinite values
            return np.diff(self.values)

    def changes(self) -> Array:
        """For each row but the first, whether it differs from the one before."""
        return np.asarray(np.diff(self.factors[0]) != 0)


def usual_rise(steps: Array) -> float:
    """The median of the first steps that rise, or 0."""
    rises = steps[steps > 0][:10_000]
    return float(np.median(rises)) if len(rises) else 0.0


def is_named(columns: Sequence[Column]) -> bool:
    return any(column.name for column in columns)


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def find_columns(columns: Sequence[Column], pattern: str) -> list[Column]:
    """Those that the user means by a name, a number from 1, or a name with wildcards."""
    found = (
        [c for c in columns if pattern in (c.name, c.channel)]
        or [c for c in columns if pattern == str(c.place)]
        or [c for c in columns if is_meant(c.name, pattern)]
    )
    if not found:
        raise no_column(pattern, list(map(str, columns)))
    return found


def is_meant(name: str, pattern: str) -> bool:
    return pattern in (name, column_field(name)) or fnmatchcase(name.lower(), pattern.lower())


def no_column(name: str, known: Sequence[str]) -> SpikeError:
    hint = suggestion(name, known) or f", only {listing(known)}"
    return SpikeError(f"there is no column {name}{hint}")
