"""Which of the messages on `spikes` to follow.

A played bag, or a second encoder, may publish beside the live encoder. So while there is a live
one, only the run that it has named is followed. With none, whatever comes is followed.
"""

from collections import deque
from collections.abc import Collection

from spike_core.runtime.block import Block
from spike_core.session.handshake import COUNT_BITS

_MOST_HELD_BYTES = 32 * 2**20
_DOUBT_AGAIN_S = 2.0


class Link:
    def __init__(self) -> None:
        self.live = False
        self.run: int | None = None
        self.lost = self.ignored = 0  # messages
        self._expected: int | None = None
        self._held: deque[tuple[Block, int]] = deque()  # until the encoder has named its run
        self._held_bytes = 0
        self._strays: dict[int, float] = {}  # runs that are not the encoder's, with when it said so

    @property
    def doubted(self) -> set[int]:
        """The runs to ask the encoder about."""
        return {sequence >> COUNT_BITS for _, sequence in self._held}

    def receive(self, block: Block, sequence: int, now_s: float) -> Block | None:
        if sequence == self._expected:
            self._expected += 1
            return block
        run, expected = sequence >> COUNT_BITS, self._expected
        if run != self.run and self.live:
            self._hold(block, sequence, now_s)
            return None
        if run != self.run or expected is None:
            self.run, expected = run, run << COUNT_BITS  # a late start is no loss to count
        elif sequence > expected:
            self.lost += sequence - expected
        elif self.live or sequence == expected - 1:
            self.ignored += 1
            return None
        self._expected = sequence + 1
        return block._replace(after_loss=sequence > expected)

    def follows(self, sequence: int) -> bool:
        return sequence + 1 == self._expected

    def follow(self, run: int) -> None:
        if run != self.run:
            self.run, self._expected = run, None

    def dismiss(self, runs: Collection[int], now_s: float) -> None:
        recent = {run: at for run, at in self._strays.items() if now_s - at < _DOUBT_AGAIN_S}
        self._strays = recent | dict.fromkeys(runs, now_s)

    def release(self) -> list[tuple[Block, int]]:
        """The messages that were held, to be received again."""
        held, self._held, self._held_bytes = list(self._held), deque(), 0
        return held

    def _hold(self, block: Block, sequence: int, now_s: float) -> None:
        dismissed_s = self._strays.get(sequence >> COUNT_BITS)
        if dismissed_s is not None and now_s - dismissed_s < _DOUBT_AGAIN_S:
            self.ignored += 1
            return
        self._held.append((block, sequence))
        self._held_bytes += _size(block)
        while self._held_bytes > _MOST_HELD_BYTES:
            self._held_bytes -= _size(self._held.popleft()[0])
            self.ignored += 1


def _size(block: Block) -> int:
    return int(block.spikes.nbytes) + 500
