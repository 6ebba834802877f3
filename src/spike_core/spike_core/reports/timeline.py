"""Labels and events over time, as CSV."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO

from spike_core.base.errors import printable
from spike_core.network.answers import Event
from spike_core.network.decision import Label, Status
from spike_core.recordings.recording import SECOND

Watched = Iterable[tuple[str, list[Label], list[Event]]]


def write_timeline(
    out: TextIO, classes: Sequence[str], labels: Iterable[tuple[str, Label]]
) -> None:
    """`labels` pairs each label with its recording's name."""
    writer, cells = csv.writer(out, lineterminator="\n"), _Cells()
    writer.writerow(_header(classes))
    writer.writerows(_row(recording, label, cells) for recording, label in labels)


def write_alarms(out: TextIO, classes: Sequence[str], watched: Watched) -> None:
    """The timeline, and last the channels behind each alarm."""
    writer, cells, channels = csv.writer(out, lineterminator="\n"), _Cells(), ""
    writer.writerow([*_header(classes), "channels"])
    for recording, labels, alarms in watched:
        starts = {alarm.stamp_ns: " ".join(alarm.channels) for alarm in alarms}
        for label in labels:
            channels = starts.get(label.stamp_ns, channels)
            behind = cells[channels] if label.status == Status.UNKNOWN else ""
            writer.writerow([*_row(recording, label, cells), behind])


def write_events(out: TextIO, watched: Watched) -> None:
    writer, cells = csv.writer(out, lineterminator="\n"), _Cells()
    writer.writerow(["recording", "time", "label", "confidence"])
    writer.writerows(
        [cells[recording], _time(event.stamp_ns), cells[event.name], f"{event.confidence:.4f}"]
        for recording, _, events in watched
        for event in events
    )


def _header(classes: Sequence[str]) -> list[str]:
    scores = (f"score_{printable(name)}" for name in classes)
    return ["recording", "time", "label", "status", "confidence", "novelty", *scores]


def _row(recording: str, label: Label, cells: "_Cells") -> list[str]:
    figures = (f"{value:.4f}" for value in (label.confidence, label.novelty, *label.scores))
    time, status = _time(label.stamp_ns), label.status.name.lower()
    return [cells[recording], time, cells[label.name], status, *figures]


def _time(stamp_ns: int) -> str:
    seconds, nanos = divmod(abs(stamp_ns), SECOND)
    return f"{'-' * (stamp_ns < 0)}{seconds}.{nanos:09}"


class _Cells(dict[str, str]):
    """Users' text as a cell that a spreadsheet will not take for a formula."""

    def __missing__(self, text: str) -> str:
        cell = printable(text)
        number = cell[1:].replace(".", "", 1).isdigit() and cell[0] == "-"
        self[text] = f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) and not number else cell
        return self[text]
