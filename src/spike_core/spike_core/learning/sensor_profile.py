"""The profile of a training set's sensor, and the changes that a training set shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from spike_core.checks.causes import accepted_bits
from spike_core.checks.fitting import Piece, fit_profile, piece_ticks
from spike_core.checks.profile import SHORTEST_SEGMENT
from spike_core.checks.sensor_check import SensorCheck
from spike_core.encoders.frontend import Frontend
from spike_core.learning.learner import Track
from spike_core.sampling.wild import tamed

_USUAL_SHARE = 0.1  # of a class's pieces; sound data has a few that seem changed


def with_profile(frontend: Frontend, tracks: Sequence[Track]) -> Frontend:
    """Unlabelled time counts too: the sensor was as sound then."""
    segments = tracks[0].segment
    ticks = piece_ticks(frontend.window, frontend.tick_rate, segments)
    tame = zip(tracks, tamed([track.samples for track in tracks]), strict=True)
    pieces = [piece for t, x in tame for piece in _pieces(t._replace(samples=x), ticks)]
    profile = fit_profile(pieces, frontend.channels, frontend.norm, ticks, segments)
    if profile and frontend.settings.mounting != "fixed":
        profile = replace(profile, fixed_mounting=False)
    return replace(frontend, profile=profile)


def changes_shown(
    frontend: Frontend, tracks: Sequence[Track], classes: Sequence[str]
) -> dict[str, int]:
    """For another model's encoder: how each class differs from what that model was trained on."""
    profile = frontend.profile
    if profile is None or profile.segments != tracks[0].segment:
        return {}
    check, found = SensorCheck(profile, frontend.channels), defaultdict(list)
    for track in tracks:
        check.restart()
        for piece in _pieces(track, profile.ticks):
            check.add(piece.samples)
            if profile.segments:
                check.judge_segment()
            found[piece.label].append(check.change)
    usual = {
        name: [bits for bits, n in Counter(own).items() if n >= _USUAL_SHARE * len(own)]
        for name, own in ((name, found[label]) for label, name in enumerate(classes))
    }
    return {name: accepted_bits(*changes) for name, changes in usual.items() if any(changes)}


def _pieces(track: Track, ticks: int) -> Iterator[Piece]:
    samples = np.ascontiguousarray(track.samples, np.float64)
    if track.segment:
        if len(samples) >= SHORTEST_SEGMENT:
            yield Piece(samples[:ticks], track.spans[0][2], track.recording)
        return
    labels = np.full(len(samples), -1)
    for first, stop, label in track.spans:
        labels[first:stop] = label
    for stop in range(ticks, len(samples) + 1, ticks):
        yield Piece(samples[stop - ticks : stop], int(labels[stop - 1]), track.recording)
