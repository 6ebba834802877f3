"""What the history notes about each state of a model, and which states it keeps."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from spike_core.base.errors import listing
from spike_core.recordings.recording import Interval

START = "the start"
_UNDO_STEPS = 10
_NEWEST = 10
_OLDER = 8
_LAST_OF_ITS_LINE = 1000  # how much more such a state is worth than its neighbours


@dataclass(frozen=True)
class Undo:
    state: int  # to go back to
    change: str  # that this takes back
    lesson: Interval | None = None


@dataclass(frozen=True)
class State:
    number: int
    time_s: float
    change: str  # that led to it, such as "the lesson 'gravel'"
    file: str = ""  # that it builds on; empty after a cold start
    lessons: Mapping[str, int] = field(default_factory=dict)  # per class, on top of that file
    resumed_by: tuple[str, ...] = ()  # digests of the starting files that lead here
    undo: Undo | None = None
    parts: int = 0  # of its lesson; a command has none
    own_encoder: bool = False  # it was switched or has learned: the encoder node must take it
    new_line: bool = False  # it does not build on the state before it

    @property
    def lesson_count(self) -> int:
        return sum(self.lessons.values())


def described(states: Mapping[int, State]) -> Iterator[tuple[State, str]]:
    """Oldest first, each with a line that says when it was made and from which lessons."""
    for number in sorted(states):
        state = states[number]
        when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(state.time_s))
        counts = (f"{n} of {label!r}" for label, n in Counter(state.lessons).most_common())
        on_top = f"lessons on top of {state.file or 'a cold start'}: {listing(counts)}"
        yield state, f"{number}: {when}, after {state.change}; {on_top}"


def worth_keeping(states: Mapping[int, State], whole: Collection[int]) -> set[int]:
    """The newest states, those that `undo` leads through, and a few older ones that are `whole`."""
    numbers = sorted(states)
    kept, state = set(numbers[-_NEWEST:]), states[numbers[-1]]
    for _ in range(_UNDO_STEPS):
        if state.undo and state.undo.state in states:
            state = states[state.undo.state]
            kept.add(state.number)
    older = [number for number in numbers if number in whole and number not in kept]
    while len(older) > _OLDER:
        remaining = [states[number] for number in sorted({*older, *kept})]
        older.remove(min(older, key=lambda number: _worth(remaining, states[number])))
    return kept | set(older)


def _worth(states: list[State], state: State) -> float:
    """How long it stands for, beside its age. States thin out as they get older."""
    following = states[states.index(state) + 1]
    age_s = abs(states[-1].time_s - state.time_s) + 1
    worth = (abs(following.time_s - state.time_s) + 1) / age_s
    return worth * _LAST_OF_ITS_LINE if following.new_line else worth
