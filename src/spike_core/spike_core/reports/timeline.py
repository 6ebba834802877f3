"""Labels over time, as CSV."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO

from spike_core.base.errors import printable
from spike_core.network.decision import Label
from spike_core.recordings.recording import SECOND


def write_timeline(
    out: TextIO, classes: Sequence[str], labels: Iterable[tuple[str, Label]]
) -> None:
    """`labels` pairs each label with its recording's name."""
    writer, cells = csv.writer(out, lineterminator="\n"), _Cells()
    scores = (f"score_{printable(name)}" for name in classes)
    writer.writerow(["recording", "time", "label", "status", "confidence", "novelty", *scores])
    for recording, label in labels:
        seconds, nanos = divmod(abs(label.stamp_ns), SECOND)
        time = f"{'-' * (label.stamp_ns < 0)}{seconds}.{nanos:09}"
        figures = (f"{value:.4f}" for value in (label.confidence, label.novelty, *label.scores))
        writer.writerow(
            [cells[recording], time, cells[label.name], label.status.name.lower(), *figures]
        )


class _Cells(dict[str, str]):
    """Users' text as a cell that a spreadsheet will not take for a formula."""

    def __missing__(self, text: str) -> str:
        cell = printable(text)
        number = cell[1:].replace(".", "", 1).isdigit() and cell[0] == "-"
        self[text] = f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) and not number else cell
        return self[text]
