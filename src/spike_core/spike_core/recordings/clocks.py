"""Which column of a table is its clock, and in what unit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings import times
from spike_core.recordings.columns import Column, usual_rise
from spike_core.recordings.exports import is_px4
from spike_core.recordings.recording import SECOND
from spike_core.recordings.times import UNITS, named_unit, times_ns, unit_name, unit_since_1970
from spike_core.recordings.trends import is_time_name

_SPREADSHEET_DAYS = 36_526, 73_051  # the years 2000 to 2100


@dataclass
class Clock:
    columns: tuple[Column, ...]  # two for a stamp in seconds and nanoseconds
    stamps_ns: Array
    unit: str

    def __str__(self) -> str:
        return f"column {' with '.join(map(str, self.columns))}, in {self.unit}"

    @cached_property
    def rising(self) -> float:
        """The share of the rows that have a time of their own."""
        return float(np.sum(np.diff(self.stamps_ns) > 0) + 1) / len(self.stamps_ns)


def choose_clock(candidates: Sequence[Column], table: Sequence[Column], unit: int) -> Clock:
    """The sensor's own stamp, as in a bag. Or else the first of the finest clocks."""
    wrapping = [c for c in candidates if _is_fraction(c) and (c.steps() < 0).any()]
    clocks, errors = [], []
    for column in [c for c in candidates if c not in wrapping] or candidates:
        try:
            clocks.append(_checked(_read(column, table, unit)))
        except SpikeError as error:
            errors.append(error)
    if not clocks:
        raise errors[0]
    finest = max(clock.rising for clock in clocks)
    clocks = [clock for clock in clocks if clock.rising > 0.9 * finest]
    clocks.sort(key=lambda clock: -len(clock.columns))
    for clock in clocks:
        if re.search(r"header stamp|^secs?$", clock.columns[0].key):
            return clock
    # Without the longest step, since either clock may have been set once.
    rises = (np.diff(clock.stamps_ns).clip(0) for clock in clocks)
    spans = [steps.sum() - steps.max(initial=0) for steps in rises]
    if min(spans) < 0.8 * max(spans):
        a, b = clocks[np.argmin(spans)], clocks[np.argmax(spans)]
        raise SpikeError(f"two clocks disagree ({a}; {b}): name one with --time")
    return clocks[0]


def _read(column: Column, table: Sequence[Column], unit: int) -> Clock:
    written = column.is_written_time
    beside = [other for other in table if abs(other.place - column.place) == 1]
    fraction = next(filter(_is_fraction, reversed(beside)), None)
    if fraction and (written or (column.is_whole and named_unit(column) in (0, SECOND))):
        seconds = times.past_midnight(times_ns(column, unit_since_1970(column.values) or SECOND))
        if not (seconds % SECOND).any() and np.diff(seconds[:2]).sum() <= 10 * SECOND:
            small = named_unit(fraction)
            stamps = seconds + times_ns(fraction, small)
            return Clock((column, fraction), stamps, f"s and {unit_name(small)}")
    if written:
        stamps = times.past_midnight(times_ns(column, SECOND))
        return Clock((column,), stamps, "hours, minutes and seconds")
    unit = unit or named_unit(column) or _usual_unit(column, table)
    return Clock((column,), times_ns(column, unit), unit_name(unit))


def _is_fraction(column: Column) -> bool:
    """Whether it may be the part of a stamp that lies below a second."""
    unit = named_unit(column)
    if not (0 < unit < SECOND and column.is_whole and is_time_name(column)):
        return False
    return bool(np.nanmax(column.values) * unit < SECOND)


def _usual_unit(column: Column, table: Sequence[Column]) -> int:
    """For a name with no unit: by the size of the numbers, or by the habit of their writer."""
    values = column.numbers("; --time names another column, and --rate ignores the times")
    step = usual_rise(column.steps())
    unit = unit_since_1970(values)
    if unit and step * unit < 100 * SECOND:  # or they are an uptime in a finer unit
        return unit
    if column.is_whole and any(other.name.startswith("field.") for other in table):
        return UNITS["ns"]  # rostopic
    if column.name.startswith("timestamp") and is_px4(table):
        return UNITS["us"]
    if 0 < step < 5e-4 and _SPREADSHEET_DAYS[0] < values[0] < _SPREADSHEET_DAYS[1]:
        raise SpikeError(
            f"column {column} may hold a spreadsheet's dates: give --time-unit 86400 for days, "
            "or --time-unit s"
        )
    if step < 1 or (step < 1.1 and column.cells.dtype.kind != "i"):
        return SECOND
    if (column.name, column.place) == ("timestamp", 1) and 1 < step <= 250 and values[0] <= step:
        return UNITS["ms"]  # Edge Impulse
    raise SpikeError(
        f"column {column} rises by {step:g} a row, in no known unit: "
        "give --time-unit as s, ms, us or ns, or give --rate"
    )


def _checked(clock: Clock) -> Clock:
    stamps, column = clock.stamps_ns, clock.columns[0]
    steps = np.diff(stamps)
    rises, falls = steps[steps > 0], steps[steps < 0]
    # A packet of samples may share one time, but a time that is rounded to minutes is of no use.
    coarse = clock.rising < 0.6 and (len(rises) < 2 or usual_rise(rises) > 2 * SECOND)
    if coarse or len(falls) > 0.6 * len(rises):
        raise SpikeError(
            f"the times in column {column} mostly repeat or run backwards: sort the rows, "
            "or give --rate, or --keep if it is a channel"
        )
    before, own, after = stamps[:-2], stamps[1:-1], stamps[2:]
    stray = (before < after) & ((own < before - SECOND) | (own > after + SECOND))
    if stray.any():
        raise SpikeError(
            f"line {column.cells.index[stray.argmax() + 1]}: the time in column {column} is far "
            "from those around it: correct it, or give --rate"
        )
    return clock
