"""The UCR archive's tables: each row is a class's number, and then a whole series."""

import re

import numpy as np

from spike_core.recordings.cells import Table
from spike_core.recordings.channels import numbered
from spike_core.recordings.recording import Recording, Series


def holds_segments(name: str, table: Table) -> bool:
    first, *rest = table.columns
    if table.named or len(rest) < 8 or not re.search(r"_(TRAIN|TEST)\.", name):
        return False
    return first.is_whole and first.cells.nunique() < len(first.cells) and not rest[0].is_whole


def read_segments(name: str, table: Table, rate: float) -> list[Recording]:
    rows = np.column_stack([column.numbers() for column in table.columns[1:]])
    remarks = "each row is a segment, and its first cell is the label", *table.remarks(name)
    recordings = []
    for number, (row, label) in enumerate(zip(rows, table.columns[0].classes(), strict=True), 1):
        length = len(row) - np.isfinite(row[::-1]).argmax()  # short ones are padded with NaN
        series = Series.regular(numbered(1), row[:length, None], rate)
        recording = Recording.of_segment(f"{name}#{number}", series, label)
        recordings.append(recording.remarked(*remarks))
    return recordings
