"""Numbers and users' text as C."""

import string
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from spike_core.base.errors import printable

_PLAIN = frozenset((string.ascii_letters + string.digits + " _-+.,:;/()[]<>=#%&!'|").encode())
_INDENT, _WIDTH = "    ", 100


def literal(text: str) -> str:
    """All but plain bytes are escaped, so no name can end the string or make a trigraph."""
    data = printable(text).encode()
    return '"' + "".join(chr(b) if b in _PLAIN else f"\\{b:03o}" for b in data) + '"'


def braced(value: Any) -> str:
    """A number or finished text as it is, and a sequence in braces, on one line."""
    if isinstance(value, list | tuple | np.ndarray):
        return "{" + ", ".join(map(braced, value)) + "}"
    return str(value)


def rows(items: Iterable[Any]) -> str:
    """An initialiser in which each item starts a line."""
    return "{\n" + "".join(_wrapped(f"{braced(item)},") for item in items) + "}"


def names(texts: Iterable[str]) -> str:
    """Not wrapped, since a string must stay on one line."""
    return "{\n" + "".join(f"{_INDENT}{literal(text)},\n" for text in texts) + "}"


def filled(items: Iterable[Any]) -> str:
    """An initialiser with as many items on a line as fit."""
    cells = (braced(item).replace(" ", "\0") for item in items)
    return "{\n" + _wrapped(", ".join(cells), hanging="").replace("\0", " ") + "}"


def defines(prefix: str, values: Mapping[str, tuple[Any, str]]) -> str:
    """Each name has a value and a comment, which may be empty."""
    lines = (
        f"#define {prefix}_{name} {value}" + (f" /* {comment} */" if comment else "")
        for name, (value, comment) in values.items()
    )
    return "\n".join(lines)


def _wrapped(text: str, hanging: str = " ") -> str:
    lines = textwrap.fill(
        text,
        _WIDTH,
        initial_indent=_INDENT,
        subsequent_indent=_INDENT + hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines + "\n"
