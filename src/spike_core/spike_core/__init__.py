"""Sensor streams to spikes to labels, with learning that goes on while it runs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spike_core.base.errors import SpikeError
    from spike_core.formats.model_file import load_model, save_model
    from spike_core.learning.training import train
    from spike_core.network.answers import Event
    from spike_core.network.decision import Label, Status
    from spike_core.recordings.load import load_data
    from spike_core.recordings.reading import Reading
    from spike_core.reports.scoring import evaluate
    from spike_core.session.pipeline import Pipeline

__all__ = [
    "Event",
    "Label",
    "Pipeline",
    "Reading",
    "SpikeError",
    "Status",
    "evaluate",
    "load_data",
    "load_model",
    "save_model",
    "train",
]

# Imported on first use, so that `spike --help` does not wait for Numba.
_HOMES = {
    "Event": "network.answers",
    "Label": "network.decision",
    "Pipeline": "session.pipeline",
    "Reading": "recordings.reading",
    "SpikeError": "base.errors",
    "Status": "network.decision",
    "evaluate": "reports.scoring",
    "load_data": "recordings.load",
    "load_model": "formats.model_file",
    "save_model": "formats.model_file",
    "train": "learning.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"spike_core.{_HOMES[name]}"), name)
