"""A column's cells as nanoseconds: from dates, from h:mm:ss, or from numbers in some unit."""

import re

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.columns import Column, words
from spike_core.recordings.recording import SECOND

UNITS = {"ns": 1, "us": 1000, "ms": 1_000_000, "s": SECOND}
SINCE_1970_NS = 5e17, 4.2e18  # the years 1985 to 2103

_UNIT_WORDS = {
    r"ss": SECOND,  # as in ELAN's ss.msec
    r"ns|nsecs?|nanos|nanosecs?|nanoseconds?": UNITS["ns"],
    r"[uµμ]s|usecs?|micros|microsecs?|microseconds?": UNITS["us"],
    r"ms|msecs?|millis|millisecs?|milliseconds?": UNITS["ms"],
    r"s|secs?|seconds?": SECOND,
    r"mins?|minutes": 60 * SECOND,
    r"h|hours": 3600 * SECOND,
    r"fine": 100_000,  # Xsens's SampleTimeFine
}
_DAY_NS = 86_400 * SECOND
_TIME_OF_DAY = (
    r"(?:^|[ T/_])(?:(\d{1,5}):)?(\d{1,5}):(\d\d(?:\.\d*)?)(?::(\d{1,3}))? ?([AaPp])?[Mm]?$"
)


def unit_ns(option: str) -> int:
    """From s, ms, us, ns, or a number of seconds. 0 if the option is not given."""
    if option in UNITS or not option:
        return UNITS.get(option, 0)
    if re.fullmatch(r"\d*\.?\d+(e-?\d)?", option) and 1e-9 <= float(option) <= 86_400:
        return round(float(option) * SECOND)
    raise SpikeError(f"a unit of time is s, ms, us, ns or a number of seconds, not {option!r}")


def unit_name(unit: int) -> str:
    return next((n for n, u in UNITS.items() if u == unit), f"steps of {unit / SECOND:g} s")


def named_unit(column: Column) -> int:
    """The unit that a column's name gives, or 0. The s of m/s is none."""
    own = words(re.sub(r"/s\b", "", f"{column.name} {column.unit}"))
    return next((u for p, u in _UNIT_WORDS.items() for word in own if re.fullmatch(p, word)), 0)


def unit_since_1970(values: Array) -> int:
    """Since 1970, each unit gives numbers of a size of its own. 0 if these are of none."""
    size = values[len(values) // 2]
    return next((u for u in UNITS.values() if SINCE_1970_NS[0] < size * u < SINCE_1970_NS[1]), 0)


def times_ns(column: Column, unit: int) -> Array:
    """`unit` is that of plain numbers."""
    if column.cells.hasnans:
        raise SpikeError(f"line {column.cells.isna().idxmax()}: column {column} is empty")
    if column.is_written_time:
        return _written_ns(column)
    values = column.numbers()
    _require(column, np.abs(values) * unit < 9e18)
    if column.cells.dtype.kind == "i":  # a float would round nanoseconds since 1970
        return np.asarray(column.cells.to_numpy(np.int64) * unit)
    whole = np.floor(values)
    parts = np.round((values - whole) * unit).astype(np.int64)
    return np.asarray(whole.astype(np.int64) * unit + parts)


def _written_ns(column: Column) -> Array:
    import pandas as pd

    text = column.cells.astype(str)
    if re.search(r",|\s$|UTC", text.iloc[0] + text.iloc[-1]):
        text = text.str.strip().str.removesuffix(" UTC").str.replace(",", ".")
    if re.match(r"\d{4}-\d\d-\d\d(?!.*:\d\d:\d\d:)", text.iloc[0]):
        dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        if dates.notna().iloc[0]:
            _require(column, dates.dt.year.between(1700, 2200).to_numpy(bool))
            return np.asarray(
                dates.dt.tz_localize(None).to_numpy("datetime64[ns]").astype(np.int64)
            )
    # In other dates the day may come before the month or after, so only the time of day is read.
    parts = text.str.strip().str.extract(_TIME_OF_DAY)
    hours, minutes, seconds, millis = parts.iloc[:, :4].astype(float).fillna(0).to_numpy().T
    dated = text.str.match(r"\d+[./-]\d+[./-]").to_numpy(bool)
    _require(column, parts[1].notna().to_numpy(bool) & ~(dated & parts[0].isna().to_numpy(bool)))
    half = parts[4].fillna("").astype(str).str.upper().to_numpy(str)
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "P"))
    seconds = hours * 3600 + minutes * 60 + seconds + millis / 1000
    return np.asarray(np.round(seconds * SECOND).astype(np.int64))


def past_midnight(stamps: Array) -> Array:
    """Times of day that go on rising when a new day begins."""
    steps = np.diff(stamps, prepend=stamps[0])
    return np.asarray(stamps + np.cumsum((steps < -0.95 * _DAY_NS) & (stamps < _DAY_NS)) * _DAY_NS)


def _require(column: Column, good: Array) -> None:
    if not good.all():
        line = column.cells.index[good.argmin()]
        raise SpikeError(f"line {line}: {str(column.cells[line])!r} in column {column} is no time")
