"""What each column of a table is: the time, the labels, a channel, or left out for a reason."""

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

import numpy as np

from spike_core.base.errors import SpikeError, listing
from spike_core.recordings import trends
from spike_core.recordings.choosing import mark_wishes
from spike_core.recordings.clocks import Clock, choose_clock
from spike_core.recordings.columns import Column, find_columns, is_named
from spike_core.recordings.exports import topic_of
from spike_core.recordings.label_columns import is_label_name, label_columns
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import SECOND
from spike_core.recordings.times import unit_ns

_ADVICE = {"text": " (--label-column takes one for the labels)", "empty": "", "--drop says": ""}
_SOURCE = re.compile(r"(sensor|device|node|joint|motor|imu|channel|tag) (id|type)")


class Roles(NamedTuple):
    clock: Clock | None
    label: Column | None
    channels: list[Column]
    left_out: list[Column]

    def remarks(self) -> Iterator[str]:
        if self.clock:
            yield f"the time is {self.clock} (--time and --time-unit change that)"
        if self.label:
            yield f"the labels are column {self.label} (--label-column changes that)"
        for reason in dict.fromkeys(column.left_out for column in self.left_out):
            own = (str(column) for column in self.left_out if column.left_out == reason)
            advice = _ADVICE.get(reason, " (--keep changes that)")
            yield f"left out, as {reason}: column {listing(own, most=16)}{advice}"


def assign_roles(columns: Sequence[Column], reading: Reading) -> Roles:
    mark_wishes(columns, reading)
    label = None
    if reading.label_column not in ("", "none"):
        # With a table of labels, it may be that table's column instead.
        with suppress(SpikeError) if reading.labels else nullcontext():
            label = find_columns(columns, reading.label_column)[0]
    free = [c for c in columns if not (c.kept or c.left_out or c is label)]
    if reading.time:
        times = find_columns(columns, reading.time)[:1]
    else:
        times = _time_columns(free, reading)
    clock = None if reading.rate else _clock(times, columns, reading)
    for column in times:
        column.left_out = "a time, since --rate is given" if reading.rate else "another time"
    free = [column for column in free if column not in times]
    for column in free:
        column.left_out = _why_left_out(column, clock, is_named(columns))
    _refuse_long_layout(free, clock)
    if not reading.label_column:
        found = label_columns(free, is_named(columns))
        label = found[0] if found else None
        for column in found[1:]:
            column.left_out = "the labels over again"
    rest = [c for c in columns if c is not label and c not in (clock.columns if clock else ())]
    channels = [column for column in rest if not column.left_out]
    return Roles(clock, label, channels, [column for column in rest if column.left_out])


def _time_columns(columns: Sequence[Column], reading: Reading) -> list[Column]:
    """Those that are named like a time, and those whose values can be nothing else."""
    named = [c for c in columns if trends.is_time_name(c) and not c.is_empty]
    rising = [c for c in columns if c not in named and not is_label_name(c.key)]
    rising = [c for c in rising if trends.looks_like_clock(c) and not trends.is_counter(c)]
    times = named + [column for column in rising if trends.shows_its_unit(column)]
    if times or not rising:
        return times
    first = rising[0]
    in_seconds = trends.evenness(first, 0.1) > 0.9 and not first.is_whole
    if first.place == 1 and (in_seconds or reading.time_unit or reading.rate):
        return [first]
    if reading.rate:
        return []
    raise SpikeError(
        f"column {first} rises steadily, like a clock: give --time '{first}' with --time-unit, "
        f"or --keep '{first}' if it is a channel, or --drop '{first}'"
    )


def _clock(times: Sequence[Column], columns: Sequence[Column], reading: Reading) -> Clock | None:
    # PlotJuggler's stamps each belong to one topic, and are empty in the other topics' rows.
    shared = [column for column in times if reading.time or not topic_of(column)]
    if all(c.key.startswith("header stamp") and not c.values.any() for c in shared):
        return None  # there is no time, or the driver sets no stamps
    return choose_clock(shared, columns, unit_ns(reading.time_unit))


def _why_left_out(column: Column, clock: Clock | None, named: bool) -> str:
    if column.is_empty:
        return "empty"
    if trends.is_time_name(column):
        return "another time"
    if column.is_text:
        return "text"
    if named and not column.name:
        return "nameless"
    if trends.is_counter(column):
        return "a counter or an identifier"
    stamps_ns = clock.stamps_ns if clock else None
    if trends.looks_like_clock(column) and trends.keeps_time(column, stamps_ns):
        return "rising like a clock"
    return ""


def _refuse_long_layout(columns: Sequence[Column], clock: Clock | None) -> None:
    """Rows of several sensors, in turns or one after the other, would be read as one signal."""
    restarts = np.diff(clock.stamps_ns) < -SECOND // 2 if clock else np.zeros(0, bool)
    shared = clock is not None and clock.rising < 0.6
    for column in columns:
        cycles = shared and column.is_whole and column.changes().all()
        names_a_source = column.is_text or cycles or _SOURCE.fullmatch(column.key)
        if is_label_name(column.key) or not names_a_source:
            continue
        changes, count = column.changes(), column.kinds
        in_turns = 1 < count <= len(changes) / 4 and changes.mean() > 0.3
        stacked = column.name and restarts.any() and (changes == restarts).all()
        if in_turns or (stacked and not trends.is_counter(column)):
            raise SpikeError(
                f"column {column} seems to say which sensor each row is from: save a column "
                f"per channel, or give --drop '{column}' if the rows are all of one sensor"
            )
