"""The `spike` command. Each command imports its work late, so that help comes at once."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from spike_core.base.errors import SpikeError, printable
from spike_core.cli import options as o
from spike_core.cli.command import Command, prepared

app = typer.Typer(
    help="Turn sensor data into spikes, and classify it with a network that keeps learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


# A command's `reading` is a `Reading`, whose module needs NumPy and so is not imported here.
Reading = Any
_LABEL_OPTIONS = ("labels", "label_times", "label_unit")


def command(*without: str) -> Callable[[Command], Command]:
    """Register a command. `without` names the reading options that it has no use for."""
    return lambda function: app.command()(prepared(function, without))


@command()
def train(
    data: o.Data,
    reading: Reading,
    output: o.Output,
    events: Annotated[
        bool, typer.Option("--events", help="The labelled intervals hold events, such as bumps.")
    ] = False,
    normal: Annotated[
        bool, typer.Option("--normal", help="All of DATA is normal. Anything else is an alarm.")
    ] = False,
    encoder: o.Encoder = None,
    encoder_from: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Train another classifier for this model's encoder."),
    ] = None,
    seed: o.Seed = None,
    epochs: Annotated[int | None, typer.Option(help="Passes of SOLSA.")] = None,
    config: o.Config = None,
    sets: o.Sets = None,
    holdout: Annotated[
        bool | None,
        typer.Option(help="Report a held-out accuracy. On, unless DATA has a test split."),
    ] = None,
) -> None:
    """Train a model. A dataset's folder gives its TRAIN split."""
    from spike_core.cli import console, models

    values = console.gather_settings(
        config, sets, encoder=encoder, seed=seed, epochs=epochs, events=events or None
    )
    models.train(data, output, reading, values, holdout, encoder_from, normal)


@command()
def evaluate(
    model: o.ModelPath,
    data: o.Data,
    reading: Reading,
    as_json: o.Json = False,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML page.")] = None,
    sets: o.Sets = None,
) -> None:
    """Score a model. A dataset's folder gives its TEST split."""
    from spike_core.cli import models

    models.evaluate(model, data, reading, sets, as_json, report)


@command()
def advise(
    data: o.Data,
    reading: Reading,
    as_json: o.Json = False,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML page.")] = None,
    seed: o.Seed = None,
    config: o.Config = None,
    sets: o.Sets = None,
) -> None:
    """Tell what would help: labels to check, channels, the window, or more data."""
    from spike_core.cli import console, scoring

    values = console.gather_settings(config, sets, seed=seed)
    scoring.advise(data, reading, values, as_json, report)


@command()
def adapt(
    model: o.ModelPath,
    data: o.Data,
    reading: Reading,
    output: o.Output,
    sets: o.Sets = None,
    move_to: Annotated[
        Path | None,
        typer.Option(help="First move to this model's encoder. Teach every class again."),
    ] = None,
) -> None:
    """Teach a model the examples in their order, as the live classifier would."""
    from spike_core.cli import models

    models.adapt(model, data, output, reading, sets, move_to)


@command()
def rename(
    model: o.ModelPath,
    old: Annotated[str, typer.Argument(metavar="CLASS")],
    new: Annotated[str, typer.Argument(metavar="NAME")],
    output: o.Output,
) -> None:
    """Rename a class, or merge it into another by giving it that one's name."""
    from spike_core.cli import models

    models.rename(model, old, new, output)


