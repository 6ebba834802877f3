"""All the figures of an evaluation, and what its reader must not miss."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from spike_core.base.errors import listing
from spike_core.learning.model import Model
from spike_core.recordings.recording import Recording
from spike_core.reports.breakdown import per_class, per_recording
from spike_core.reports.evaluation import Evaluation
from spike_core.runtime.checks import Checks
from spike_core.sampling.grid import lay_on_grid
from spike_core.sampling.ticks import joined

_WORTH_TELLING = 0.05  # of the labels; sound data has a few that seem changed
_MOST_CAUSES = 3


def details(model: Model, recordings: Sequence[Recording], result: Evaluation) -> dict[str, Any]:
    seen = model.provenance.seen(recordings, model.frontend.channels)
    return {
        "recordings_seen_in_training": len(seen),
        "per_class": per_class(result),
        "per_recording": per_recording(result),
        "remarks": [
            *_on_training_data(seen, len(recordings)),
            *_on_the_sensor(result.causes, len(result.rows)),
        ],
    }


def cautions(model: Model, recordings: Sequence[Recording]) -> list[str]:
    """The same remarks for a model of events or alarms, whose labels do not show a change."""
    frontend, total = model.frontend, 0
    checks, causes = Checks(frontend), Counter[str]()
    for recording in recordings:
        for run in joined(lay_on_grid(recording, frontend.channels, frontend.tick_rate)):
            checks.restart(at := run.first)
            while at < run.stop:
                until, _ = checks.add(run, at, min(at + frontend.window, run.stop), False)
                if checks.cause:
                    causes[checks.cause.text] += until - at
                at = until
            total += len(run.samples)
    seen = model.provenance.seen(recordings, frontend.channels)
    return [*_on_training_data(seen, len(recordings)), *_on_the_sensor(causes, total)]


def _on_training_data(seen: list[str], total: int) -> Iterator[str]:
    if seen:
        which = "this data" if len(seen) == total else f"{len(seen)} of these ({listing(seen, 3)})"
        yield f"The model was trained on {which}, so the score says little about new recordings."


def _on_the_sensor(causes: Counter[str], total: int) -> Iterator[str]:
    shares = {text: count / total for text, count in causes.most_common()}
    if sum(shares.values()) >= _WORTH_TELLING:
        yield f"The sensor differs from training for {sum(shares.values()):.0%} of the labels."
        for text, share in list(shares.items())[:_MOST_CAUSES]:
            if share >= max(shares.values()) / 4:
                yield f"For {share:.0%}: {text}"
