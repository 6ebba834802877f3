"""The classifier's session at start-up: its parameters, and which state of which file it runs."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from spike_core.base.errors import SpikeError, printable
from spike_core.base.node_settings import KeepingSettings, OutputSettings, TeachingSettings
from spike_core.base.settings import LabelSettings, NetworkSettings
from spike_core.formats.model_file import load_model
from spike_core.learning.model import Model
from spike_core.session.folder import ModelFolder, starting_state
from spike_core.session.history import History
from spike_core.session.keeper import Keeper
from spike_core.session.session import Session, SessionSettings
from spike_core.session.states import START, State
from spike_node_base.diagnostics import ERROR, OK, Health
from spike_node_base.node import SpikeNode


class Ownership:
    """Makes the session, and keeps it and the node's parameters alike."""

    def __init__(self, node: SpikeNode) -> None:
        self._node, self._damage = node, list[str]()
        self.settings = SessionSettings(
            teaching=node.declare(TeachingSettings(), self._on_teaching),
            labels=node.declare(LabelSettings(), lambda group: self._change(labels=group)),
            output=node.declare(OutputSettings(), lambda group: self._change(output=group)),
            keeping=node.declare(KeepingSettings(), lambda group: self._change(keeping=group)),
            frozen=node.declare_frozen(),
        )
        folder, file = ModelFolder(self.settings.keeping.model_dir), node.common.model
        history = self._open(folder, file)
        self._folder = history.store.folder if history.store else "none"
        if history.model:
            self._refuse_other_question(history.model, file)
            network = node.declare(history.model.settings, self._on_network, only=["learning_rate"])
        else:
            network = node.declare(NetworkSettings(), self._on_network)
        keeper = Keeper(history, network, folder, file)
        self.session = Session(keeper, self.settings, ThreadPoolExecutor(1, "keeper"))
        self._on_network(network)

    def begin(self) -> None:
        """Call once the node can publish answers."""
        log, state = self._node.get_logger(), self.session.in_force.state
        for damage in self._damage:
            log.error(printable(f"{damage}; using what is sound in the history"))
        line = printable(self._running(state))
        if state.change != START and self._node.common.model:
            log.warning(f"{line}; frozen:=true runs the file as it is")
        else:
            log.info(line)
        self.session.hold(self.settings.teaching.teach_label, self.settings.teaching.hold_s)

    def poll(self) -> None:
        if not self.session.held_label:
            self._node.set_own("teach_label", "")
        if not self.session.unfinished and (model := self.session.in_force.model):
            self._node.set_own("learning_rate", model.settings.learning_rate)

    def health(self) -> Iterator[Health]:
        in_force = self.session.in_force
        model, state, error = in_force.model, in_force.state, in_force.error
        values: dict[str, Any] = {"file": state.file, "lessons on top": state.lesson_count}
        examples = model.examples() if model else {}
        values |= {"state": state.number} | {f"examples of {k}": n for k, n in examples.items()}
        yield Health("model", OK, self._running(state), values)
        saved = "nothing is saved: the model is frozen" if self.settings.frozen else "saved"
        yield Health("autosave", ERROR if error else OK, error or saved, {"folder": self._folder})
        if self._damage:
            yield Health("history", ERROR, f"at the start, {'; '.join(self._damage)}")

    def _open(self, folder: ModelFolder, file: str) -> History:
        if self.settings.frozen:
            return History(starting_state(file), load_model(file))
        owner = self._node.get_fully_qualified_name()
        history, self._damage = folder.open_history(self.settings.keeping, file, owner)
        return history

    def _refuse_other_question(self, model: Model, file: str) -> None:
        """Or bumps would be taught as states, and it would only say so in the log."""
        if self._node.overrides.get("events") and not model.events:
            remedy = "train it with --events" if file else "set autosave_tag to start another"
            raise SpikeError(f"events is set, but {file or 'the saved model'} has states: {remedy}")

    def _running(self, state: State) -> str:
        if self.settings.frozen:
            return f"running {state.file}, frozen"
        lessons = "1 lesson" if state.lesson_count == 1 else f"{state.lesson_count} lessons"
        latest = f"state {state.number}, after {state.change}"
        return f"running {state.file or 'a cold start'} with {lessons} on top ({latest})"

    def _change(self, **groups: Any) -> None:
        self.settings = replace(self.settings, **groups)
        self.session.configure(self.settings)

    def _on_teaching(self, teaching: TeachingSettings) -> None:
        before = self.settings.teaching
        self._change(teaching=teaching)
        if teaching.teach_label != before.teach_label:
            self.session.hold(teaching.teach_label, teaching.hold_s)

    def _on_network(self, network: NetworkSettings) -> None:
        self.session.tune(network.learning_rate)
