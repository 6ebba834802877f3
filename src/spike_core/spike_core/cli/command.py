"""What happens before any command starts: its reading options are gathered, its inputs guarded."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spike_core.base.files import refuse_overwriting
from spike_core.cli.options import READING

Command = Callable[..., None]

_OUTPUTS = ("output", "report")  # every other path that a command takes is an input


def prepared(command: Command, without: tuple[str, ...] = ()) -> Command:
    """A parameter `reading` becomes the options in `READING`, but for those in `without`."""
    own = dict(inspect.signature(command).parameters)
    reads = own.pop("reading", None) is not None
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
        for name, (kind, default) in READING.items()
        if reads and name not in without
    ]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        _guard_inputs(arguments)
        if reads:
            from spike_core.recordings.reading import Reading

            given = {option.name: arguments.pop(option.name) for option in added}
            arguments["reading"] = Reading(**{name: v for name, v in given.items() if v})
        command(**arguments)

    parameters = [*own.values(), *added]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _guard_inputs(arguments: dict[str, Any]) -> None:
    paths = {name: value for name, value in arguments.items() if isinstance(value, Path)}
    outputs = [paths.pop(name) for name in _OUTPUTS if name in paths]
    inputs = [path for name, path in paths.items() if name != "data"]
    inputs += [path for path in arguments.get("msg") or () if path.is_file()]
    if outputs and "data" in paths:
        from spike_core.recordings.load import sources

        inputs += sources(paths["data"], arguments.get("labels", ""))
    for output in outputs:
        refuse_overwriting(output, inputs)
