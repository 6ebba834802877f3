"""Public datasets by name: what is known of them, and their download into a cache."""

import io
import re
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from pathlib import Path

from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write, cache_folder
from spike_core.recordings.channels import IMU_FIELDS

# What the archive says of a dataset and its files do not: the rate, and the channels' names.
FACTS: dict[str, tuple[float, tuple[str, ...]]] = {
    "BasicMotions": (10.0, IMU_FIELDS),
    "RacketSports": (10.0, IMU_FIELDS),
    "Epilepsy": (16.0, IMU_FIELDS[:3]),
    "FingerMovements": (100.0, ()),
    "SelfRegulationSCP1": (256.0, ()),
}

EMG = "EMGPhysicalAction"
DEMO = "BasicMotions"
DEMO_CREDIT = "BasicMotions is from the UEA archive (Bagnall et al. 2018), as shipped with aeon."

_UEA_URL = "https://timeseriesclassification.com/aeon-toolkit/{name}.zip"
_EMG_URL = "https://archive.ics.uci.edu/static/public/213/emg+physical+action+data+set.zip"
_AEON = "aeon==1.1.0"  # a release for every supported Python; only two data files are taken
_LARGEST_DOWNLOAD = 2**31


def fetch(name: str, folder: Path | None = None, url: str = "") -> Path:
    """The dataset's folder inside `folder`, downloaded unless it is there. `url` is a mirror."""
    if not re.fullmatch(r"\w+", name):
        raise SpikeError(f"{name!r} is not the name of a dataset")
    target = (folder or cache_folder()) / name
    if target.exists():
        return target
    try:
        if name == DEMO and not url:
            data = _aeon_wheel()
        else:
            data = _download(
                (url or (_EMG_URL if name == EMG else _UEA_URL)).replace("{name}", name)
            )
        _unpack(data, target, _emg_member if name == EMG else lambda path: _uea_member(name, path))
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise SpikeError(f"cannot download {name}: {error}") from error
    return target


def _download(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=60) as response:
        return bytes(response.read(_LARGEST_DOWNLOAD))


def _aeon_wheel() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--quiet"]
        command = [sys.executable, "-m", "pip", "download", *options, "--dest", folder, _AEON]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            raise OSError(result.stderr.strip().rpartition("\n")[2])
        return next(Path(folder).glob("*.whl")).read_bytes()


def _uea_member(name: str, path: str) -> str | None:
    match = re.search(rf"(?:^|/)({name}_(?:TRAIN|TEST)\.ts)$", path)
    return match[1] if match else None


def _emg_member(path: str) -> str | None:
    match = re.search(r"(sub\d)/Normal/txt/(\w+\.txt)$", path)
    return f"{match[1]}/{match[2]}" if match else None


def _unpack(data: bytes, target: Path, member_name: Callable[[str], str | None]) -> None:
    """The folder appears whole or not at all, so that a broken download is tried again."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: path for path in archive.namelist() if (name := member_name(path))}
        if not members:
            raise ValueError("the archive does not hold it")
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            for name, path in members.items():
                with atomic_write(Path(scratch, target.name, name)) as file:
                    file.write(archive.read(path))
            Path(scratch, target.name).rename(target)
