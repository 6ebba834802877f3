"""What a user can ask of a session. Each method gives the ticket that its reply will carry."""

from collections.abc import Callable

from spike_core.base.errors import SpikeError
from spike_core.session.keeper import Keeper
from spike_core.session.outputs import Answer, Output, Reply, Verdict
from spike_core.session.pairing import Pairing
from spike_core.session.states import described

# Queues a job, which is told its ticket. The flag says whether the job changes the model.
Submit = Callable[[Callable[[int], list[Output]], bool], int]


class Commands:
    def __init__(self, keeper: Keeper, pairing: Pairing, frozen: bool, submit: Submit) -> None:
        self._keeper, self._pairing, self._frozen, self._submit = keeper, pairing, frozen, submit

    def forget(self, name: str) -> int:
        return self._change(lambda: self._keeper.forget(name))

    def rename(self, old: str, new: str) -> int:
        """If there is a class `new`, the two are merged."""
        return self._change(lambda: self._keeper.rename(old, new))

    def load(self, name: str) -> int:
        return self._change(lambda: self._keeper.load(name))

    def restore(self, state: int) -> int:
        return self._change(lambda: self._keeper.restore(state))

    def move(self) -> int:
        """To the encoder whose spikes are heard."""
        encoder = self._pairing.encoder
        return self._change(lambda: self._keeper.move(encoder))

    def undo(self) -> int:
        def job(ticket: int) -> list[Output]:
            self._refuse_if_frozen()
            undo = self._keeper.undo()
            reply = Reply(ticket, True, f"undid {undo.change}")
            if undo.lesson is None:
                return [reply]
            return [Answer(0, Verdict.UNDONE, undo.lesson, reply.message), reply]

        return self._submit(job, True)

    def save(self, name: str, overwrite: bool) -> int:
        def job(ticket: int) -> list[Output]:
            return [Reply(ticket, True, self._keeper.save(name, overwrite, self._frozen))]

        return self._submit(job, False)

    def history(self) -> int:
        def job(ticket: int) -> list[Output]:
            history = self._keeper.history
            states = list(described(history.states()))
            return [Reply(ticket, True, f"state {history.state.number} is in force", states)]

        return self._submit(job, False)

    def _change(self, action: Callable[[], str]) -> int:
        def job(ticket: int) -> list[Output]:
            self._refuse_if_frozen()
            return [Reply(ticket, True, action())]

        return self._submit(job, True)

    def _refuse_if_frozen(self) -> None:
        if self._frozen:
            raise SpikeError("the model is frozen")
