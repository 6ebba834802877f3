"""The two kinds of file in a history: a whole model, and one part of a lesson.

Each is a zip that also holds its state's notes, so there is no index that could be damaged.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from spike_core.base import limits
from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write
from spike_core.formats.model_file import VERSION, model_to_bytes
from spike_core.learning.model import Model
from spike_core.learning.raster import Clip, Raster
from spike_core.recordings.recording import Interval
from spike_core.session.states import State, Undo

_NOTES, _LESSON = "state.json", "lesson.json"
_CLIP_FIELDS = ("start", "first", "stop", "segment", "change")


class NewerFormatError(SpikeError):
    """Not damage: the file must be left as it is."""


def write_whole(path: Path, state: State, model: Model) -> None:
    buffer = io.BytesIO(model_to_bytes(model))
    with zipfile.ZipFile(buffer, "a") as archive:
        _add(archive, _NOTES, _notes(state))
    with atomic_write(path) as file:
        file.write(buffer.getbuffer())


def write_part(path: Path, state: State, label: str, clips: Sequence[Clip]) -> None:
    spans = [{name: getattr(clip, name) for name in _CLIP_FIELDS} for clip in clips]
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        _add(archive, _NOTES, _notes(state))
        _add(archive, _LESSON, json.dumps({"label": label, "clips": spans}))
        for index, clip in enumerate(clips):
            _add(archive, f"{index}.bits", clip.raster.bits.tobytes())


def read_state(path: Path) -> State:
    with _opened(path) as archive:
        notes = json.loads(archive.read(_NOTES))
        if notes.pop("version") > VERSION:
            raise NewerFormatError(f"{path} is from a newer release: set another model_dir")
        notes["resumed_by"] = tuple(notes["resumed_by"])
        if undo := notes["undo"]:
            lesson = Interval(*undo["lesson"]) if undo["lesson"] else None
            notes["undo"] = Undo(undo["state"], undo["change"], lesson)
        return State(**notes)


def read_part(path: Path, neurons: int) -> tuple[str, list[Clip]]:
    with _opened(path) as archive:
        lesson = json.loads(archive.read(_LESSON))
        clips = [
            _clip(archive.read(f"{index}.bits"), span, neurons)
            for index, span in enumerate(lesson["clips"])
        ]
        return str(lesson["label"]), clips


def _add(archive: zipfile.ZipFile, name: str, data: str | bytes) -> None:
    # With a fixed date: a zip cannot hold one before 1980, and a robot may wake up in 1970.
    archive.writestr(zipfile.ZipInfo(name), data)


def _notes(state: State) -> str:
    return json.dumps({"version": VERSION} | asdict(state))


def _clip(data: bytes, span: dict[str, Any], neurons: int) -> Clip:
    bits = np.frombuffer(data, np.uint8).reshape(-1, neurons).copy()
    if not 0 <= span["start"] <= span["first"] < span["stop"] <= 8 * len(bits):
        raise ValueError("a clip lies outside its spikes")
    return Clip(Raster.of_bits(bits), **span)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    broken = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            limits.require("bytes", size, limits.MODEL_BYTES)
            yield archive
    except (*broken, KeyError, ValueError, TypeError) as error:
        raise SpikeError(f"{path} is truncated or damaged ({error})") from error
