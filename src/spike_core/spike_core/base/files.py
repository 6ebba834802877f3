"""Writing a file so that a crash leaves the old one or the new one, never a mix."""

import os
from collections.abc import Iterable, Iterator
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


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """An input is a file, or a folder with all in it. Links of either kind are seen through."""
    inputs = list(inputs)
    folders = [path for path in inputs if os.path.isdir(path)]
    taken = {_identity(path) for path in inputs}
    taken |= {_identity(path) for folder in folders for path in folder.rglob("*")}
    taken.discard(None)
    if _identity(output) in taken:
        raise SpikeError(f"{output} is an input: write to another file")
    parent = Path(os.path.realpath(output.parent))
    for folder in (parent, *Path(os.path.realpath(output)).parents, *parent.parents):
        if _identity(folder) in taken:
            raise SpikeError(f"{output} is inside the input {folder}: write somewhere else")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(os.path.realpath(path))
    except OSError:
        return None
    return status.st_dev, status.st_ino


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
