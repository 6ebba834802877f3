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

# The options of every command that reads data, by their fields in `Reading`, with their defaults.
READING: dict[str, tuple[Any, Any]] = {
    "topics": (Topics, None),
    "labels": (Labels, ""),
    "rate": (Rate, 0),
    "segments": (Segments, False),
}
