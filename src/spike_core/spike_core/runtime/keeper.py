"""The model folder: autosaves, and files saved and loaded by name."""

import hashlib
import os
import re
import time
from pathlib import Path

from spike_core.base.errors import SpikeError
from spike_core.base.node_settings import KeepingSettings
from spike_core.formats.model_file import load_model, save_model
from spike_core.learning.model import Model


class Keeper:
    """`origin` is the file that the user started from, if any. `owner` is the node's full name."""

    def __init__(self, settings: KeepingSettings, origin: str, owner: str) -> None:
        ros_home = Path(os.environ.get("ROS_HOME") or "~/.ros")
        self.folder = Path(settings.model_dir or ros_home / "spike").expanduser().resolve()
        self.model = load_model(origin) if origin else None
        # By content: a file that has been trained anew must not resume the old one's lessons.
        start = "cold"
        if origin:
            start = (
                f"{Path(origin).stem}-{hashlib.sha256(Path(origin).read_bytes()).hexdigest()[:8]}"
            )
        name = "-".join(filter(None, (re.sub(r"\W", "_", settings.autosave_tag), start)))
        own_folder = self.folder / "autosave" / owner.strip("/").replace("/", ".")
        self.autosave = own_folder / f"{name}.spike"
        self.resumed = settings.resume and self.autosave.exists()
        if self.resumed:
            self.model = load_model(self.autosave)
        self._ours = self.resumed  # whether the autosave holds an earlier state of this model

    def keep(self, model: Model) -> None:
        """Autosave. A file with other lessons in it is moved aside, never overwritten."""
        if not self._ours and self.autosave.exists():
            aside = self.autosave.with_suffix(
                f".{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**6}.spike"
            )
            try:
                self.autosave.rename(aside)
            except OSError as error:
                raise SpikeError(f"{aside}: cannot write: {error.strerror}") from error
        self._ours = True
        save_model(model, self.autosave)

    def start_afresh(self) -> None:
        """The next autosave is of another model."""
        self._ours = False

    def save(self, model: Model, name: str, overwrite: bool) -> Path:
        path = self._path(name)
        if path.exists() and not overwrite:
            raise SpikeError(f"{path} exists: choose another name, or set overwrite")
        save_model(model, path)
        return path

    def load(self, name: str) -> Model:
        return load_model(self._path(name))

    def _path(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w .-]{0,100}", name):
            raise SpikeError(f"{name!r} is not a plain file name; models stay in {self.folder}")
        path = self.folder / (name if name.endswith(".spike") else f"{name}.spike")
        if path.resolve().parent != self.folder:
            raise SpikeError(f"{name!r} is a link that leaves {self.folder}")
        return path