@command()
def export(
    model: o.ModelPath,
    reading: Reading,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A folder.")],
    data: Annotated[
        Path | None, typer.Option(help="Labelled data on which to measure the accuracy lost.")
    ] = None,
    scale: Annotated[
        str,
        typer.Option(
            metavar="UNITS",
            help="What a raw count is worth: one number, or one per channel with commas between.",
        ),
    ] = "",
    name: Annotated[str, typer.Option(help="NAME_model starts every name in C.")] = "spike",
    hidden: Annotated[
        int | None, typer.Option(min=0, help="The most hidden neurons to keep on the chip.")
    ] = None,
    link_bytes: Annotated[
        float | None,
        typer.Option(min=1, help="Per second. Unset is a tenth of the float32 samples' bytes."),
    ] = None,
    sets: o.Sets = None,
    as_json: o.Json = False,
) -> None:
    """Write a model as C for a microcontroller."""
    from spike_core.cli import export as commands

    choices = commands.Choices(name, scale, hidden, link_bytes)
    commands.run(model, output, data, reading, choices, sets, as_json)


@command()
def history(name: o.HistoryName = "", model_dir: o.ModelDir = "") -> None:
    """List the states that classifier nodes have kept: when, and from which lessons."""
    from spike_core.cli import history as commands

    commands.show(model_dir, name)


@command()
def restore(
    state: Annotated[int, typer.Argument(metavar="STATE", help="A number from `spike history`.")],
    name: o.HistoryName = "",
    model_dir: o.ModelDir = "",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write it as a model file instead.")
    ] = None,
) -> None:
    """Make a stopped classifier node go on from an earlier state."""
    from spike_core.cli import history as commands

    commands.restore(model_dir, name, state, output)


@command(*_LABEL_OPTIONS)
def classify(
    model: o.ModelPath,
    data: o.Data,
    reading: Reading,
    sets: o.Sets = None,
) -> None:
    """Print the labels as CSV: one per tick of a stream, per segment, or per event."""
    from spike_core.cli import models

    models.classify(model, data, reading, sets)


@command(*_LABEL_OPTIONS, "segments")
def encode(
    data: o.Data,
    reading: Reading,
    model: Annotated[Path | None, typer.Option(help="Use this model's encoder.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the spikes as .npz.")
    ] = None,
    as_json: o.Json = False,
    encoder: o.Encoder = None,
    seed: o.Seed = None,
    config: o.Config = None,
    sets: o.Sets = None,
) -> None:
    """Encode a recording. With no model, calibrate on its start, as the encoder node does."""
    from spike_core.cli import console
    from spike_core.cli import data as commands

    values = console.gather_settings(config, None, encoder=encoder, seed=seed)
    commands.encode(data, reading, model, sets, values, output, as_json)


@command("segments")
def inspect(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A model, a dataset or a bag.")],
    reading: Reading,
    as_json: o.Json = False,
) -> None:
    """Describe a model, a dataset or a bag."""
    from spike_core.cli import data

    data.inspect(path, reading, as_json)


@command()
def convert(
    data: o.Data,
    reading: Reading,
    output: o.Output,
    split: Annotated[str, typer.Option(help="Of a dataset's folder: train or test.")] = "test",
) -> None:
    """Write a dataset as a bag for `ros2 bag play`."""
    from spike_core.cli import data as commands

    commands.convert(data, output, reading, split)


@command()
def fetch(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A UEA dataset, or EMGPhysicalAction.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Not the cache, but here.")
    ] = None,
    url: Annotated[str, typer.Option(help="A mirror of the dataset's zip file.")] = "",
) -> None:
    """Download a public dataset, and print its folder."""
    from spike_core.recordings import archives

    print(archives.fetch(name, output, url))
    if name == archives.DEMO:
        print(archives.DEMO_CREDIT, file=sys.stderr)


def main() -> None:
    # On small matrices, more BLAS threads only burn cores, and results would vary with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="spike")
        finally:
            sys.stdout.flush()  # here, where a full disk can still be reported
    except SpikeError as error:
        sys.exit(f"spike: {printable(str(error))}")
    except OSError as error:
        with suppress(OSError):  # or Python tries to write the rest as it ends
            sys.stdout.close()
        cause = f"{error.filename or 'cannot write the output'}: {error.strerror or error}"
        sys.exit(f"spike: {printable(cause)}")
