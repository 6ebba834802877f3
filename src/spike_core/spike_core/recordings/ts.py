"""The `.ts` format of the UEA and UCR archives: a line per segment, channels split by colons."""

import re
from pathlib import Path

import numpy as np

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.recordings.archives import FACTS
from spike_core.recordings.channels import numbered
from spike_core.recordings.recording import Recording, Series
from spike_core.recordings.text import open_text


def read_ts(path: Path, rate: float, fallback_rate: float, encoding: str) -> list[Recording]:
    header: dict[str, list[str]] = {}
    recordings: list[Recording] = []
    with open_text(path, encoding) as file:
        for number, raw in enumerate(file, 1):
            line = raw.strip()
            if not line or line[0] in "#%":
                continue
            if line[0] == "@" and "data" not in header:
                key, *words = line[1:].split() or [""]
                header[key.lower()] = words
                continue
            try:
                samples, label = _case(line, header)
                if recordings and samples.shape[1] != len(recordings[0].channels):
                    raise ValueError(
                        f"{samples.shape[1]} channels, not {len(recordings[0].channels)}"
                    )
            except ValueError as error:
                raise SpikeError(f"line {number}: {error}") from error
            known_rate, channels = FACTS.get(" ".join(header.get("problemname", [])), (0.0, ()))
            if len(channels) != samples.shape[1]:
                channels = numbered(samples.shape[1])
            series = Series.regular(channels, samples, rate or known_rate or fallback_rate)
            recordings.append(
                Recording.of_segment(f"{path.name}#{len(recordings) + 1}", series, label)
            )
    if not recordings:
        raise SpikeError("there is nothing after @data")
    return recordings


def _case(line: str, header: dict[str, list[str]]) -> tuple[Array, str]:
    if "data" not in header:
        raise ValueError("values come before @data")
    if _says(header, "targetlabel"):
        raise ValueError("regression targets are not supported")
    if _says(header, "timestamps"):
        line = _without_stamps(line)
    parts, label = line.split(":"), ""
    if _says(header, "classlabel"):
        label, declared = parts.pop().strip(), header["classlabel"][1:]
        if not parts or (declared and label.lower() not in map(str.lower, declared)):
            raise ValueError(
                "it does not end with one of the @classLabel names; is the file cut short?"
            )
    channels = [np.array(part.replace("?", "nan").split(","), np.float64) for part in parts]
    if len({len(channel) for channel in channels}) > 1:
        raise ValueError("its channels differ in length")
    samples = np.column_stack(channels)
    present = np.flatnonzero(np.isfinite(samples).any(axis=1))
    if not len(present):
        raise ValueError("it has no finite value")
    # Some files pad short cases with missing values.
    return samples[present[0] : present[-1] + 1], label


def _without_stamps(line: str) -> str:
    """From pairs such as `(0,1.5),(1,2.5)`. The format gives their stamps no unit."""
    stamps = [re.findall(r"\(([^,()]*),", part) for part in re.split(r"(?<=\)):", line)]
    own = stamps[0]
    even = all(map(str.isdigit, own)) and len(set(np.diff(list(map(int, own))))) <= 1
    if not even or any(other and other != own for other in stamps):
        raise ValueError("its time stamps must be whole, evenly spaced, and alike in every channel")
    return re.sub(r"\([^,()]*,|\)", "", line)


def _says(header: dict[str, list[str]], key: str) -> bool:
    return "".join(header.get(key, [])[:1]).lower() == "true"
