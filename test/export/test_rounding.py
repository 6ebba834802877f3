"""The integer model stays close to the one that it was made from."""

from dataclasses import replace

import numpy as np
import pytest

from spike_core import SpikeError, evaluate, train
from spike_core.base.settings import HardwareSettings, LabelSettings
from spike_core.encoders.device import Device
from spike_core.export import frames
from spike_core.export.chip import ChipClassifier
from spike_core.export.exported import export
from spike_core.export.integer_encoder import integer_frontend
from spike_core.export.losses import on_data
from spike_core.runtime.block import Block
from spike_core.runtime.classifier import Classifier
from spike_core.runtime.offline import classify, cold_frontend, watch
from support import CLASSES, PERIOD, bumpy, motion, segments, stream

MOTION = np.vstack([motion(label, 300, seed=5) for label in CLASSES])


def differing(frontend, samples, scales=()):
    exact = Device(frontend).raster(samples)
    assert 0.02 < exact.mean() < 0.9
    return np.mean(exact != Device(integer_frontend(frontend, scales)).raster(samples))


@pytest.mark.parametrize("kind", ["resonator", "reservoir", "population", "alarms"])
@pytest.mark.parametrize("hardware", [{}, {"threshold_scale": 1.4, "weight_bits": 4}])
def test_few_spikes_change(model_of, kind, hardware):
    frontend = replace(model_of(kind).frontend, hardware=HardwareSettings(**hardware))
    assert differing(frontend, MOTION) < 0.003


@pytest.mark.parametrize("kind", ["alarms", "reservoir"])
def test_each_line_keeps_its_channel_for_the_ranges_that_are_trained_later(model_of, kind):
    frontend = model_of(kind).frontend
    same = integer_frontend(frontend, ()).main_channels() == frontend.main_channels()
    assert same.all()


def test_slowed_neurons_keep_their_rates(model_of):
    frontend = model_of("slowed").frontend
    assert frontend.encoder.charge.min() < 0.5
    rates = [
        Device(f).raster(MOTION).mean(axis=0) for f in (frontend, integer_frontend(frontend, ()))
    ]
    assert np.abs(rates[0] - rates[1]).max() < 0.01


def test_a_cold_start_keeps_the_levels_that_only_wild_input_passes():
    frontend = cold_frontend([stream(["still"])], {"neurons": 100, "density": 1.0})
    assert differing(frontend, MOTION + 7 * (MOTION - MOTION.mean(axis=0))) < 0.01


def test_each_channel_has_a_scale_of_its_own(model_of):
    frontend = model_of("resonator").frontend
    scales = [9.81 / 16384] * 3 + [np.radians(1 / 131)] * 3
    assert differing(frontend, MOTION, scales) < 0.003
    inputs = integer_frontend(frontend, scales).encoder.inputs
    assert inputs.counts(np.array([9.81, 0, 0, 0, 0, -np.pi])).tolist() == [
        16384,
        0,
        0,
        0,
        0,
        -23580,
    ]


def test_with_all_its_neurons_the_chip_gives_the_same_probabilities(model_of, kind):
    model = model_of(kind)
    data = segments(4, seed=3) if model.segments else [stream(CLASSES, 300, seed=3)]
    chip = export(model, hidden=1000).chip
    exact = np.array([label.scores for _, label in classify(model, data)])
    twin = [label.scores for _, label in classify(chip.model, data, None, ChipClassifier(chip))]
    assert np.abs(exact - twin).mean() < 0.01


@pytest.mark.parametrize("kind", ["events", "alarms"])
def test_the_chip_reports_what_the_model_does(model_of, kind):
    model, settings = model_of(kind), LabelSettings()
    drive = bumpy(["bump", "buzz"] * 4, seed=9) if model.events else stream(["slow"], 3000, 9)
    if model.alarms:
        drive.series[0].samples[1500:, 4] += np.sin(np.arange(1500) * 1.4)

    def reports(own, classifier):
        return [event for _, _, events in watch(own, [drive], classifier) for event in events]

    chip = export(model).chip
    exact, twin = (
        reports(model, Classifier(model, settings)),
        reports(chip.model, ChipClassifier(chip)),
    )
    assert len(exact) == (8 if model.events else 1)
    for one, other in zip(exact, twin, strict=True):
        assert (one.name, one.channels[:1]) == (other.name, other.channels)
        assert abs(one.stamp_ns - other.stamp_ns) <= 2 * chip.network.pools.batch * PERIOD
        assert abs(one.start_ns - other.start_ns) <= 2 * chip.network.pools.batch * PERIOD


@pytest.mark.parametrize("kind", ["resonator", "slowed"])
def test_the_chip_calls_only_untaught_input_unknown(model_of, kind):
    chip = export(model_of(kind)).chip

    def unknown(samples):
        spikes = Device(chip.model.frontend).raster(samples)
        labels = ChipClassifier(chip).process(Block(0, 0, 0, PERIOD, spikes))
        return np.mean([label.name == "unknown" for label in labels[150:]])

    assert max(unknown(motion(label, 500, seed=8)) for label in CLASSES) < 0.05
    assert unknown(motion("still", 500)) > 0.9


def test_the_pruned_chip_and_the_link_keep_the_accuracy(model_of):
    model, data = model_of("resonator"), [stream(CLASSES[::-1], seed=3)]
    for hidden, kept in ((None, 32), (0, 0)):
        exported = export(model, hidden=hidden)
        assert len(exported.chip.network.layers.bias) == kept
        accuracies = on_data(model, exported, data)
        assert accuracies.original > 0.9
        assert min(accuracies.chip, accuracies.link) > accuracies.original - 0.02


def test_the_link_keeps_to_its_budget_and_each_line_keeps_its_rate(model_of):
    model = model_of("resonator")
    assert frames.bytes_per_second(export(model).slots, 100) <= 0.1 * 6 * 4 * 100
    exported = export(model, link_bytes=120)
    assert exported.slots.stride > 4 and frames.bytes_per_second(exported.slots, 100) <= 120
    sent, received = (
        Device(m.frontend).raster(MOTION) for m in (exported.chip.model, exported.link)
    )
    assert np.abs(sent.mean(axis=0) - received.mean(axis=0)).max() < 0.03


def test_a_classifier_that_is_trained_behind_the_link_fits_the_same_firmware(model_of):
    first = export(model_of("resonator"))
    model = train([stream(["odd", "slow"], 300)], {"epochs": 1}, encoder=first.link)
    assert evaluate(model, [stream(["slow", "odd"], seed=2)]).accuracy > 0.9
    assert export(model).link.frontend.identity == first.link.frontend.identity
    with pytest.raises(SpikeError, match="scales are fixed"):
        export(model, scales=[0.002])
