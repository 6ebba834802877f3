"""Recordings from CSV and TSV files."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError, listing
from spike_core.recordings.cells import read_cells
from spike_core.recordings.channels import numbered
from spike_core.recordings.clocks import choose_clock
from spike_core.recordings.columns import is_named, usual_rise
from spike_core.recordings.exports import topic_of
from spike_core.recordings.label_columns import row_labels
from spike_core.recordings.labels import intervals_of_rows
from spike_core.recordings.reading import Reading
from spike_core.recordings.recording import SECOND, Recording, Series, period_ns
from spike_core.recordings.roles import Roles, assign_roles
from spike_core.recordings.units import unit_factors

_RATE_IN_TITLE = re.compile(
    r"(?:sampl\w*|update)[ _]?(?:rate|freq\w*)\W+([1-9]\d{0,4}(?:\.\d+)?) ?Hz", re.IGNORECASE
)
_YEAR_NS = 365 * 86_400 * SECOND


def read_table(path: Path, reading: Reading) -> list[Recording]:
    """A recording for each run in the file."""
    table = read_cells(path, reading.encoding, may_be_cut=True)
    lines = table.columns[0].cells.index
    roles = assign_roles(table.columns, reading)
    _settle_names(roles, is_named(table.columns))
    remarks = [*roles.remarks(), *table.remarks]
    factors = {} if reading.keep_units else unit_factors(roles.channels, remarks)
    rate = reading.rate
    if not (rate or roles.clock) and (titled := _RATE_IN_TITLE.search(table.title)):
        rate = float(titled[1])
        remarks.append(f"the rate is {rate:g} Hz, from the title (--rate changes that)")
    step_ns = period_ns(rate or reading.fallback_rate)
    stamps = roles.clock.stamps_ns if roles.clock else np.arange(len(lines)) * step_ns
    starts = {0, *lines.searchsorted(table.header_lines).tolist(), *_restarts(stamps)}
    runs = [slice(*pair) for pair in pairwise(sorted({*starts, len(lines)}))]
    if len(runs) > 1:
        at = listing(str(lines[run.start]) for run in runs)
        remarks.append(f"{path.name} holds {len(runs)} runs, which start at lines {at}")
    labels = row_labels(roles.label, remarks) if roles.label else None
    recordings = []
    for number, run in enumerate(runs, 1):
        name = f"{path.name}#{number}" if len(runs) > 1 else path.name
        own = stamps[run] if roles.clock else stamps[run] - stamps[run.start]
        series = tuple(_series(roles, factors, run, own))
        recording = Recording(name, series, timed=bool(rate or roles.clock))
        if labels is not None:
            whole = recording.series[0].times_ns  # with the times of a batch spread out
            times = whole if len(whole) == len(own) else own
            recording = intervals_of_rows(recording, times, labels[run])
        recordings.append(recording.remarked(*remarks))
    return recordings


def _settle_names(roles: Roles, named: bool) -> None:
    """Number the channels that have no names, and make sure that each is there once, as numbers."""
    if not roles.channels:
        others = listing(f"{column} ({column.left_out})" for column in roles.left_out)
        raise SpikeError(f"no column is a channel; --keep takes one of those left out: {others}")
    for name, column in zip(numbered(len(roles.channels)), roles.channels, strict=True):
        column.channel = column.channel or (f"column{column.place}" if named else name)
        column.numbers(f"; --drop '{column}' leaves the column out")
    for name, count in Counter(column.channel for column in roles.channels).items():
        if count > 1:
            raise SpikeError(f"two columns both stand for {name}: --drop one of them")


def _restarts(stamps: Array) -> list[int]:
    """The rows where the clock starts again or is set, and is not merely a little out of order."""
    steps = np.diff(stamps)
    usual = usual_rise(steps)
    again = (stamps[1:] <= stamps[0] + usual) & (steps < -10 * usual)
    rows = np.flatnonzero(again | (steps < -SECOND) | (steps > _YEAR_NS)) + 1
    if len(rows) > max(2, len(stamps) / 10):
        raise SpikeError("its times keep jumping back: sort the rows, or give --rate")
    return list(rows.tolist())


def _series(roles: Roles, factors: dict[str, float], run: slice, stamps: Array) -> Iterator[Series]:
    """One for each topic. A topic has only the rows that it fills, and its own stamps if any."""
    for topic in dict.fromkeys(map(topic_of, roles.channels)):
        own = [column for column in roles.channels if topic_of(column) == topic]
        names = tuple(column.channel for column in own)
        samples = np.column_stack([column.values[run] for column in own])
        samples *= [factors.get(name, 1.0) for name in names]
        if not topic:
            yield Series(names, samples, stamps, stamps)
            continue
        filled = ~np.isnan(samples).all(axis=1)
        header = [
            replace(column, cells=column.cells.iloc[run][filled])
            for column in roles.left_out
            if column.channel.startswith(f"{topic}:header.stamp")
        ]
        own_stamps = stamps[filled]
        if header and filled.any() and roles.clock and not roles.label:
            with suppress(SpikeError):  # as in a bag, arrival times stand in for bad stamps
                own_stamps = choose_clock(header, header, 0).stamps_ns
        yield Series(names, samples[filled], own_stamps, stamps[filled])
