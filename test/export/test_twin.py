"""The C source and its twin in Python give the same bits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import firmware_tools as tools
from spike_core import load_data, train
from spike_core.encoders.device import Device
from spike_core.encoders.slots import spread
from spike_core.export import frames
from spike_core.export.chip import ChipClassifier
from spike_core.export.exported import export
from spike_core.export.tables import ONE
from spike_core.export.watch_tables import NOVEL
from spike_core.recordings.recording import Recording, Series
from spike_core.runtime.block import Block
from support import SHARED, bumpy, motion, needs_data, stream

needs_board = pytest.mark.skipif(bool(tools.MISSING), reason=f"needs: {tools.HOW_TO_INSTALL}")
MOTION = np.vstack([motion(label, 150) for label in ("slow", "still", "buzz", "odd")])


def twin_lines(exported, samples, segment=False):
    """As `host --scores` prints them."""
    spikes, twin = (
        Device(exported.chip.model.frontend).raster(samples),
        ChipClassifier(exported.chip),
    )
    labels = twin.process(Block(0, 0, 0, 1, spikes, segment, segment))
    events = {e.stamp_ns: [e.confidence * ONE, e.stamp_ns - e.start_ns] for e in twin.events}

    def line(label):
        numbers = [*(score * ONE for score in label.scores), label.novelty * NOVEL]
        numbers += events.get(label.stamp_ns, [])
        return ",".join([label.name, *(f"{number:.0f}" for number in numbers)])

    return [line(label) for label in labels]


def assert_alike(exported, folder, samples):
    def printed(*options):
        return tools.on_host(folder, samples, *options).decode().splitlines()

    spikes = Device(exported.chip.model.frontend).raster(samples)
    assert printed("--spikes") == ["".join(map(str, row)) for row in spikes]
    assert printed("--stream", "--scores") == twin_lines(exported, samples)
    if exported.chip.model.segments:
        assert printed("--scores")[-1:] == twin_lines(exported, samples, segment=True)
    assert_link_alike(exported, tools.on_host(folder, samples, "--link"), samples)


def assert_link_alike(exported, data, samples):
    frontend, slots = exported.link.frontend, exported.slots
    pieces = map(frames.unstuffed, data.split(frames.END))
    found = [frames.read_spikes(piece, frontend.identity, slots) for piece in pieces]
    bits = [np.zeros((0, slots.per_tick), np.uint8), *(frame.bits for frame in found if frame)]
    expected = Device(frontend).raster(samples)[: len(samples) - len(samples) % slots.frame_ticks]
    received = np.empty_like(expected)
    assert sum(map(len, bits)) == len(expected)
    spread(slots, np.vstack(bits), 0, np.zeros(frontend.neurons, np.int64), received)
    assert np.array_equal(received, expected)


def test_on_ordinary_input(built, kind):
    assert_alike(*built(kind), MOTION)


@pytest.mark.parametrize(("kind", "reports"), [("events", 4), ("alarms", 2)])
def test_on_input_that_is_reported(built, kind, reports):
    drive = (
        bumpy(["bump", "buzz"] * 2, 9)
        if kind == "events"
        else stream(["slow", "odd", "slow", "slow"] * 2, 900, 9)
    )
    exported, samples = built(kind)[0], drive.series[0].samples
    fields = len(exported.link.classes) + 1
    assert sum(line.count(",") > fields for line in twin_lines(exported, samples)) == reports
    assert_alike(*built(kind), samples)


@st.composite
def wild_samples(draw):
    """Stretches of noise, of a held value or of a square wave, at any size that a float has."""
    rng, parts = np.random.default_rng(draw(st.integers(0, 999))), []
    for _ in range(draw(st.integers(1, 4))):
        ticks = np.arange(draw(st.integers(1, 150)))[:, None]
        size = draw(st.sampled_from([0, 1e-4, 1, 30, 1e4, 1e300]))
        square = np.sign(rng.normal(size=6)) * (-1) ** (ticks // draw(st.integers(1, 200)))
        parts.append(size * (square if draw(st.booleans()) else rng.normal(size=square.shape)))
    return np.vstack(parts)


@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(samples=wild_samples())
def test_on_wild_input_under_the_sanitizers(built, kind, samples):
    assert_alike(*built(kind), samples)


def test_no_resonator_overflows_when_it_is_driven_at_its_own_frequency(built):
    exported, folder = built("resonator")
    bank, ticks = exported.link.frontend.encoder.neurons, np.arange(300)[:, None]
    slowest = np.argsort(np.hypot(bank.pole_real, bank.pole_imag))[-4:]
    turns = np.arctan2(bank.pole_imag, bank.pole_real)
    worst = [1e9 * np.sign(bank.mix[n] * np.cos(turns[n] * ticks)) for n in slowest]
    assert_alike(exported, folder, np.vstack(worst))


@needs_data
def test_on_a_real_recording_in_raw_counts(tmp_path):
    def walk(surface):
        (whole,) = load_data(min((SHARED / "DogSurf" / "train" / surface).iterdir()))
        series = Series.regular(whole.channels, whole.series[0].samples[:3000], 50)
        return Recording(surface, (series,)).labelled(surface)

    walks = [walk("ice"), walk("wood")]
    exported = export(train(walks, {"neurons": 64, "epochs": 1, "fit": "selected"}))
    assert exported.units.tolist() == [1] * 6
    samples = walk("wet_floor").series[0].samples
    assert_alike(exported, tools.build(exported, tmp_path, "CFLAGS="), samples)
    if not tools.MISSING:
        tools.run(["make", "-C", tmp_path, "link.elf"])
        assert_link_alike(exported, tools.on_board(tmp_path / "link.elf", samples), samples)


@needs_board
@pytest.mark.parametrize(("kind", "cpu"), [("resonator", "m4"), ("reservoir", "m0plus")])
def test_on_the_emulated_board(built, kind, cpu):
    exported, folder = built(kind)
    samples = np.vstack([MOTION, 1e9 * MOTION[:100]])
    counts = tools.counts_of(exported, samples)
    tools.run(["make", "-C", folder, "firmware", f"CPU=cortex-{cpu}"])
    assert_link_alike(exported, tools.on_board(folder / "link.elf", counts), samples)
    printed = tools.on_board(folder / "whole.elf", counts).decode().splitlines()
    assert printed == [line.split(",")[0] for line in twin_lines(exported, samples)]
