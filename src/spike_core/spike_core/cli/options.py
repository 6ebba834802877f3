"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from spike_core.base.settings import ENCODERS

ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model file.")]
Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A bag, table, .ts or .npz file, a dataset's folder, or a folder per class.",
    ),
]
Output = Annotated[Path, typer.Option("--output", "-o", help="Where to write.")]
Topics = Annotated[
    list[str] | None,
    typer.Option(
        "--topic", help="TOPIC or TOPIC:FIELD in a bag, :COLUMN in a table. May be repeated."
    ),
]
Definitions = Annotated[
    list[Path] | None,
    typer.Option(
        "--msg", help="A .msg file or a folder of them, for a type that the bag does not define."
    ),
]
Labels = Annotated[
    str, typer.Option(help="A table of start, end and label, or a topic in the bag.")
]
Rate = Annotated[
    float, typer.Option(help="Samples per second in tables and arrays, if they do not say.")
]
Segments = Annotated[
    bool,
    typer.Option(
        "--segments", help="Take each labelled interval as a segment, not as part of a stream."
    ),
]
KeepUnits = Annotated[
    bool, typer.Option("--keep-units", help="Do not convert the g or deg/s in a table's header.")
]
Corrections = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TEXT",
        help="Such as 'angular_velocity scale 0.01745', 'linear_acceleration.z offset -0.2' "
        "or 'rotate 0 0 90'. May be repeated.",
    ),
]
Config = Annotated[
    Path | None, typer.Option(help="A ROS parameter file, such as config/paper.yaml.")
]
Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A node parameter. May be repeated."),
]
Encoder = Annotated[str | None, typer.Option(help=f"One of {', '.join(ENCODERS)}.")]
Seed = Annotated[int | None, typer.Option(help="Seed of everything random.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
HistoryName = Annotated[
    str, typer.Option("--history", help="One of those that `spike history` lists.")
]
ModelDir = Annotated[str, typer.Option(help="The classifier's model_dir, if that is set.")]


def _text(metavar: str, text: str) -> tuple[Any, Any]:
    return Annotated[str, typer.Option(metavar=metavar, help=text)], ""


def _columns(text: str) -> tuple[Any, Any]:
    option = typer.Option(metavar="COLUMN", help=f"{text} May be repeated, and may hold *.")
    return Annotated[list[str] | None, option], None


# The options of every command that reads data, by their fields in `Reading`, with their defaults.
READING: dict[str, tuple[Any, Any]] = {
    "topics": (Topics, None),
    "msg": (Definitions, None),
    "labels": (Labels, ""),
    "rate": (Rate, 0),
    "segments": (Segments, False),
    "time": _text("COLUMN", "A table's time column, by name or by number from 1."),
    "time_unit": _text("UNIT", "Of that column: s, ms, us, ns, or a number of seconds."),
    "label_column": _text("COLUMN", "A table's column of labels, or none."),
    "label_times": _text(
        "clock|start", "Whether --labels are on the data's clock or from its start."
    ),
    "label_unit": _text("UNIT", "Of the times in --labels, if not seconds."),
    "keep": _columns("A column that is a channel, whatever it looks like."),
    "drop": _columns("A column to leave out."),
    "encoding": _text("NAME", "Of text files that are not UTF-8, such as cp1252 or utf-16."),
    "keep_units": (KeepUnits, False),
    "correct": (Corrections, None),
}
