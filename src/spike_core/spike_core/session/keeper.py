"""The slow half of a session: it alone changes the model, one job at a time."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write
from spike_core.base.settings import NetworkSettings
from spike_core.encoders.frontend import Frontend
from spike_core.formats.model_file import load_model, model_to_bytes
from spike_core.learning.model import Model
from spike_core.session.folder import ModelFolder, digest_of
from spike_core.session.history import History
from spike_core.session.states import State, Undo


class InForce(NamedTuple):
    """Replaced whole after each job, so that the labelling thread never sees half a change."""

    model: Model | None
    state: State
    switches: int  # counts the commands that asked the encoder node for another encoder
    error: str  # why the history cannot be written
    wants_writing: bool


def is_blank(model: Model | None) -> bool:
    return model is None or not (model.classes or model.lessons)


class Keeper:
    """`file` is the one that the run started from. `network` shapes the model of a cold start."""

    def __init__(
        self,
        history: History,
        network: NetworkSettings,
        folder: ModelFolder | None = None,
        file: str = "",
    ) -> None:
        self.history, self._network, self._folder = history, network, folder
        self._file = Path(file).resolve() if file else None
        self._switches = 0

    @property
    def in_force(self) -> InForce:
        history = self.history
        return InForce(
            history.model, history.state, self._switches, history.error, history.wants_writing
        )

    @property
    def model(self) -> Model:
        if self.history.model is None:
            raise SpikeError("there is no model yet: no encoder has been heard")
        return self.history.model

    def start_for(self, encoder: Frontend) -> None:
        """With nothing learned yet, any encoder will do."""
        model = self.history.model
        if model is None:
            self.history.amend(Model.blank(encoder, self._network))
        elif is_blank(model) and model.frontend.identity != encoder.identity:
            self.history.amend(Model.blank(encoder, model.settings))

    def follow(self, encoder: Frontend, identities: tuple[int, ...], switches: int) -> None:
        """Keep up with the model's own encoder, as it is tuned or learns from our feedback."""
        self.start_for(encoder)
        own = self.model.frontend
        if switches != self._switches or own.identity not in identities:
            return
        if own.identity != encoder.identity:
            self.history.amend(replace(self.model, frontend=encoder), own_encoder=True)
        elif (own.hardware, own.tick_rate) != (encoder.hardware, encoder.tick_rate):
            self.history.amend(replace(self.model, frontend=encoder))

    def tune(self, learning_rate: float) -> None:
        self._network = replace(self._network, learning_rate=learning_rate)
        model = self.history.model
        if model and model.settings.learning_rate != learning_rate:
            settings = replace(model.settings, learning_rate=learning_rate)
            self.history.amend(replace(model, settings=settings))

    def forget(self, name: str) -> str:
        self.history.add(self.model.without(name), f"forgetting {name!r}")
        return f"forgot {name!r}"

    def rename(self, old: str, new: str) -> str:
        merges, renamed = new in self.model.classes, self.model.renamed(old, new)
        names = f"{old!r} into {new!r}" if merges else f"{old!r} to {new!r}"
        self.history.add(renamed, f"merging {names}" if merges else f"renaming {names}")
        return f"merged {names}" if merges else f"renamed {names}"

    def move(self, encoder: Frontend | None) -> str:
        if encoder is None:
            raise SpikeError("no encoder has described itself")
        if encoder.identity == self.model.frontend.identity:
            raise SpikeError("the model is on this encoder already")
        change = f"the move to encoder {encoder.identity:x}"
        self.history.add(self.model.moved_to(encoder), change, own_encoder=False, new_line=True)
        return f"moved to encoder {encoder.identity:x}: teach every class again, or call undo"

    def load(self, name: str) -> str:
        path = self._path(name)
        notes = {"file": str(path), "lessons": {}, "own_encoder": True, "new_line": True}
        self.history.add(load_model(path), f"loading {name!r}", **notes)
        self._switches += 1
        return f"loaded {name!r}"

    def undo(self) -> Undo:
        before = self.model.frontend.identity
        undo = self.history.undo()
        self._switches += self.model.frontend.identity != before
        return undo

    def restore(self, number: int) -> str:
        before = self.history.model
        self.history.restore(number)
        self._switches += not before or self.model.frontend.identity != before.frontend.identity
        return f"went back to state {number}, which is now state {self.history.state.number}"

    def save(self, name: str, overwrite: bool, frozen: bool) -> str:
        path, data = self._path(name), model_to_bytes(self.model)
        if path.exists() and not overwrite:
            raise SpikeError(f"{path} exists: choose another name, or set overwrite")
        started_from = path == self._file
        if started_from and frozen:
            raise SpikeError(f"{path} is frozen: choose another name")
        digests = (digest_of(data),)
        if started_from:  # noted first, so that a kill at any moment leaves a file that resumes
            self.history.amend(self.model, resumed_by=self.history.state.resumed_by + digests)
        with atomic_write(path) as file:
            file.write(data)
        if started_from:
            self.history.amend(self.model, resumed_by=digests, file=str(path), lessons={})
        return f"saved {path}"

    def close(self) -> None:
        history = self.history
        history.write()
        if history.store:
            history.store.unlock()
        if history.error and history.changed:
            raise SpikeError(f"lessons are not saved: {history.error}")

    def _path(self, name: str) -> Path:
        if self._folder is None:
            raise SpikeError("there is no model folder")
        return self._folder.file(name)
