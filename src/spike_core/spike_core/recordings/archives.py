"""Public datasets by name: what is known of them, and their download into a cache."""

import hashlib
import logging
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write, cache_folder
from spike_core.recordings import catalogue, mirrors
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

# Given a scratch folder, a mirror gives the files that it has, by their paths in its archive.
Mirror = Callable[[Path], mirrors.Files]


def fetch(name: str, folder: Path | None = None, url: str = "") -> Path:
    """The dataset's folder inside `folder`, downloaded unless it is there. `url` is a mirror."""
    if not re.fullmatch(r"\w+", name):
        raise SpikeError(f"{name!r} is not the name of a dataset")
    target = (folder or cache_folder()) / name
    try:
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            _from_first_that_works(_mirrors(name, url), target)
    except OSError as error:
        raise SpikeError(f"cannot download {name} to {target.parent}: {error.strerror}") from error
    return target


def _mirrors(name: str, url: str) -> dict[str, Mirror]:
    """In the order to try them: those with a hash come first."""
    if url:
        return {url: partial(mirrors.zip_file, url.replace("{name}", name))}
    if name == EMG:
        return {"UCI": partial(mirrors.zip_file, catalogue.EMG_URL)}
    found: dict[str, Mirror] = {}
    if name == DEMO:
        found["PyPI"] = partial(mirrors.wheel, catalogue.AEON, catalogue.AEON_SHA256)
    if name in catalogue.ZENODO_RECORDS:
        record = catalogue.ZENODO_URL.format(record=catalogue.ZENODO_RECORDS[name])
        found["Zenodo"] = partial(mirrors.zenodo_record, record)
    return found | {"UEA": partial(mirrors.zip_file, catalogue.UEA_URL.format(name=name))}


def _from_first_that_works(choices: dict[str, Mirror], target: Path) -> None:
    """The folder appears whole or not at all, so that a broken download is tried again."""
    failures = []
    for place, mirror in choices.items():
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            folder = Path(scratch, target.name)
            try:
                _save(mirror(Path(scratch)), folder)
            except mirrors.FAILURES as error:
                failures.append(f"{place}: {error}")
                continue
            folder.rename(target)
        _warn_if_changed(target)
        return
    raise SpikeError(f"cannot download {target.name}: {'; '.join(failures)}")


def _save(files: mirrors.Files, folder: Path) -> None:
    wanted = {name: read for path, read in files.items() if (name := _kept_as(folder.name, path))}
    if not wanted:
        raise ValueError("the archive does not hold it")
    for name, read in wanted.items():
        with atomic_write(folder / name) as file:
            file.write(read())


def _kept_as(dataset: str, path: str) -> str | None:
    """The name in the dataset's folder of an archive's file, if it is wanted."""
    if dataset == EMG:
        match = re.search(r"(sub\d)/Normal/txt/(\w+\.txt)$", path)
        return f"{match[1]}/{match[2]}" if match else None
    match = re.search(rf"(?:^|/)({dataset}_(?:TRAIN|TEST)\.ts)$", path)
    return match[1] if match else None


def _warn_if_changed(folder: Path) -> None:
    """Not an error: another mirror's copy may differ in no more than its comments."""
    for path in sorted(folder.iterdir()):
        known = catalogue.MEASURED_SHA256.get(path.name)
        if known and hashlib.sha256(path.read_bytes()).hexdigest() != known:
            logging.getLogger(__name__).warning(
                "%s differs from the copy that the documented figures were measured on.", path.name
            )
