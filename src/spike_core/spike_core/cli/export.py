"""`spike export`."""

from pathlib import Path
from typing import Any, NamedTuple

from spike_core.base.errors import SpikeError
from spike_core.base.files import refuse_overwriting
from spike_core.base.settings import LabelSettings
from spike_core.cli.console import note, open_data, open_model, progress_bars, show
from spike_core.export import frames
from spike_core.export.exported import CHIP_FILE, LINK_FILE, Exported, export
from spike_core.export.folder import write_folder
from spike_core.export.footprint import ARM, Footprints, footprints
from spike_core.export.losses import Accuracies, events_on_data, on_data, on_remembered
from spike_core.learning.model import Model
from spike_core.recordings.load import Reading
from spike_core.recordings.recording import Recording
from spike_core.reports.traffic import SAMPLE_BYTES


class Choices(NamedTuple):
    name: str
    scale: str
    hidden: int | None
    link_bytes: float | None


def run(
    path: Path,
    output: Path,
    data: Path | None,
    reading: Reading,
    choices: Choices,
    sets: list[str] | None,
    as_json: bool,
) -> None:
    model, settings = open_model(path, sets)
    exported = export(model, settings, _scales(choices.scale), choices.hidden, choices.link_bytes)
    files = exported.files(choices.name)
    for file in files:
        refuse_overwriting(output / file, [path])
    recordings = open_data(data, "TEST", reading, model, labelled=True) if data else None
    write_folder(output, files)
    note(f"Wrote {output}. {CHIP_FILE} is what the chip runs, and {LINK_FILE} is for the host.")

    sizes = footprints(exported.sources(choices.name))
    figures = _costs(exported, sizes) | _losses(model, exported, recordings, settings)
    if as_json:
        return show(figures, as_json)
    show(_in_words(figures), as_json)
    if not sizes:
        note(f"Flash and RAM are measured with {ARM}gcc, of version 10 or later.")
    if model.alarms and model.frontend.identity != exported.link.frontend.identity:
        note(
            "Rounding can move a neuron across its normal range, and so raise false alarms. "
            f"Train again with --normal --encoder-from {output / LINK_FILE}, and export that model."
        )
    if not recordings:
        note("--data DATA measures the accuracy on recordings that the model has not seen.")


def _scales(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")] if text else []
    except ValueError as error:
        raise SpikeError(f"--scale {text}: give numbers, separated by commas") from error


def _costs(exported: Exported, sizes: Footprints | None) -> dict[str, Any]:
    frontend, slots = exported.link.frontend, exported.slots
    link = frames.bytes_per_second(slots, frontend.tick_rate)
    return {
        "units_per_count": dict(zip(frontend.channels, exported.units.tolist(), strict=True)),
        "tick_rate": frontend.tick_rate,
        "encoder_id": f"{frontend.identity:x}",
        "hidden_neurons": len(exported.chip.network.layers.bias),
        "sizes_for": sizes and sizes.processor,
        "flash_bytes": sizes and sizes.whole.flash,
        "ram_bytes": sizes and sizes.whole.ram,
        "encoder_alone_flash_bytes": sizes and sizes.link.flash,
        "encoder_alone_ram_bytes": sizes and sizes.link.ram,
        "link_bytes_per_second": link,
        "sample_bytes_per_second": SAMPLE_BYTES * len(frontend.channels) * frontend.tick_rate,
        "link_delay_s": (slots.frame_ticks - 1) / frontend.tick_rate,
    }


def _losses(
    model: Model, exported: Exported, recordings: list[Recording] | None, settings: LabelSettings
) -> dict[str, Any]:
    accuracies: Accuracies | None
    with progress_bars() as progress:
        if not recordings:
            accuracies = on_remembered(model, exported, settings)
        elif model.events or model.alarms:
            return events_on_data(model, exported, recordings, settings, progress)
        else:
            accuracies = on_data(model, exported, recordings, settings, progress)
    return {
        "accuracy_measured_on": accuracies and accuracies.source,
        "accuracy": accuracies and accuracies.original,
        "accuracy_lost_on_the_chip": accuracies and accuracies.original - accuracies.chip,
        "accuracy_lost_over_the_link": accuracies and accuracies.original - accuracies.link,
    }


def _in_words(figures: dict[str, Any]) -> dict[str, Any]:
    return {
        name.replace("ram_", "RAM_"): "not measured" if value is None else value
        for name, value in figures.items()
    }
