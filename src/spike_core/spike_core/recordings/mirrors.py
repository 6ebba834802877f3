"""The kinds of place that a dataset is downloaded from. pooch downloads, and checks the hashes."""

import json
import logging
import subprocess
import sys
import urllib.request
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

# A function that reads each file, so that only the wanted ones are downloaded or unpacked.
Files = dict[str, Callable[[], bytes]]

# The errors of requests are OSErrors, and a wrong hash is a ValueError.
FAILURES = (OSError, ValueError, zipfile.BadZipFile, zlib.error)


def zip_file(url: str, scratch: Path) -> Files:
    """No hash of these is known. Each member is checked against the zip's own checksum."""
    return _members(_retrieve(url, None, scratch, _copy if url.startswith("file:") else None))


def wheel(requirement: str, sha256: str, scratch: Path) -> Files:
    return _members(_retrieve(requirement, sha256, scratch, _pip_download))


def zenodo_record(url: str, scratch: Path) -> Files:
    """A record lists the address and the hash of each of its files."""

    def read(address: str, known_hash: str | None) -> bytes:
        return _retrieve(address, known_hash, scratch).read_bytes()

    try:
        return {
            file["key"]: partial(read, file["links"]["self"], file["checksum"])
            for file in json.loads(read(url, None))["files"]
        }
    except (KeyError, TypeError) as error:
        raise ValueError("the record does not list its files") from error


def _retrieve(
    url: str, known_hash: str | None, folder: Path, downloader: Callable[..., None] | None = None
) -> Path:
    import pooch  # late, since the nodes import this file and never download

    pooch.get_logger().setLevel(logging.WARNING)
    return Path(pooch.retrieve(url, known_hash, path=folder, downloader=downloader))


def _members(path: Path) -> Files:
    def read(member: str) -> bytes:
        with zipfile.ZipFile(path) as archive:
            return archive.read(member)

    with zipfile.ZipFile(path) as archive:
        return {member: partial(read, member) for member in archive.namelist()}


def _copy(url: str, output: str, _: object) -> None:
    urllib.request.urlretrieve(url, output)


def _pip_download(requirement: str, output: str, _: object) -> None:
    """pip knows the user's index and proxy."""
    folder = Path(output).parent
    options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--quiet"]
    command = [sys.executable, "-m", "pip", "download", *options, f"--dest={folder}", requirement]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise OSError(result.stderr.strip().rpartition("\n")[2])
    next(folder.glob("*.whl")).replace(output)
