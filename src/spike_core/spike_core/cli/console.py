"""What the commands share: settings in, data in, and progress and figures out."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from spike_core.base.config import checked, parse_assignments, read_config
from spike_core.base.errors import SpikeError, listing, printable
from spike_core.base.schema import Settings
from spike_core.base.settings import HardwareSettings, LabelSettings
from spike_core.export.chip import ChipClassifier
from spike_core.export.chip_file import load_chip
from spike_core.formats.model_file import load_model
from spike_core.learning.learner import Progress, quiet
from spike_core.learning.model import Model
from spike_core.recordings.channels import split_channel
from spike_core.recordings.load import Reading, load_data
from spike_core.recordings.recording import Recording
from spike_core.reports.text import lines


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show(figures: Mapping[str, Any], as_json: bool) -> None:
    print(json.dumps(figures, indent=2) if as_json else "\n".join(lines(figures)))


def gather_settings(
    config: Path | None, sets: Sequence[str] | None, **options: Any
) -> dict[str, Any]:
    """Options beat `--set`, which beats the file."""
    given = {name: value for name, value in options.items() if value is not None}
    return (read_config(config) if config else {}) | parse_assignments(sets or ()) | checked(given)


def open_model(path: Path, sets: Sequence[str] | None) -> tuple[Model, LabelSettings]:
    """A model, with those settings changed that can be once it is built."""
    values, model = parse_assignments(sets or ()), load_model(path)
    groups: tuple[type[Settings], ...] = HardwareSettings, LabelSettings
    free = ["learning_rate", *(name for group in groups for name, _ in group.specs())]
    if fixed := [name for name in values if name not in free]:
        raise SpikeError(f"{fixed[0]} cannot be set here, only {listing(free)}")
    frontend = replace(model.frontend, hardware=model.frontend.hardware.updated(values))
    model = replace(model, frontend=frontend, settings=model.settings.updated(values))
    return model, LabelSettings().updated(values)


def open_twin(path: Path, sets: Sequence[str] | None) -> ChipClassifier | None:
    """The integer classifier, if the file is an exported chip."""
    chip = load_chip(path)
    if chip and sets:
        raise SpikeError(f"{path} is exactly what is flashed: give --set to `spike export` instead")
    return ChipClassifier(chip) if chip else None


def open_data(
    path: Path, split: str, reading: Reading, model: Model | None = None, labelled: bool = False
) -> list[Recording]:
    """`labelled` data is taken the way that the model was trained: as segments, if it was."""
    if model is not None:
        reading = model.frontend.reading(reading)
    recordings = load_data(path, split, reading)
    if model is not None and model.segments and labelled:
        recordings = [recording.as_segments() for recording in recordings]
    topics = dict.fromkeys(split_channel(channel)[0] for channel in recordings[0].channels)
    if any(topics) and not reading.topics:
        note(f"Using {listing(topics)}. --topic chooses others.")
    for remark in dict.fromkeys(r for recording in recordings for r in recording.remarks):
        note(f"Note: {remark}.")
    return recordings


@contextmanager
def progress_bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield quiet
        return
    import rich.console
    import rich.progress

    tasks: dict[str, rich.progress.TaskID] = {}
    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bars:

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield report
