"""What every reader needs: a text file, compressed or not, and errors that name it."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from spike_core.base.errors import SpikeError


def open_text(path: Path, encoding: str = "") -> TextIO:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding=encoding or "utf-8-sig")


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, looking through `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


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
