"""A table's columns as numbers, times and names."""

import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.recording import SECOND

if TYPE_CHECKING:
    import pandas as pd

_MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "?", "-")
_UNITS = {
    r"ns|nsecs?|nanos(econds?)?": 1,
    r"us|µs|usecs?|micros(econds?)?": 1000,
    r"ms|msecs?|millis(econds?)?": 1_000_000,
    r"s|secs?|seconds?": SECOND,
}


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def numbers(column: "pd.Series", name: str, decimal: str) -> Array | None:
    """None for a column of text. A stray word among numbers is an error."""
    import pandas as pd

    if pd.api.types.is_numeric_dtype(column):
        return np.asarray(column.to_numpy(np.float64))
    text = column.fillna("").astype(str).str.strip().str.replace("\u2212", "-")
    missing = text.str.lower().isin(_MISSING)
    if decimal == ",":  # swapped, so that a stray point is refused, not read as a decimal mark
        text = text.str.translate(str.maketrans(",.", ".,"))
    wrong = pd.to_numeric(text, errors="coerce").isna() & ~missing
    if not wrong.any():
        return np.asarray(text.mask(missing, "nan").to_numpy(str).astype(np.float64))
    if (wrong | missing).all() and not text.str.match(r"[+-]?[\d.,' ]+\W*\w{0,4}$").any():
        return None
    line = wrong.idxmax()
    raise SpikeError(f"line {line}: {column[line]!r} in column {name} is not a number")


def times_ns(column: "pd.Series", name: str, decimal: str) -> Array:
    """From dates, from h:mm:ss, or from numbers in the unit that the name or their size shows."""
    import pandas as pd

    if column.isna().any():
        raise SpikeError(f"line {column.isna().idxmax()}: column {name} is empty")
    first = str(column.iloc[0]).strip()
    if re.match(r"\d{4}-\d\d-\d\d", first):
        dates = pd.to_datetime(column.str.replace(",", "."), format="ISO8601", utc=True)
        return np.asarray(dates.dt.tz_localize(None).to_numpy("datetime64[ns]").astype(np.int64))
    if ":" in first:
        parts = (str(cell).replace(",", ".").split(":")[::-1] for cell in column)
        values: Array | None = np.array(
            [sum(float(x) * 60**n for n, x in enumerate(p)) for p in parts]
        )
    else:
        values = numbers(column, name, decimal)
    if values is None or not np.isfinite(values).all():
        raise SpikeError(f"column {name} holds {first!r}; times are numbers or ISO 8601 dates")
    size = float(np.abs(values).max())
    # Since 1970, each unit gives numbers of a size of its own.
    unit = time_unit(name) or next((u for u in _UNITS.values() if size * u > 1e17), SECOND)
    if size * unit > 9e18:
        raise SpikeError(f"column {name} holds {size:g}, which is no time")
    whole = np.floor(values)
    return np.asarray(
        whole.astype(np.int64) * unit + np.round((values - whole) * unit).astype(np.int64)
    )


def time_unit(name: str) -> int:
    """Nanoseconds in the unit that a column's name gives, or 0."""
    named = (u for word in words(name) for p, u in _UNITS.items() if re.fullmatch(p, word))
    return next(named, 0)


def names(column: "pd.Series") -> list[str]:
    """Class names, where 3.0 is the 3 that a gap in the column has made a float."""
    cells = column.astype(object).where(column.notna(), "")
    texts = [f"{int(c)}" if isinstance(c, float) and c.is_integer() else str(c) for c in cells]
    cleaned = {text: unicodedata.normalize("NFC", text).strip() for text in dict.fromkeys(texts)}
    spellings: dict[str, str] = {}
    for name in cleaned.values():
        first = spellings.setdefault(
            unicodedata.normalize("NFKC", name).casefold().rstrip("."), name
        )
        if first != name and len(name) > 1:  # single letters may well be classes of their own
            raise SpikeError(
                f"the labels {first!r} and {name!r} look like one class: spell them alike"
            )
    return [cleaned[text] for text in texts]
