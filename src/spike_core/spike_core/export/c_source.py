"""The text files of an exported folder, made from those in the folder `c`."""

import re
from pathlib import Path
from string import Template
from typing import Any

from spike_core.base.errors import SpikeError
from spike_core.encoders.frontend import Frontend
from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.integer_resonators import CHARGED, IntegerResonators
from spike_core.encoders.slots import Slots
from spike_core.export import frames
from spike_core.export.c_parts import Values, parts
from spike_core.export.c_text import braced, defines
from spike_core.export.chip import Chip

_FOLDER = Path(__file__).with_name("c")
_OWN_NAME = "spike_model"  # in the files there


def c_files(chip: Chip, link: Frontend, name: str) -> dict[str, str]:
    """By path. Every public name starts with `name`, so that two models can share a program."""
    if not re.fullmatch(r"[a-z][a-z0-9]{0,19}(_[a-z0-9]{1,19}){0,3}", name):
        raise SpikeError(f"{name!r} cannot start a name in C: use a-z, 0-9 and _, a letter first")
    prefix, encoder = f"{name}_model", link.encoder
    assert isinstance(encoder, IntegerEncoder) and encoder.slots

    def text(path: str) -> str:
        own = (_FOLDER / path).read_text(encoding="ascii")
        return own.replace(_OWN_NAME, prefix).replace(_OWN_NAME.upper(), prefix.upper())

    def filled_in(path: str, values: Values) -> str:
        return Template(text(path)).substitute(values)

    header = {
        "sizes": defines(prefix.upper(), _sizes(chip, encoder, encoder.slots)),
        "units": braced(encoder.inputs.units.tolist()),
    }
    source = [filled_in(*part) for part in parts(chip, link, encoder.slots).items()]
    extras = [p for p in sorted((_FOLDER / "extras").rglob("*")) if p.is_file()]
    as_they_are = ["Makefile", "CMakeLists.txt", *(str(p.relative_to(_FOLDER)) for p in extras)]
    return {
        f"{prefix}.h": filled_in("model.h", header),
        f"{prefix}.c": "\n".join(source),
        **{path: text(path) for path in as_they_are},
    }


def _sizes(chip: Chip, encoder: IntegerEncoder, slots: Slots) -> dict[str, tuple[Any, str]]:
    model, network, bank = chip.model, chip.network, encoder.neurons
    resonators = isinstance(bank, IntegerResonators)
    slowed = isinstance(bank, IntegerResonators) and (bank.charge < CHARGED).any()
    return {
        "PERIOD_NS": (model.frontend.period_ns, "from one tick to the next"),
        "CHANNELS": (len(model.frontend.channels), ""),
        "LINES": (encoder.lines, "of spikes"),
        "CLASSES": (len(model.classes), ""),
        "SEGMENTS": (int(model.segments), "1 if it was trained on segments"),
        "EVENTS": (int(model.events), "1 if it reports events"),
        "ALARMS": (int(model.alarms), "1 if it knows only what is normal"),
        "BATCH": (network.pools.batch, "ticks from one label to the next"),
        "LINK_BYTES": (1 + sum(frames.wire_bytes(slots)), "the most that one tick sends"),
        "NEURONS": (encoder.shape[1], "this one and the rest only size the states"),
        "RESONATORS": (int(resonators), ""),
        "SLOWED": (int(slowed), ""),
        "PAYLOAD_BYTES": (frames.payload_bytes(slots), ""),
        "HIDDEN": (len(network.layers.bias), ""),
        "POOLS": (network.pools.leaks.shape[0], ""),
        "POOLED": (network.pools.leaks.shape[1], ""),
    }
