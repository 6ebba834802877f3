"""What a microcontroller prints, such as `10:00:00.020 -> ax: 0.1 ay: 0.2`, as lines of a table."""

import re
from collections import Counter
from collections.abc import Sequence

from spike_core.base.errors import SpikeError

_START = re.compile(r"\s*([\d:.]+ -> |[^\W\d][\w ()/.-]*[:=]\s*[-+]?[\d.]+(?![\w:]))")
_VALUE = re.compile(r"\d+:\d\d:[\d.]+|(?<![\w^.])(?:[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?|nan\b)")
_NAME = re.compile(r"([^\W\d][\w ()/.-]*)[:=]$")


def without_codes(text: str) -> str:
    """Without a terminal's colours, and the zero bytes that pad a logger's cell or file."""
    return re.sub(r"\x1b\[[\d;]*m|\x00", "", text)


def find_wording(head: Sequence[str]) -> tuple[str, ...]:
    """The words around a line's values. Empty if this is no such log."""
    last = head[-10:]
    if 2 * sum(bool(_START.match(line)) for line in last) <= len(last):
        return ()
    wordings = Counter(_wording(line) for line in head[len(head) // 2 :])
    wording, count = wordings.most_common(1)[0]
    if count < 0.8 * wordings.total():
        raise SpikeError("its lines differ in their words: print all of a sample on one line")
    return wording


def names_in(wording: tuple[str, ...]) -> list[str]:
    """Empty unless every value has a name of its own."""
    found = [_NAME.search(words) for words in wording[:-1]]
    names = [match[1] if match else "" for match in found]
    if wording[1:] and wording[1].startswith("->"):
        names[0] = "time"
    return names if all(names) and len(set(names)) == len(names) else []


def as_row(line: str, wording: tuple[str, ...]) -> str:
    """Any other line is a comment. If it may be a sample, its words are one cell too many."""
    own, row = _wording(line), ";".join(_VALUE.findall(line))
    if len(own) != len(wording):
        return f"# {line}"
    return f"{row}\n" if own == wording else f"{row};words\n"


def _wording(line: str) -> tuple[str, ...]:
    return tuple("".join(words.split()) for words in _VALUE.split(line))
