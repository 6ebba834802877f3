"""The flash and RAM of the two example programs, less their board's code, by compiling them."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

ARM = "arm-none-eabi-"
_M4 = ["-mcpu=cortex-m4", "-mthumb"]
_FLAGS = ["-std=c99", "-O2", "-ffreestanding", "-fno-pic", "-fno-asynchronous-unwind-tables"]
_ONLY_WHAT_IS_USED = ["-ffunction-sections", "-fdata-sections"]
_LIMIT_S = 120


class Footprint(NamedTuple):
    flash: int
    ram: int  # the states, and the deepest stack


class Footprints(NamedTuple):
    processor: str
    whole: Footprint
    link: Footprint


def footprints(sources: Mapping[str, str]) -> Footprints | None:
    """For a Cortex-M4, or else for this computer. None without a GCC of version 10 or later."""
    for_m4 = bool(shutil.which(f"{ARM}gcc"))
    tools, flags = (ARM, _M4) if for_m4 else ("", [])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path, text in sources.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        (model,) = folder.glob("*.c")
        files = [model.name, "extras/mps2/whole.c", "extras/mps2/link.c"]
        options = [*flags, *_FLAGS, *_ONLY_WHAT_IS_USED, "-fcallgraph-info=su"]
        try:
            _run(folder, f"{tools}gcc", *options, "-c", *files)
            whole, link = (_measure(folder, tools, main, model.stem) for main in ("whole", "link"))
        except (OSError, subprocess.SubprocessError):
            return None
    return Footprints("a Cortex-M4" if for_m4 else "this computer's processor", whole, link)


def _measure(folder: Path, tools: str, *units: str) -> Footprint:
    objects = [f"{unit}.o" for unit in units]
    _run(folder, f"{tools}ld", "-r", "--gc-sections", "-e", "main", *objects, "-o", "used.o")
    text, data, zeroed = map(
        int, _run(folder, f"{tools}size", "used.o").splitlines()[1].split()[:3]
    )
    graph = "".join((folder / f"{unit}.ci").read_text() for unit in units)
    return Footprint(flash=text + data, ram=data + zeroed + _deepest_stack(graph))


def _deepest_stack(graph: str) -> int:
    frames = dict(re.findall(r'node: \{ title: "([^"]+)" label: "[^"]*?\\n(\d+) bytes', graph))
    calls = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    def depth(function: str) -> int:
        below = (depth(callee) for caller, callee in calls if caller == function)
        return int(frames.get(function, 0)) + max(below, default=0)

    return depth("main")


def _run(folder: Path, *command: str) -> str:
    done = subprocess.run(
        command, cwd=folder, check=True, capture_output=True, text=True, timeout=_LIMIT_S
    )
    return done.stdout
