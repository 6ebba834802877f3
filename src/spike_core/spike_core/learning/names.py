"""Which names a new class may have."""

from collections.abc import Iterable, Sequence

from spike_core.base.errors import SpikeError
from spike_core.base.limits import check_classes
from spike_core.base.names import folded
from spike_core.network.decision import UNKNOWN_NAME


def check_new_name(name: str, others: Iterable[str]) -> None:
    """Refuse a name that a reader would take for one of `others`, or for no answer."""
    check_classes([name])
    if folded(name) == UNKNOWN_NAME:
        raise SpikeError(
            f"a class cannot be named {name!r}: {UNKNOWN_NAME!r} is the label for input "
            "that fits no class"
        )
    for other in others:
        if folded(other) == folded(name):
            raise SpikeError(
                f"{name!r} differs from the class {other!r} only in case, spacing or Unicode "
                "form: spell it the same, or choose another name"
            )


def check_training_names(names: Sequence[str]) -> None:
    """In a dataset, single letters such as `a` and `A` may well be classes of their own."""
    check_classes(names)
    for index, name in enumerate(names):
        check_new_name(name, (other for other in names[:index] if len(other) > 1 or len(name) > 1))
