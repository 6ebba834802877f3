"""A chip as a file: a model file whose header has the integer network beside the model."""

from pathlib import Path
from typing import get_type_hints

from spike_core.export.chip import Chip
from spike_core.export.tables import IntegerNetwork
from spike_core.formats.archive import Tree, number, write_archive
from spike_core.formats.integer_schema import read_fields
from spike_core.formats.model_file import VERSION, load_part
from spike_core.formats.model_schema import read_model, write_model


def chip_to_bytes(chip: Chip) -> bytes:
    parts = {name: part._asdict() for name, part in chip.network._asdict().items()}
    parts["false_alarms_per_hour"] = chip.false_alarms_per_hour
    return write_archive({"version": VERSION, "model": write_model(chip.model) | {"chip": parts}})


def load_chip(path: Path) -> Chip | None:
    """None for an ordinary model."""
    return load_part(path, "model", _read_chip)


def _read_chip(tree: Tree) -> Chip | None:
    if "chip" not in tree:
        return None
    kinds = get_type_hints(IntegerNetwork).items()
    parts = {name: read_fields(tree["chip"][name], kind) for name, kind in kinds}
    return Chip(
        read_model(tree), IntegerNetwork(**parts), number(tree["chip"]["false_alarms_per_hour"])
    )
