"""A history's folder.

`12.spike` is the whole model in state 12. `13.0.lesson`, `13.1.lesson` and so on are the parts of
the lesson that led from there to state 13. A lesson is small and is written at once. Whole models
are written now and then, and the states between them are learned again when they are needed.
"""

import fcntl
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from spike_core.base.errors import SpikeError
from spike_core.formats.model_file import load_model
from spike_core.learning.model import Model
from spike_core.learning.raster import Clip
from spike_core.session import state_files
from spike_core.session.states import State, worth_keeping

_FILE = re.compile(r"(\d+)\.(?:spike|(\d+)\.lesson)")
_DAMAGED_FILES_KEPT = 8


class InUseError(SpikeError):
    """Another process writes this history."""


class Store:
    """Anyone may read it. Writing takes a lock, which ends with the process."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.states: dict[int, State] = {}
        self.damage: dict[Path, str] = {}
        self._whole: dict[int, int] = {}  # the parts that each whole model has learned
        self._lock: int | None = None
        self.last_number = self._highest_number()
        for path, number, part in self._files():
            try:
                state = state_files.read_state(path)
            except state_files.NewerFormatError:
                raise
            except SpikeError as error:
                if path.exists():  # or a running classifier has just pruned it
                    self.damage[path] = str(error)
                continue
            if part is None:
                self._whole[number] = state.parts
            if number not in self.states or state.parts >= self.states[number].parts:
                self.states[number] = state

    def lock(self) -> None:
        if self._lock is not None:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
            descriptor = os.open(self.folder, os.O_RDONLY)
        except OSError as error:
            raise SpikeError(f"{self.folder}: cannot write: {error.strerror}") from error
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if self._highest_number() != self.last_number:
                raise BlockingIOError  # it was written since we read it
        except BlockingIOError as error:
            os.close(descriptor)
            raise InUseError(f"another classifier is using {self.folder}") from error
        self._lock = descriptor

    def unlock(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def is_whole(self, number: int) -> bool:
        return self._whole.get(number) == self.states[number].parts

    def write_whole(self, state: State, model: Model) -> None:
        self.lock()
        state_files.write_whole(self._whole_path(state.number), state, model)
        self._whole[state.number] = state.parts
        self._note(state)
        self._prune()

    def write_part(self, state: State, label: str, clips: Sequence[Clip]) -> None:
        self.lock()
        state_files.write_part(self._part_path(state.number, state.parts - 1), state, label, clips)
        self._note(state)

    def read(self, number: int) -> Model:
        """From the nearest sound whole model, and the lessons since."""
        start = number
        while (model := self._read_whole(start)) is None:
            if start not in self.states or not self.states[start].parts:
                raise SpikeError(f"state {number} cannot be read: its files are damaged or gone")
            start -= 1
        for step in range(start, number + 1):
            done = self._whole[start] if step == start else 0
            for part in range(done, self.states[step].parts):
                path = self._part_path(step, part)
                try:
                    label, clips = state_files.read_part(path, model.frontend.neurons)
                except SpikeError as error:
                    self.damage[path] = str(error)
                    raise
                model = model.taught(label, clips, part == 0)[0]
        return model

    def _read_whole(self, number: int) -> Model | None:
        if number not in self._whole:
            return None
        try:
            return load_model(self._whole_path(number))
        except SpikeError as error:
            self.damage[self._whole_path(number)] = str(error)
            del self._whole[number]
            return None

    def set_damaged_aside(self) -> None:
        self.lock()
        for path in filter(Path.exists, self.damage):
            path.rename(path.with_name(f"{path.name}.damaged"))
        newest_first = sorted(self.folder.glob("*.damaged"), key=os.path.getctime, reverse=True)
        for path in newest_first[_DAMAGED_FILES_KEPT:]:
            path.unlink()
        self.damage = {}

    def _note(self, state: State) -> None:
        self.states[state.number] = state
        self.last_number = max(self.last_number, state.number)

    def _prune(self) -> None:
        needed = worth_keeping(self.states, [n for n in self.states if self.is_whole(n)])
        for number in list(needed):
            while number not in self._whole and number - 1 in self.states:
                number -= 1
                needed.add(number)
        self.states = {n: state for n, state in self.states.items() if n in needed}
        self._whole = {n: parts for n, parts in self._whole.items() if n in needed}
        # Newest first, so that a kill leaves no lesson without the state that it builds on.
        for path, number, _ in reversed(self._files()):
            if number not in needed:
                path.unlink()
        for abandoned in self.folder.glob(".*.partial"):
            abandoned.unlink()

    def _files(self) -> list[tuple[Path, int, int | None]]:
        """In the order of writing, each with its state, and its part if it is a lesson's."""
        found = [
            (path, int(match[1]), int(match[2]) if match[2] else None)
            for path in self.folder.glob("*")
            if (match := _FILE.fullmatch(path.name))
        ]
        return sorted(found, key=lambda file: (file[1], file[2] is None, file[2]))

    def _highest_number(self) -> int:
        names = (_FILE.match(path.name) for path in self.folder.glob("*"))
        return max((int(match[1]) for match in names if match), default=0)

    def _whole_path(self, number: int) -> Path:
        return self.folder / f"{number}.spike"

    def _part_path(self, number: int, part: int) -> Path:
        return self.folder / f"{number}.{part}.lesson"
