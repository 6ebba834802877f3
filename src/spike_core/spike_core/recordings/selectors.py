"""What `--topic` and `topics` take: `topic` or `topic:field`, with `*` and `?` in either."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache


def listed(selectors: Iterable[str]) -> list[str]:
    """One selector may be a list with commas, as `spike inspect` prints it."""
    return [part.strip() for text in selectors for part in text.split(",") if part.strip()]


def parse_selectors(selectors: Iterable[str]) -> dict[str, list[str]]:
    """The paths chosen on each topic."""
    paths: dict[str, list[str]] = {}
    for selector in listed(selectors):
        topic, _, path = selector.partition(":")
        paths.setdefault(topic, []).extend([dotted(path.strip())] if path else [])
    return paths


def dotted(path: str) -> str:
    """`motors[2].q` is `motors.2.q`, and `motors[].q` or `motors[:].q` is `motors.*.q`."""
    return re.sub(r"\[(\d+|\*)\]", r".\1", re.sub(r"\[:?\]", "[*]", path))


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text


def covers(path: str, field: str) -> bool:
    """Whether a field is at or under a path. A path with no index stands for the whole array."""
    return _pattern(path).fullmatch(dotted(field)) is not None


def expand_topics(
    paths: Mapping[str, Sequence[str]], topics: Iterable[str], sensors: Iterable[str]
) -> dict[str, list[str]]:
    """A wildcard with no field takes `sensors` only. One that takes nothing stays as it is."""
    everything, known = sorted(topics), sorted(sensors)
    expanded: dict[str, list[str]] = {}
    for pattern, own in paths.items():
        found = [topic for topic in (everything if own else known) if fnmatchcase(topic, pattern)]
        for topic in found or [pattern]:
            expanded.setdefault(topic, []).extend(own)
    return expanded


@lru_cache(maxsize=256)
def _pattern(path: str) -> re.Pattern[str]:
    steps = (re.escape(step) for step in re.sub(r"\*+", "*", path).split("."))
    text = r"(?:\.\d+)??\.".join(steps).replace(r"\*", ".*").replace(r"\?", ".")
    return re.compile(rf"{text}(\..*)?")
