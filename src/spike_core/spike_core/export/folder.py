"""Writing an exported folder, without ever replacing a file that is someone's own work."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write

_RECORD = ".exported.json"  # for each file, the hashes of what an export may have left there


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise SpikeError(f"{folder} is not a folder")
    record = _read_record(folder / _RECORD)
    new = {path: [_hash(data)] for path, data in files.items()}
    either = {path: [*hashes, *record.get(path, ())] for path, hashes in new.items()}
    for path, hashes in either.items():
        target = folder / path
        if os.path.lexists(target) and not (target.is_file() and _hash_of(target) in hashes):
            raise SpikeError(
                f"{target} is not as an export left it, and would be lost: "
                "move it, or choose another folder"
            )
    _write(folder / _RECORD, json.dumps(record | either).encode())  # in case this one is cut short
    for path, data in files.items():
        _write(folder / path, data)
    _write(folder / _RECORD, json.dumps(record | new).encode())


def _read_record(path: Path) -> dict[str, list[str]]:
    try:
        return {name: list(hashes) for name, hashes in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}


def _write(path: Path, data: bytes) -> None:
    with atomic_write(path) as file:
        file.write(data)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _hash_of(path: Path) -> str:
    return _hash(path.read_bytes())
