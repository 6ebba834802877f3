import numpy as np
import pytest

from spike_core import load_model, train
from spike_core.base.settings import LabelSettings
from spike_core.learning.learner import Feedback
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier
from spike_core.runtime.encoding import Encoding
from spike_core.sampling.ticks import Ticks
from spike_core.session.recent import RecentSpikes
from support import CLASSES, PERIOD, motion, segments

SAMPLES = np.vstack([motion(label, 40) for label in CLASSES])


def play(model, marks):
    """Each mark is (the tick before which it arrives, start, stop). Gives final labels, spikes."""
    encoding, classifier = Encoding(model.frontend), Classifier(model, LabelSettings())
    recent = RecentSpikes(Encoding(model.frontend).go_on(0, SAMPLES[:1]), 60)
    labels = []

    def take(blocks):
        for block in blocks:
            labels.extend(label for label in classifier.process(block) if label.final)
            recent.add(block)

    for tick in range(len(SAMPLES) + 30):
        for _, start, stop in (mark for mark in marks if mark[0] == tick):
            encoding.mark(start * PERIOD, stop and stop * PERIOD)
        take(encoding.catch_up())
        if tick < len(SAMPLES):
            take(encoding.feed(Ticks(tick, PERIOD, SAMPLES[tick : tick + 1])))
    return labels, recent


@pytest.mark.parametrize("seed", range(6))
def test_a_late_mark_gives_the_label_and_the_lesson_of_a_timely_one(segment_model, seed):
    model, delays = load_model(segment_model), np.random.default_rng(seed).integers(65, size=3)
    arrivals = np.maximum.accumulate(np.array([0, 40, 80]) + delays).tolist()
    timely, _ = play(model, [(0, start, start + 40) for start in (0, 40, 80)])
    labels, recent = play(
        model, [(at, start, start + 40) for at, start in zip(arrivals, (0, 40, 80), strict=True)]
    )
    assert labels == timely and [label.name for label in labels] == list(CLASSES)
    (excerpt,) = recent.excerpts(recent.place_of(40), recent.place_of(80))
    clip = excerpt.clip()
    assert (
        clip.segment
        and (
            clip.raster.read(clip.first, clip.stop)
            == Encoding(model.frontend).device.raster(SAMPLES[40:80])
        ).all()
    )


def test_an_open_segment_ends_at_the_next_start_or_when_told(segment_model):
    model = load_model(segment_model)
    labels, _ = play(model, [(0, 0, None), (40, 40, None), (90, 40, 80)])
    assert labels == play(model, [(0, 0, 40), (0, 40, 80)])[0]


def test_a_lesson_skips_stale_spikes(stream_model):
    frontend = load_model(stream_model).frontend
    encoding, recent = (
        Encoding(frontend),
        RecentSpikes(Encoding(frontend).go_on(0, SAMPLES[:1]), 60),
    )
    for first in (0, 40, 80):
        for block in encoding.feed(Ticks(first, PERIOD, SAMPLES[first:][:40], stale=first == 40)):
            recent.add(block)
    assert [(e.first, e.stop) for e in recent.excerpts(10, 110)] == [(10, 40), (80, 110)]


@pytest.mark.parametrize("seed", range(5))
def test_an_excerpt_keeps_its_spikes_through_pages_rewinds_and_age(seed):
    rng, kept, told = np.random.default_rng(seed), [], np.zeros((40_000, 3), np.uint8)
    recent, tick = RecentSpikes(Block(0, 0, 0, PERIOD, told[:1]), 1), 0
    for _ in range(60):
        tick -= int(rng.integers(min(tick, 700) + 1)) * (rng.random() < 0.3)
        spikes = rng.integers(2, size=(rng.choice([1, 7, 512, 600]), 3), dtype=np.uint8)
        recent.add(Block(0, 0, tick, PERIOD, spikes))
        told[tick : tick + len(spikes)] = spikes
        tick += len(spikes)
        first = int(rng.integers(recent.first_tick, tick))
        kept.append((recent.excerpts(recent.place_of(first), recent.end), told[first:tick].copy()))
    for excerpts, expected in kept:
        clips = [excerpt.clip() for excerpt in excerpts]
        assert np.array_equal(np.vstack([c.raster.read(c.first, c.stop) for c in clips]), expected)


def test_late_foreign_or_broken_feedback_changes_nothing():
    frontend = train(segments(2), {"encoder": "population-optimized", "epochs": 1}).frontend
    encoding, signal = Encoding(frontend), np.ones((20, frontend.neurons), np.float32)
    for first in range(0, 12_000, 120):
        list(encoding.feed(Ticks(first, PERIOD, SAMPLES)))
    good = Feedback(frontend.origin, 11_000 * PERIOD, 0.01, signal)
    for change in (
        {"stamp_ns": 0},
        {"encoder": 1},
        {"signal": signal * np.nan},
        {"signal": signal[:, 1:]},
        {"learning_rate": 9.0},
    ):
        assert not encoding.apply(good._replace(**change))
    assert encoding.device.frontend is frontend
    assert encoding.apply(good) and encoding.device.frontend.revision == frontend.revision + 1
