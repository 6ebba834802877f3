"""The commands' answers to how good a model is, and to what would make it better."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spike_core.base.errors import SpikeError
from spike_core.base.files import atomic_write
from spike_core.cli.console import note, open_data, progress_bars, show
from spike_core.learning import training
from spike_core.learning.model import Model
from spike_core.learning.pooled import PooledLearner
from spike_core.recordings.load import Reading
from spike_core.recordings.recording import Recording
from spike_core.recordings.splits import hold_out
from spike_core.reports import evaluation
from spike_core.reports.advice import advice
from spike_core.study.estimate import Estimate
from spike_core.study.study import Study

_NAMED_SUSPECTS = 3
_LARGE = 256  # neurons, from which a study's random ones do about as well as the model's


def advise(
    data: Path, reading: Reading, values: dict[str, Any], as_json: bool, report: Path | None
) -> None:
    recordings = open_data(data, "TRAIN", reading)
    with progress_bars() as progress:
        figures = advice(Study(recordings, values, progress))
    if report:
        from spike_core.reports.advice_page import render_advice

        with atomic_write(report) as file:
            file.write(render_advice(f"Advice on {data.resolve().name}", figures).encode())
    show(figures, as_json)


def tell_held_out(
    model: Model, recordings: Sequence[Recording], values: dict[str, Any], encoder: Model | None
) -> None:
    """For a model of states or segments that was just trained."""
    frontend = model.frontend
    large = frontend.settings.encoder == "resonator" and frontend.neurons >= _LARGE
    try:
        if large and isinstance(model.learner, PooledLearner):
            sentences = _studied(recordings, values, encoder)
        else:
            sentences = _trained_again(recordings, values, encoder)
    except SpikeError:
        sentences = ["There is too little data to hold any out."]
    for sentence in sentences:
        note(sentence)


def _studied(
    recordings: Sequence[Recording], values: dict[str, Any], encoder: Model | None
) -> list[str]:
    with progress_bars() as progress:
        study = Study(recordings, values, progress, encoder.frontend if encoder else None)
    return [
        *study.estimate().sentences(study.method),
        *(f"Check a label: {suspect}." for suspect in study.mislabelled()[:_NAMED_SUSPECTS]),
        "`spike advise` tells what would help.",
    ]


def _trained_again(
    recordings: Sequence[Recording], values: dict[str, Any], encoder: Model | None
) -> list[str]:
    """A small encoder owes its accuracy to its training, so all of that must be done again."""
    kept, held, how = hold_out(recordings)
    with progress_bars() as progress:
        result = evaluation.evaluate(training.train(kept, values, progress, encoder), held)
    rows = result.scored
    right = rows["best"] == rows["truth"]
    estimate = Estimate.of(result.classes, rows["truth"], right, rows["recording"], recordings)
    return estimate.sentences(f"from a second model trained on a split {how}")
