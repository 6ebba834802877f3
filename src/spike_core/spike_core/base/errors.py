"""The one exception that means "your input, not our bug"."""

import difflib
from collections.abc import Iterable


class SpikeError(Exception):
    """Bad input. The message is one line that names the source and the cause."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return " (did you mean x?)" if `name` is close to a known one, else ""."""
    close = difflib.get_close_matches(name, list(known), n=1, cutoff=0.75)
    return f" (did you mean {close[0]}?)" if close else ""


def listing(names: Iterable[str], most: int = 8) -> str:
    """Join names for a message, cut short so that it stays one line."""
    names = list(names)
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more if names else "none"


def printable(text: str) -> str:
    """Escape control characters, so that users' text cannot drive a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
