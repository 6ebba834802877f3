"""What a microcontroller prints, such as `10:00:00.020 -> ax: 0.1 ay: 0.2`, as lines of a table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from spike_core.base.errors import SpikeError

_START = re.compile(r"\s*([\d:.]+ -> |[^\W\d][\w ()/.-]*[:=]\s*[-+]?[\d.]+(?![\w:]))")
_VALUE = re.compile(r"\d+:\d\d:[\d.]+|(?<![\w^.])(?:[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?|nan\b)")
_NAME = re.compile(r"([^\W\d][\w ()/.-]*)[:=]$")


def is_serial_log(head: Sequence[str]) -> bool:
    last = head[-10:]
    return 2 * sum(bool(_START.match(line)) for line in last) > len(last)


def serial_rows(head: Sequence[str]) -> tuple[list[str], Callable[[str], str]]:
    """The names, if every value has its own, and what makes a line a row or else a comment."""
    wordings = Counter(_wording(line) for line in head[len(head) // 2 :])
    wording, count = wordings.most_common(1)[0]
    if count < 0.8 * wordings.total():
        raise SpikeError("its lines differ in their words: print all of a sample on one line")
    found = [_NAME.search(words) for words in wording[:-1]]
    names = [match[1] if match else "" for match in found]
    if wording[1:] and wording[1].startswith("->"):
        names[0] = "time"

    def as_row(line: str) -> str:
        fits = _wording(line) == wording
        return ";".join(_VALUE.findall(line)) + "\n" if fits else f"# {line.strip()}\n"

    return names if all(names) and len(set(names)) == len(names) else [], as_row


def _wording(line: str) -> tuple[str, ...]:
    return tuple("".join(words.split()) for words in _VALUE.split(line))
