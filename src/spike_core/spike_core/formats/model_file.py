"""Models and encoders to and from files and bytes. docs/model-format.md has the schema."""

import io
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, TypeVar

from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write
from spike_core.encoders.frontend import Frontend
from spike_core.formats.archive import HEADER, Tree, read_archive, write_archive
from spike_core.formats.encoder_schema import read_frontend, write_frontend
from spike_core.formats.format1 import to_format_2
from spike_core.formats.model_schema import read_model, write_model
from spike_core.learning.model import Model

__all__ = [
    "HEADER",
    "frontend_from_bytes",
    "frontend_to_bytes",
    "load_model",
    "model_from_bytes",
    "model_to_bytes",
    "save_model",
]

VERSION = 2

Part = TypeVar("Part")

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(LookupError, ValueError, TypeError, AttributeError, MemoryError, ArithmeticError),
)


def save_model(model: Model, path: str | Path) -> None:
    with atomic_write(Path(path)) as file:
        file.write(model_to_bytes(model))


def load_model(path: str | Path) -> Model:
    return load_part(path, "model", read_model)


def load_part(path: str | Path, key: str, read: Callable[[Tree], Part]) -> Part:
    try:
        with open(path, "rb") as file:
            return _read(file, key, read)
    except OSError as error:
        raise SpikeError(f"{path}: {error.strerror}") from error
    except SpikeError as error:
        raise SpikeError(f"{path}: {error}") from error


def model_to_bytes(model: Model) -> bytes:
    """A zip file. The same model always gives the same bytes."""
    return write_archive({"version": VERSION, "model": write_model(model)})


def model_from_bytes(data: bytes) -> Model:
    """Members of the zip file that are no part of the model are ignored."""
    return _read(io.BytesIO(data), "model", read_model)


def frontend_to_bytes(frontend: Frontend) -> bytes:
    return write_archive({"version": VERSION, "encoder": write_frontend(frontend)})


def frontend_from_bytes(data: bytes) -> Frontend:
    return _read(io.BytesIO(data), "encoder", read_frontend)


def _read(file: IO[bytes], key: str, read: Callable[[Tree], Part]) -> Part:
    try:
        tree = read_archive(file, VERSION)
        if tree["version"] == 1:
            tree = to_format_2(tree)
        if key not in tree:
            raise SpikeError(f"holds no {key}")
        return read(tree[key])
    except _DAMAGE as error:
        raise SpikeError(f"not a model, or truncated or damaged ({error})") from error
