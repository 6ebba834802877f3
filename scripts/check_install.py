"""Import all that the nodes and the `spike` command use, and say in one line what is wrong."""

import importlib
import itertools
import pkgutil
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

PACKAGES = ("spike_core", "spike_node_base", "snn_classifier_ros", "spike_encoder_ros")
# No module of ours imports these until it uses them.
LATE = ("lz4.frame", "pandas", "pooch", "rich.progress", "rosbags.highlevel", "yaml")
# These need torch or launch, which an install may lack, or they run a command.
LEFT_OUT = ("baselines", "launching", "__main__")


def modules(name: str) -> Iterator[str]:
    """A module and all below it. Each name is given before its module is imported."""
    yield name
    for found in pkgutil.iter_modules(getattr(importlib.import_module(name), "__path__", [])):
        if found.name not in LEFT_OUT:
            yield from modules(f"{name}.{found.name}")


def explain(module: str, error: Exception) -> str:
    """The file in which it went wrong shows whose copy of which library is at fault."""
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    file = [name for name in files if Path(name).is_file()][-1]
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    return f"The install does not work: importing {module} gives {cause} (in {file})"


def main() -> None:
    module = ""
    try:
        for module in itertools.chain(*map(modules, PACKAGES), LATE):
            importlib.import_module(module)
    except Exception as error:
        sys.exit(explain(module, error))


if __name__ == "__main__":
    main()
