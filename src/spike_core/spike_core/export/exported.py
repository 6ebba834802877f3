"""From a model to all that `spike export` writes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spike_core.base.arrays import Array
from spike_core.base.errors import SpikeError
from spike_core.base.settings import LabelSettings
from spike_core.encoders.integer import IntegerEncoder
from spike_core.encoders.slots import Slots
from spike_core.export.c_source import c_files
from spike_core.export.chip import Chip
from spike_core.export.chip_file import chip_to_bytes
from spike_core.export.frames import slots_of
from spike_core.export.integer_encoder import integer_frontend
from spike_core.export.integer_network import integer_network
from spike_core.export.link_plan import linked
from spike_core.formats.model_file import model_to_bytes
from spike_core.learning.model import Model

CHIP_FILE, LINK_FILE = "chip.spike", "link.spike"


class Exported(NamedTuple):
    chip: Chip  # the whole model, on the chip
    link: Model  # for the host: the classifier, behind the chip's encoder and the link

    @property
    def slots(self) -> Slots:
        return slots_of(self.link.frontend)

    @property
    def units(self) -> Array:
        """Per count, for each channel."""
        assert isinstance(self.link.frontend.encoder, IntegerEncoder)
        return self.link.frontend.encoder.inputs.units

    def sources(self, name: str = "spike") -> dict[str, str]:
        return c_files(self.chip, self.link.frontend, name)

    def files(self, name: str = "spike") -> dict[str, bytes]:
        texts = {path: text.encode() for path, text in self.sources(name).items()}
        return texts | {CHIP_FILE: chip_to_bytes(self.chip), LINK_FILE: model_to_bytes(self.link)}


def export(
    model: Model,
    settings: LabelSettings | None = None,
    scales: Sequence[float] = (),
    hidden: int | None = None,
    link_bytes: float | None = None,
) -> Exported:
    """A model that was exported before keeps its encoder, and so fits the same firmware."""
    if not model.classes:
        raise SpikeError("the model has learned no class yet")
    settings = settings or LabelSettings()
    frontend = integer_frontend(model.frontend, scales)
    encoder = frontend.encoder
    assert isinstance(encoder, IntegerEncoder)
    on_chip = replace(model, frontend=frontend.with_encoder(replace(encoder, slots=None)))
    return Exported(
        chip=Chip(
            on_chip, integer_network(model, settings, hidden), settings.false_alarms_per_hour
        ),
        link=replace(model, frontend=linked(frontend, model, link_bytes)),
    )
