"""The container: a zip of one JSON header and NumPy arrays, with no pickles."""

import io
import json
import math
import zipfile
from typing import IO, Any

import numpy as np

from spike_core.base import limits
from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError

HEADER = "spike.json"

Tree = dict[str, Any]  # of JSON's values and arrays


def write_archive(tree: Tree) -> bytes:
    arrays: dict[str, Array] = {}
    header = _without_arrays(tree, "", arrays)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A ZipInfo has a fixed date, so that the same tree is always the same bytes.
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w") as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)
    return buffer.getvalue()


def read_archive(file: IO[bytes], newest: int) -> Tree:
    """Members that the header does not name are left unread."""
    with zipfile.ZipFile(file) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.require("bytes of model", size, limits.MODEL_BYTES)
        header = json.loads(archive.read(HEADER))
        if count(header["version"]) > newest:
            raise SpikeError(
                f"format {header['version']} is from a newer release; this one reads {newest}"
            )
        return _with_arrays(header, archive)


def count(value: Any) -> int:
    if type(value) is not int or not 0 <= value < 2**63:
        raise ValueError(f"{value!r} is not a count")
    return value


def number(value: Any) -> float:
    if type(value) not in (int, float) or not math.isfinite(value):
        raise ValueError(f"{value!r} is not a number")
    return float(value)


def flag(value: Any) -> bool:
    if type(value) is not bool:
        raise ValueError(f"{value!r} is not true or false")
    return value


def names(value: Any) -> tuple[str, ...]:
    if type(value) is not list or not all(type(name) is str for name in value):
        raise ValueError(f"{value!r} is not a list of names")
    return tuple(value)


def _without_arrays(value: Any, path: str, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[f"{path}npy"] = value
        return {"array": f"{path}npy"}
    if isinstance(value, dict):
        return {key: _without_arrays(item, f"{path}{key}.", arrays) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_without_arrays(item, f"{path}{n}.", arrays) for n, item in enumerate(value)]
    return value


def _with_arrays(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_with_arrays(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" not in value:
        return {key: _with_arrays(item, archive) for key, item in value.items()}
    # Reading the member whole is what checks its CRC.
    array = np.load(io.BytesIO(archive.read(value["array"])), allow_pickle=False)
    if not np.isfinite(array).all():
        raise SpikeError(f"{value['array']} holds NaN or infinity")
    return np.ascontiguousarray(array)
