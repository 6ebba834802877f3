"""The `spike` command. Each command imports its work late, so that help comes at once."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from spike_core.base.errors import SpikeError, printable
from spike_core.cli import options as o

app = typer.Typer(
    help="Turn sensor data into spikes, and classify it with a network that keeps learning.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _reading(
    topics: list[str] | None, labels: str = "", rate: float = 0, segments: bool = False
) -> Any:
    from spike_core.recordings.load import Reading

    return Reading(topics or (), labels, rate, segments)


@app.command()
def train(
    data: o.Data,
    output: o.Output,
    encoder: o.Encoder = None,
    encoder_from: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Train another classifier for this model's encoder."),
    ] = None,
    seed: o.Seed = None,
    epochs: Annotated[int | None, typer.Option(help="Passes of SOLSA.")] = None,
    config: o.Config = None,
    sets: o.Sets = None,
    topics: o.Topics = None,
    labels: o.Labels = "",
    rate: o.Rate = 0,
    segments: o.Segments = False,
    holdout: Annotated[
        bool | None,
        typer.Option(help="Report a held-out accuracy. On, unless DATA has a test split."),
    ] = None,
) -> None:
    """Train a model. A dataset's folder gives its TRAIN split."""
    from spike_core.cli import console, models

    values = console.gather_settings(config, sets, encoder=encoder, seed=seed, epochs=epochs)
    models.train(
        data, output, _reading(topics, labels, rate, segments), values, holdout, encoder_from
    )


@app.command()
def evaluate(
    model: o.ModelPath,
    data: o.Data,
    as_json: o.Json = False,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML page.")] = None,
    sets: o.Sets = None,
    topics: o.Topics = None,
    labels: o.Labels = "",
    rate: o.Rate = 0,
    segments: o.Segments = False,
) -> None:
    """Score a model. A dataset's folder gives its TEST split."""
    from spike_core.cli import models

    models.evaluate(model, data, _reading(topics, labels, rate, segments), sets, as_json, report)


@app.command()
def adapt(
    model: o.ModelPath,
    data: o.Data,
    output: o.Output,
    sets: o.Sets = None,
    topics: o.Topics = None,
    labels: o.Labels = "",
    rate: o.Rate = 0,
    segments: o.Segments = False,
    move_to: Annotated[
        Path | None,
        typer.Option(help="First move to this model's encoder. Teach every class again."),
    ] = None,
) -> None:
    """Teach a model the examples in their order, as the live classifier would."""
    from spike_core.cli import models

    models.adapt(model, data, output, _reading(topics, labels, rate, segments), sets, move_to)


@app.command()
def rename(
    model: o.ModelPath,
    old: Annotated[str, typer.Argument(metavar="CLASS")],
    new: Annotated[str, typer.Argument(metavar="NAME")],
    output: o.Output,
) -> None:
    """Rename a class, or merge it into another by giving it that one's name."""
    from spike_core.cli import models

    models.rename(model, old, new, output)


@app.command()
def history(name: o.HistoryName = "", model_dir: o.ModelDir = "") -> None:
    """List the states that classifier nodes have kept: when, and from which lessons."""
    from spike_core.cli import history as commands

    commands.show(model_dir, name)


@app.command()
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


@app.command()
def classify(
    model: o.ModelPath,
    data: o.Data,
    sets: o.Sets = None,
    topics: o.Topics = None,
    rate: o.Rate = 0,
    segments: o.Segments = False,
) -> None:
    """Print the labels as CSV: one per tick of a stream, or one per segment."""
    from spike_core.cli import models

    models.classify(model, data, _reading(topics, "", rate, segments), sets)


@app.command()
def encode(
    data: o.Data,
    model: Annotated[Path | None, typer.Option(help="Use this model's encoder.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the spikes as .npz.")
    ] = None,
    as_json: o.Json = False,
    encoder: o.Encoder = None,
    seed: o.Seed = None,
    config: o.Config = None,
    sets: o.Sets = None,
    topics: o.Topics = None,
    rate: o.Rate = 0,
) -> None:
    """Encode a recording. With no model, calibrate on its start, as the encoder node does."""
    from spike_core.cli import console
    from spike_core.cli import data as commands

    values = console.gather_settings(config, None, encoder=encoder, seed=seed)
    commands.encode(data, _reading(topics, "", rate), model, sets, values, output, as_json)


@app.command()
def inspect(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A model, a dataset or a bag.")],
    as_json: o.Json = False,
    topics: o.Topics = None,
    labels: o.Labels = "",
    rate: o.Rate = 0,
) -> None:
    """Describe a model, a dataset or a bag."""
    from spike_core.cli import data

    data.inspect(path, _reading(topics, labels, rate), as_json)


@app.command()
def convert(
    data: o.Data,
    output: o.Output,
    split: Annotated[str, typer.Option(help="Of a dataset's folder: train or test.")] = "test",
    topics: o.Topics = None,
    labels: o.Labels = "",
    rate: o.Rate = 0,
    segments: o.Segments = False,
) -> None:
    """Write a dataset as a bag for `ros2 bag play`."""
    from spike_core.cli import data as commands

    commands.convert(data, output, _reading(topics, labels, rate, segments), split)


@app.command()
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
        app(prog_name="spike")
    except SpikeError as error:
        sys.exit(f"spike: {printable(str(error))}")
