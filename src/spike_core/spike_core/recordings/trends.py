"""Telling clocks and counters from measurements, by their names and by how their values rise."""

import re

import numpy as np

from spike_core.base.arrays import Array
from spike_core.recordings.columns import Column, usual_rise
from spike_core.recordings.times import named_unit, unit_since_1970

_FEW_ROWS = 10  # in fewer, anything may rise by chance
_TIME = re.compile(
    r"(.* )?((up|date)?times?|(time)?stamps?|elapsed|epoch)( .*)?|[nmu]?secs?"
    r"|(nano|micro|milli)(s|secs?|seconds?)|seconds?|x value"
)
_SHORT_TIME = re.compile(r"ts?( ([nuµm]?s|[nm]?secs?))?|[nm]s")  # but T may be a temperature
# These rise evenly when a robot moves evenly.
_MEASURED = re.compile(
    r"\b([apv]?[xyz]|q|pos|pose|position|odo\w*|dist\w*|angle|theta|yaw|roll|pitch|heading|joint"
    r"|wheel|enc\w*|motor|left|right|alt\w*|height|depth|range|lat\w*|lon\w*|temp|temperature"
    r"|v?batt?(ery)?|volt\w*|current|charge|energy|force|torque|pressure|speed|vel\w*|acc\w*"
    r"|gyr\w*|data|j|shoulder|elbow|wrist|hip|knee|ankle|servo|phi|psi|rotation|travel|disp\w*"
    r"|extension|strain|load|north\w*|east\w*)\b"
)
_NUMBERED = "subject|user|participant|person|trial|run|session|recording|experiment|sequence|lap"
_IDENTIFIER = re.compile(
    rf"(.* )?(id|seq)|({_NUMBERED}|sample|packet|frame|row) (number|num|no|nr|index|count)"
    rf"|{_NUMBERED}|changepoint|year|month|day|hours?|minutes?|sensor type"
)
# These must rise as well: an index may be a finger, and a counter a wheel's encoder.
_INDEX = re.compile(r"index|idx|n|row|sample|frame|packet|(.* )?counter")


def is_time_name(column: Column) -> bool:
    if _SHORT_TIME.fullmatch(column.key) and not re.search(r"\d", column.name):
        return column.place == 1 or column.is_written_time or evenness(column, 0.5) > 0.8
    return bool(_TIME.fullmatch(column.key))


def is_counter(column: Column) -> bool:
    """Whether it numbers rows, runs, people or devices."""
    if column.key == "unnamed":  # pandas's index
        return True
    key = "" if re.search(r"\d$", column.name) else column.key  # id1 and id2 are channels
    if _IDENTIFIER.fullmatch(key):
        return column.is_whole or column.is_text
    is_index = bool(_INDEX.fullmatch(key))
    if not ((is_index or _may_count(column)) and column.is_whole) or shows_its_unit(column):
        return False
    steps = column.steps()
    if is_index and ((steps >= 0).all() or np.mean(steps > 0) > 0.7):
        return True
    ones = np.sum(steps == 1)  # it may also stand still, skip a few, or wrap
    return bool(ones >= _FEW_ROWS - 1 and ones > 0.8 * np.count_nonzero(steps))


def looks_like_clock(column: Column) -> bool:
    if column.is_written_time:
        return ":" in str(column.cells.iloc[0]) and bool(column.changes().any())
    restarts = 0.05 * len(column.cells)
    if unit_since_1970(column.values) and np.sum(column.steps() < 0) <= restarts:
        return not _MEASURED.search(column.key) and column.values[-1] > column.values[0]
    return _may_count(column) and evenness(column, 0.5) > 0.8


def shows_its_unit(column: Column) -> bool:
    """As `Zeit (s)` does. A bare s or h is a length."""
    named = named_unit(column) and (" " in column.key or column.unit)
    return bool(named or column.is_written_time or unit_since_1970(column.values))


def keeps_time(column: Column, stamps_ns: Array | None) -> bool:
    """Whether a column that looks like a clock is one, given the true times if there are any."""
    if shows_its_unit(column) or (column.is_whole and evenness(column, 0) > 0.9):
        return True
    if stamps_ns is None:
        return evenness(column, 0.01) > 0.9
    ratio = np.nansum(column.steps().clip(0)) / max(np.diff(stamps_ns).clip(0).sum(), 1)
    return any(abs(ratio * 1000**power - 1) < 0.01 for power in range(4))  # in s, ms, us or ns


def evenness(column: Column, tolerance: float) -> float:
    """The share of the steps that are near the usual one. 0 unless nearly all of them rise."""
    steps = column.steps()
    if not len(steps) or np.mean(steps > 0) < 0.9:
        return 0.0
    usual = usual_rise(steps)
    return float(np.mean(np.abs(steps - usual) <= tolerance * usual))


def _may_count(column: Column) -> bool:
    return len(column.cells) >= _FEW_ROWS and not _MEASURED.search(column.key)
