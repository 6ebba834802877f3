"""The states that a model has been through. Each lesson and each command adds one."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from spike_core.base.errors import SpikeError
from spike_core.learning.model import Model
from spike_core.learning.raster import Clip
from spike_core.recordings.recording import Interval
from spike_core.session.states import State, Undo
from spike_core.session.store import Store

_REPLACED = " as it was then"
_UNSAVED_STATES_KEPT = 3
_MOST_PARTS = 100  # between whole models; a restart has to learn them again


class History:
    """With no `store`, or while that fails, the last few states are kept in memory.

    `model` is None until a cold start has an encoder. The first state is not written until there
    is a change, so a run that is taught nothing leaves nothing behind.
    """

    def __init__(self, state: State, model: Model | None, store: Store | None = None) -> None:
        self.state, self.model, self.store = state, model, store
        self.error = ""  # why the store cannot be written
        self.saved = bool(store and state.number in store.states)
        self.changed = self.saved
        self._loose_parts = 0
        self._unsaved: deque[tuple[State, Model]] = deque(maxlen=_UNSAVED_STATES_KEPT)

    @classmethod
    def resumed(cls, store: Store, digest: str | None = None) -> "History | None":
        """From the newest sound state, of those that a starting file with this digest leads to."""
        for state in sorted(store.states.values(), key=lambda state: -state.number):
            if digest is not None and digest not in state.resumed_by:
                continue
            try:
                model = store.read(state.number)
            except SpikeError:
                continue
            if state.number != store.last_number:
                change, number = f"resuming state {state.number}", store.last_number + 1
                state = replace(state, number=number, change=change, parts=0, new_line=True)
            return cls(state, model, store)
        return None

    @property
    def wants_writing(self) -> bool:
        return bool(self.error or self._loose_parts)

    def states(self) -> dict[int, State]:
        states = self.store.states if self.store else {}
        in_memory = [*(state for state, _ in self._unsaved), self.state]
        return states | {state.number: state for state in in_memory}

    def add_lesson(
        self, model: Model, lesson: Interval, clips: Sequence[Clip], goes_on: bool
    ) -> None:
        """`goes_on` if these clips are a further part of the present state's lesson."""
        old, change = self.state, f"the lesson {lesson.label!r}"
        if goes_on and old.undo and old.undo.lesson:
            undo = replace(old.undo, lesson=old.undo.lesson._replace(end_ns=lesson.end_ns))
            self.state = replace(old, parts=old.parts + 1, undo=undo)
        else:
            if not self.changed:
                self._write_whole()
            lessons = dict(Counter(old.lessons) + Counter([lesson.label]))
            undo = Undo(old.number, change, lesson)
            self._leave(old, change, lessons=lessons, parts=1, undo=undo)
        self.model = model
        if not self.saved or self._loose_parts >= _MOST_PARTS:
            return self._write_whole()
        self._loose_parts += 1
        self.saved = self._write(lambda store: store.write_part(self.state, lesson.label, clips))

    def add(self, model: Model, change: str, **notes: Any) -> None:
        """The state after a command, which `undo` takes back. `notes` are fields of the state."""
        undo = Undo(self.state.number, change) if self.model else None
        self._branch(self.state, model, change, undo=undo, **notes)

    def amend(self, model: Model, **notes: Any) -> None:
        """Bring the present state up to date, with no step for `undo`."""
        self.model, self.state = model, replace(self.state, **notes)
        if self.changed or notes:
            self._write_whole()

    def undo(self) -> Undo:
        """Going back adds a state too, so it can itself be taken back with `restore`."""
        undo = self.state.undo
        if undo is None:
            raise SpikeError("there is nothing to undo")
        if undo.state not in self.states():
            raise SpikeError(f"the state before {undo.change} is no longer kept")
        self._go_back(undo.state, f"undoing {undo.change}")
        return undo

    def restore(self, number: int) -> None:
        if number not in self.states():
            raise SpikeError(f"there is no state {number} in the history")
        change = f"going back to state {number}"
        self._go_back(number, change, undo=Undo(self.state.number, change), new_line=True)

    def write(self) -> None:
        """Write the whole model, if the store has only its lessons or has failed."""
        if self.changed and self.wants_writing:
            self._write_whole()
        elif self.error:
            self._write(Store.lock)

    def _go_back(self, number: int, change: str, **notes: Any) -> None:
        model, now = self._read(number), self.model
        own_encoder = self.state.own_encoder
        if now and now.frontend.identity == model.frontend.identity:
            model = replace(model, frontend=now.frontend)  # as it is tuned today
        else:
            own_encoder = True
        notes |= {"resumed_by": self.state.resumed_by, "own_encoder": own_encoder}
        earlier = self.states()[number]
        if earlier.file and not set(earlier.resumed_by) & set(self.state.resumed_by):
            notes["file"] = f"{earlier.file.removesuffix(_REPLACED)}{_REPLACED}"
        self._branch(earlier, model, change, **notes)

    def _read(self, number: int) -> Model:
        for state, model in (*self._unsaved, (self.state, self.model)):
            if state.number == number and model:
                return model
        if not self.store:
            raise SpikeError(f"state {number} holds no model")
        return self.store.read(number)

    def _branch(self, like: State, model: Model, change: str, **notes: Any) -> None:
        if not self.saved or self._loose_parts:
            self._write_whole()
        self._leave(like, change, **{"parts": 0} | notes)
        self.model = model
        self._write_whole()

    def _leave(self, like: State, change: str, **notes: Any) -> None:
        """Begin the next state, with the notes of `like` but for these."""
        if self.model and not self.saved:
            self._unsaved.append((self.state, self.model))
        notes = {"new_line": False} | notes
        number = self.state.number + 1
        self.state = replace(like, number=number, time_s=time.time(), change=change, **notes)

    def _write_whole(self) -> None:
        if model := self.model:
            self.changed = True
            self.saved = self._write(lambda store: store.write_whole(self.state, model))
            self._loose_parts = 0

    def _write(self, action: Callable[[Store], None]) -> bool:
        if not self.store:
            return False
        try:
            action(self.store)
        except Exception as error:  # whatever it is, learning goes on and writing is tried again
            self.error = str(error) if isinstance(error, SpikeError) else f"cannot write: {error!r}"
            return False
        self.error = ""
        return True
