"""Which names a new class may have."""

import unicodedata
from collections.abc import Iterable, Sequence

from spike_core.base.errors import SpikeError
from spike_core.base.limits import check_classes
from spike_core.network.decision import UNKNOWN_NAME


def check_new_name(name: str, others: Iterable[str]) -> None:
    """Refuse a name that a reader would take for one of `others`, or for no answer."""
    check_classes([name])
    if _folded(name) == UNKNOWN_NAME:
        raise SpikeError(
            f"a class cannot be named {name!r}: {UNKNOWN_NAME!r} is the label for input "
            "that fits no class"
        )
    for other in others:
        if _folded(other) == _folded(name):
            raise SpikeError(
                f"{name!r} differs from the class {other!r} only in case, spacing or Unicode "
                "form: spell it the same, or choose another name"
            )


def check_training_names(names: Sequence[str]) -> None:
    """In a dataset, single letters such as `a` and `A` may well be classes of their own."""
    check_classes(names)
    for index, name in enumerate(names):
        check_new_name(name, (other for other in names[:index] if len(other) > 1 or len(name) > 1))


def _folded(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).casefold()
    # The category Cf holds what has no width, such as a byte order mark.
    return "".join(c for c in plain if not c.isspace() and unicodedata.category(c) != "Cf")
