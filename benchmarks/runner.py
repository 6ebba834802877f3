"""Running experiments in parallel, with progress, and keeping each result as it comes."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config
from rich.progress import track

from spike_core import SpikeError
from spike_core.base.files import atomic_write

ROOT = Path(__file__).parents[1]
Job = tuple[Any, ...]  # a function, then the arguments that follow its `options`


def parse_options(name: str, description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="a folder of datasets; else they are downloaded")
    parser.add_argument("--out", type=Path, help="for results; a run resumes from what is there")
    parser.add_argument("--quick", action="store_true", help="small datasets, briefly")
    parser.add_argument(
        "--validate", action="store_true", help="score on part of the training split, for tuning"
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--only", nargs="+", default=[], help="datasets, or parts of `make bench`")
    options = parser.parse_args()
    name += "-quick" * options.quick + "-validation" * options.validate
    options.out = options.out or ROOT / "results" / name
    return options


def run_jobs(jobs: Sequence[Job], options: argparse.Namespace) -> dict[Job, Any]:
    missing = [job for job in jobs if not _path(job, options).exists()]
    with parallel_config("loky", inner_max_num_threads=1):
        runs = Parallel(options.jobs, return_as="generator_unordered", batch_size=1)(
            delayed(_run)(job, options) for job in missing
        )
        for done, name in enumerate(track(runs, "Running", total=len(missing)), 1):
            if not sys.stdout.isatty():
                print(f"{done} of {len(missing)}: {name}", flush=True)
    return {job: json.loads(_path(job, options).read_text()) for job in jobs}


def main(function: Callable[[], None]) -> None:
    try:
        function()
    except SpikeError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run it again to resume.")


def run_peer(script: str, *arguments: Any) -> Any:
    """Run a script of benchmarks/peers on one thread, in the peers' own environment."""
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL", "NUMBA")}
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | threads
    command = [ROOT / ".venv-peers/bin/python", ROOT / "benchmarks/peers" / script, *arguments]
    output = subprocess.check_output(list(map(str, command)), env=environment)
    return json.loads(output.splitlines()[-1])


def spread(values: Iterable[float], scale: float = 100, digits: int = 1) -> str:
    """Mean ± standard deviation."""
    array = scale * np.array(list(values), float)
    deviation = f" ± {array.std(ddof=1):.{digits}f}" if len(array) > 1 else ""
    return f"{array.mean():.{digits}f}{deviation}"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def write_tables(tables: Iterable[str], options: argparse.Namespace) -> None:
    text = "\n".join(tables)
    (options.out / "tables.md").write_text(text)
    print(f"{text}\nWritten to {options.out}")


def _path(job: Job, options: argparse.Namespace) -> Path:
    return options.out / "runs" / f"{'_'.join(map(str, (job[0].__name__, *job[1:])))}.json"


def _run(job: Job, options: argparse.Namespace) -> str:
    result = job[0](options, *job[1:])
    with atomic_write(_path(job, options)) as file:
        file.write(json.dumps(result).encode())
    return _path(job, options).stem
