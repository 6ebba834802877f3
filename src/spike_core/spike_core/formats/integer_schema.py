"""Format 2: an integer encoder. Its parts' field names are the format, and a test pins them."""

from typing import Any, TypeVar, get_type_hints

from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.integer_inputs import Inputs
from spike_core.encoders.integer_lif import IntegerLif
from spike_core.encoders.integer_resonators import IntegerResonators
from spike_core.encoders.slots import Slots
from spike_core.formats.archive import Tree, count, flag

Part = TypeVar("Part")


def write_integer(encoder: IntegerEncoder) -> Tree:
    neurons = "lif" if isinstance(encoder.neurons, IntegerLif) else "resonators"
    return {
        "inputs": encoder.inputs._asdict(),
        neurons: encoder.neurons._asdict(),
        "skip": encoder.skip,
        "slots": encoder.slots._asdict() if encoder.slots else None,
    }


def read_integer(tree: Tree) -> IntegerEncoder:
    return IntegerEncoder(
        inputs=read_fields(tree["inputs"], Inputs),
        neurons=read_fields(tree["lif"], IntegerLif)
        if "lif" in tree
        else read_fields(tree["resonators"], IntegerResonators),
        skip=flag(tree["skip"]),
        slots=None if tree["slots"] is None else read_fields(tree["slots"], Slots),
    )


def read_fields(tree: Tree, kind: type[Part]) -> Part:
    """A named tuple of counts, flags and arrays. Its own `check` must follow."""
    readers: dict[Any, Any] = {int: count, bool: flag}
    hints = get_type_hints(kind).items()
    return kind(**{name: readers.get(hint, lambda x: x)(tree[name]) for name, hint in hints})
