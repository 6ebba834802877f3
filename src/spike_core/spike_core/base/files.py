"""Writing a file so that a crash leaves the old one or the new one, never a mix."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from spike_core.base.errors import SpikeError


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        _sync_folder(path.parent)
    except OSError as error:
        raise SpikeError(f"{path}: cannot write: {error.strerror}") from error


def _remove_abandoned(path: Path) -> None:
    """A writer that was killed leaves its partial file; without this they would fill the disk."""
    for other in path.parent.glob(".*.partial"):
        name, _, pid = other.stem.rpartition(".")
        if name == f".{path.name}" and not Path("/proc", pid).exists():
            other.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def cache_folder() -> Path:
    """Where downloaded datasets and the demo's model are kept."""
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "spike"
    except RuntimeError as error:  # a container's user may have no home at all
        raise SpikeError("there is no home folder for downloads: set XDG_CACHE_HOME") from error
