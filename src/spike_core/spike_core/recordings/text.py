"""What every reader needs: a text file, compressed or not, and errors that name it."""

import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from spike_core.base.errors import SpikeError

_AS_CSV = "save it as CSV, with a row for each sample and a column for each channel"
# Formats that people take for tables, by suffix.
NO_TABLES = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "it is a spreadsheet: save it as CSV"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), f"it is JSON, not a table: {_AS_CSV}"),
    **dict.fromkeys(
        (".yaml", ".yml"),
        f"it is YAML, not a table: {_AS_CSV} (for a topic, use `ros2 topic echo --csv` or a bag)",
    ),
}
_JSON_LINE = re.compile(
    r'\s*([\[{].*[\]}],?|[\[\]{}, ]+|\{?"[^"]*" ?:.*|[-+.\w"]+,|(?<=\s)[-+.\w"]+)\s*'
)
_YAML_LINE = re.compile(r"\s*(---|- .*|[^\W\d][\w ./]*:( [^:]*)?)\s*")


def open_text(path: Path, encoding: str = "") -> TextIO:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding=encoding or "utf-8-sig")


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def refuse_nested(head: Sequence[str]) -> None:
    """By most of a file's first lines, since a table's title may be JSON or YAML too."""
    most = 0.9 * len(head)
    opens = bool(head) and head[0].lstrip().startswith(("[", "{"))
    if opens and sum(bool(_JSON_LINE.fullmatch(line)) for line in head) > most:
        raise SpikeError(NO_TABLES[".json"])
    nests = sum(bool(re.search(r"^\s*(---|- )|:\s*$", line)) for line in head) > 1
    if nests and sum(bool(_YAML_LINE.fullmatch(line)) for line in head) > most:
        raise SpikeError(NO_TABLES[".yaml"])


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn whatever a bad file raises into one line that names it."""
    try:
        yield
    except UnicodeError as error:
        raise SpikeError(
            f"{path}: it is not {getattr(error, 'encoding', 'such').upper()} text: "
            "give --encoding, such as cp1252 or utf-16, or save it as UTF-8"
        ) from error
    except (
        SpikeError,
        OSError,
        ValueError,
        EOFError,
        csv.Error,
        zlib.error,
        zipfile.BadZipFile,
    ) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())
        raise SpikeError(f"{path}: {cause}") from error
