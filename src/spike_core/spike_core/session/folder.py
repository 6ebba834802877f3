"""The model folder: files that are saved and loaded by name, and each classifier's history."""

import hashlib
import os
import re
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import KeepingSettings
from spike_core.formats.model_file import load_model
from spike_core.learning.model import Model
from spike_core.session.history import History
from spike_core.session.states import START, State
from spike_core.session.store import InUseError, Store


class Opened(NamedTuple):
    history: History
    damage: list[str]  # what could not be read


class ModelFolder:
    def __init__(self, model_dir: str = "") -> None:
        ros_home = Path(os.environ.get("ROS_HOME") or "~/.ros")
        path = os.path.expanduser(model_dir or ros_home / "spike")
        # A container's user may have no home. The node then runs, and says that it cannot save.
        self.path = Path(path.removeprefix("~") if path.startswith("~/") else path).resolve()
        self._autosaves = self.path / "autosave"

    def file(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w .-]{0,100}", name):
            raise SpikeError(f"{name!r} is not a plain file name; models stay in {self.path}")
        path = self.path / (name if name.endswith(".spike") else f"{name}.spike")
        if path.resolve().parent != self.path:
            raise SpikeError(f"{name!r} is a link that leaves {self.path}")
        return path

    def histories(self) -> dict[str, Path]:
        """By names such as `classifier/yard`."""
        folders = sorted(path for path in self._autosaves.glob("*/*") if path.is_dir())
        return {str(path.relative_to(self._autosaves)): path for path in folders}

    def open_history(self, settings: KeepingSettings, file: str, owner: str) -> Opened:
        """Where the node `owner` goes on from, if it starts from `file`, or from none."""
        model = load_model(file) if file else None
        digest = digest_of(Path(file).read_bytes()) if file else ""
        tag = re.sub(r"\W", "_", settings.autosave_tag)
        name = "-".join(filter(None, (tag, Path(file).stem if file else "cold")))
        store = Store(self._autosaves / owner.strip("/").replace("/", ".") / name)
        error = _lock(store)
        start = starting_state(file, store.last_number + 1, digest)
        _finish_last_run(store)
        history = None
        if settings.resume:
            # By content: a file that has been trained anew must not get the old one's lessons.
            history = History.resumed(store, digest) or _from_format_1(store, start, model, digest)
        history = history or History(start, model, store)
        history.error = error
        damage = list(store.damage.values())
        with suppress(SpikeError, OSError):  # they are then reported again at the next start
            store.set_damaged_aside()
        return Opened(history, damage)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def starting_state(file: str, number: int = 1, digest: str = "") -> State:
    path = str(Path(file).resolve()) if file else ""
    return State(number, time.time(), START, path, resumed_by=(digest,), new_line=True)


def _lock(store: Store) -> str:
    """A folder that cannot be written is no reason not to label. Gives the error."""
    try:
        store.lock()
    except InUseError as error:
        raise SpikeError(f"{error}: give this one another name or autosave_tag") from error
    except SpikeError as error:
        return str(error)
    return ""


def _finish_last_run(store: Store) -> None:
    """A run that was killed leaves lessons, and only whole models are kept for long."""
    state = store.states.get(store.last_number)
    if state and not store.is_whole(state.number):
        with suppress(SpikeError, OSError):
            model = store.read(state.number)
            if not store.damage:
                store.write_whole(state, model)


def _from_format_1(store: Store, start: State, model: Model | None, digest: str) -> History | None:
    """Format 1 had a single autosave in place of a history. It is read, and left as it is."""
    path = store.folder.with_name(
        "-".join(filter(None, (store.folder.name, digest[:8]))) + ".spike"
    )
    if not path.exists():
        return None
    try:
        saved = load_model(path)
    except SpikeError as error:
        store.damage[path] = str(error)
        return None
    count = max(saved.lessons - (model.lessons if model else 0), 0)
    own_encoder = model is not None and model.frontend.identity != saved.frontend.identity
    change, lessons = f"resuming {path.name}", {"any class": count} if count else {}
    return History(
        replace(start, change=change, lessons=lessons, own_encoder=own_encoder), saved, store
    )
