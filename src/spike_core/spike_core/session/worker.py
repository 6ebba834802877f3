"""A session's jobs, done in order by an executor, and what comes of them."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from spike_core.base.errors import SpikeError
from spike_core.session.keeper import Keeper
from spike_core.session.outputs import Output, Reply

Job = Callable[[], Iterable[Output] | None]


class Executor(Protocol):
    """Runs jobs one at a time, in order: a pool of one thread, or `Inline`."""

    def submit(self, job: Callable[[], None], /) -> Any: ...

    def shutdown(self) -> None: ...


class Inline:
    def submit(self, job: Callable[[], None], /) -> None:
        job()

    def shutdown(self) -> None:
        """Nothing is ever left to wait for."""


class Worker:
    def __init__(self, keeper: Keeper, executor: Executor) -> None:
        self._keeper, self.executor = keeper, executor
        self.in_force = keeper.in_force
        self.outputs: deque[Output] = deque()
        self._submitted = self._done = 0  # each thread writes only one of them

    @property
    def queued(self) -> int:
        return self._submitted - self._done

    def submit(self, job: Job, ticket: int = 0) -> None:
        """If the job fails, the reply has this ticket."""

        def run() -> None:
            try:
                outputs = list(job() or ())
            except Exception as error:  # one job's fault must not end all the later ones
                message = str(error) if isinstance(error, SpikeError) else repr(error)
                outputs = [Reply(ticket, False, message)]
            self.in_force = self._keeper.in_force  # before anyone hears of the change
            self.outputs.extend(outputs)
            self._done += 1

        self._submitted += 1
        self.executor.submit(run)
