"""The model file: a zip of NumPy arrays and one JSON header, with no pickles."""

import dataclasses
import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write
from spike_core.base.settings import EncoderSettings, HardwareSettings, NetworkSettings
from spike_core.encoders.frontend import BUILDERS, Frontend
from spike_core.learning.memory import Memory
from spike_core.learning.model import Model
from spike_core.learning.per_step import StepLearner
from spike_core.learning.pooled import PooledLearner
from spike_core.network.layered import LayeredNetwork
from spike_core.network.pooled import PooledNetwork
from spike_core.neurons.lif import Layers

VERSION = 1
HEADER = "spike.json"

Part = TypeVar("Part", Model, Frontend)

# These class names and their field names are the format. Renaming one needs a new VERSION.
_KINDS: list[Any] = [
    *(Model, Frontend, EncoderSettings, HardwareSettings, NetworkSettings, Layers, Memory),
    *(PooledLearner, PooledNetwork, StepLearner, LayeredNetwork, *BUILDERS.values()),
]
_PARTS = {kind.__name__: kind for kind in _KINDS}
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(KeyError, IndexError, ValueError, TypeError, AttributeError, MemoryError),
)


def save_model(model: Model, path: str | Path) -> None:
    with atomic_write(Path(path)) as file:
        file.write(model_to_bytes(model))


def load_model(path: str | Path) -> Model:
    try:
        with open(path, "rb") as file:
            return _read(file, Model)
    except OSError as error:
        raise SpikeError(f"{path}: {error.strerror}") from error
    except SpikeError as error:
        raise SpikeError(f"{path}: {error}") from error


def model_to_bytes(model: Model) -> bytes:
    """A zip file. The same model always gives the same bytes."""
    buffer = io.BytesIO()
    _write(model, buffer)
    return buffer.getvalue()


def model_from_bytes(data: bytes) -> Model:
    """Members of the zip file that are no part of the model are ignored."""
    return _read(io.BytesIO(data), Model)


def frontend_to_bytes(frontend: Frontend) -> bytes:
    buffer = io.BytesIO()
    _write(frontend, buffer)
    return buffer.getvalue()


def frontend_from_bytes(data: bytes) -> Frontend:
    return _read(io.BytesIO(data), Frontend)


def _write(part: Model | Frontend, file: IO[bytes]) -> None:
    arrays: dict[str, Array] = {}
    header = {"version": VERSION, "content": _describe(part, "", arrays)}
    with zipfile.ZipFile(file, "w") as archive:
        # A ZipInfo has a fixed date, so that the same model is always the same bytes.
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w") as member:
                np.save(member, array, allow_pickle=False)


def _describe(value: Any, name: str, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[f"{name}npy"] = value
        return {"array": f"{name}npy"}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        fields = {n: _describe(getattr(value, n), f"{name}{n}.", arrays) for n in names}
        return {"part": type(value).__name__, **fields}
    return value


def _read(file: IO[bytes], kind: type[Part]) -> Part:
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require("bytes of model", size, limits.MODEL_BYTES)
            header = json.loads(archive.read(HEADER))
            if header["version"] > VERSION:
                raise SpikeError(
                    f"format {header['version']} is from a newer release; this one reads {VERSION}"
                )
            part = _build(header["content"], archive)
    except _DAMAGE as error:
        raise SpikeError(f"not a model, or truncated or damaged ({error})") from error
    if not isinstance(part, kind):
        raise SpikeError(f"holds no {kind.__name__.lower()}")
    return part


def _build(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return tuple(value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        # Reading the member whole is what checks its CRC.
        data = io.BytesIO(archive.read(value["array"]))
        return np.ascontiguousarray(np.load(data, allow_pickle=False))
    fields = {name: _build(field, archive) for name, field in value.items() if name != "part"}
    fields.pop("unsolved", None)
    if "identity" in fields:
        fields["origin"] = fields.pop("identity")
    return _PARTS[value["part"]](**fields)
