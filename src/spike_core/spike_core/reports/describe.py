"""What is in a model or a dataset, as plain values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from spike_core.base.settings import LabelSettings
from spike_core.learning.model import Model
from spike_core.learning.provenance import Provenance
from spike_core.recordings.recording import NO_STAMP, SECOND, Recording, Series
from spike_core.reports.event_text import expectations
from spike_core.reports.traffic import bytes_per_second
from spike_core.timing.rates import rate_of


def describe_model(model: Model, path: Path) -> dict[str, Any]:
    frontend, remarks = model.frontend, expectations(model, LabelSettings.false_alarms_per_hour)
    return {
        "classes": list(model.classes),
        "examples": model.examples(),
        "channels": list(frontend.channels),
        "trained_on": "segments" if model.segments else "streams",
        "answers": "events" if model.events else "alarms" if model.alarms else "labels",
        **({"remarks": remarks} if remarks else {}),
        "training_data": _describe_provenance(model.provenance),
        "checks_sensor": frontend.profile is not None,
        "taught_under_a_change": list(model.accepted),
        "tick_rate": frontend.tick_rate,
        "window_ticks": frontend.window,
        "encoder": frontend.settings.encoder,
        "encoder_id": f"{frontend.identity:x}",
        "neurons": frontend.neurons,
        "bytes_per_second": bytes_per_second(frontend, model.learner.spikes_per_tick()),
        "network": model.learner.network.describe(),
        "lessons": model.lessons,
        "bytes": path.stat().st_size,
        "settings": asdict(frontend.settings) | asdict(frontend.hardware) | asdict(model.settings),
    }


def _describe_provenance(provenance: Provenance) -> dict[str, Any]:
    """Empty for a model that has had only lessons, or that is of format 1."""
    if not provenance.names:
        return {}
    return {
        "recordings": len(provenance.fingerprints),
        "files": list(dict.fromkeys(name.partition("#")[0] for name in provenance.names)),
        "seconds_per_class": dict(zip(provenance.labels, provenance.seconds.tolist(), strict=True)),
    }


def describe_data(recordings: Sequence[Recording]) -> dict[str, Any]:
    segments = [segment for recording in recordings for segment in recording.labelled_segments()]
    seconds: Counter[str] = Counter()
    for start, end, label in (i for recording in recordings for i in recording.intervals):
        seconds[label] += end - start
    by_channels: dict[tuple[str, ...], list[Series]] = {}
    for series in (series for recording in recordings for series in recording.series):
        by_channels.setdefault(series.channels, []).append(series)
    figures = {
        "recordings": len(recordings),
        "seconds": sum(r.extent.end_ns - r.extent.start_ns for r in recordings) / SECOND,
        "sensors": [_describe_sensor(alike) for alike in by_channels.values()],
    }
    if remarks := [remark for recording in recordings for remark in recording.remarks]:
        figures["remarks"] = list(dict.fromkeys(remarks))
    if segments:
        return figures | {
            "segments_per_class": dict(sorted(Counter(s.label for s in segments).items()))
        }
    return figures | {
        "seconds_per_class": {name: seconds[name] / SECOND for name in sorted(seconds)}
    }


def _describe_sensor(alike: Sequence[Series]) -> dict[str, Any]:
    faults = {
        "missing_values": sum(s.count_incomplete() for s in alike),
        "missing_stamps": sum(int((s.stamps_ns == NO_STAMP).sum()) for s in alike),
        "stamps_out_of_order": sum(s.timeline.out_of_order for s in alike),
    }
    return {
        "channels": list(alike[0].channels),
        "rate": rate_of(max(alike, key=lambda series: len(series.samples)).times_ns),
        "samples": sum(len(series.samples) for series in alike),
        **{name: count for name, count in faults.items() if count},
    }
