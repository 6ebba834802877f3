from dataclasses import replace

import numpy as np
import pytest

from spike_core import evaluate, train
from spike_core.base.settings import ENCODERS, TOPOLOGIES, EncoderSettings, HardwareSettings
from spike_core.encoders.codes import Code
from spike_core.encoders.device import Device
from spike_core.encoders.frontend import calibrate
from spike_core.encoders.reservoir import Reservoir
from spike_core.encoders.resonator import Resonators
from spike_core.recordings.channels import IMU_FIELDS
from support import CLASSES, motion, segments

SAMPLES = np.vstack([motion(label, 100) for label in CLASSES])


def frontend(hardware=None, **values):
    settings = EncoderSettings(tick_rate=100, **values)
    return calibrate(
        settings, HardwareSettings(**hardware or {}), IMU_FIELDS, np.split(SAMPLES, 6), 50
    )


def run(encoder, values):
    spikes = np.zeros((len(values), encoder.shape[1]), np.uint8)
    encoder.run(np.array(values, np.float32)[:, None], encoder.new_state(), spikes)
    return spikes.T.tolist()


def test_a_reservoir_neuron_is_refractory_after_a_spike():
    # Win 1, Wx 1, B 0.3:  X = 1.2, 1.32, 1.332, 2.233;  Z = 1.2, 0.82, 1.332, 1.733
    one = np.ones((1, 1), np.float32)
    reservoir = Reservoir(one, one, 0.3 * one[0], np.array([0]), outputs=1, squash=False)
    assert run(reservoir, [1, 1, 1, 2]) == [[1, 0, 1, 1]]


def test_a_resonator_rings_after_a_kick_and_a_low_charge_divides_its_spikes():
    # With the pole 0.9i:  Re z = 1, 0, -0.81, 0, 0.66, 0, -0.53, 0, 0.43
    zero, one, kick = np.zeros(1, np.float32), np.ones(1, np.float32), [1] + [0] * 8
    ringing = Resonators(
        mix=one[None],
        pole_real=zero,
        pole_imag=0.9 * one,
        read_real=one,
        read_imag=zero,
        difference=zero,
        envelope=zero,
        level=0.5 * one,
        spread=zero,
        charge=one,
    )
    assert run(ringing, kick) == [[1, 0, 0, 0, 1, 0, 0, 0, 0]]
    assert run(replace(ringing, charge=0.5 * one), kick) == [[0, 0, 0, 0, 1, 0, 0, 0, 0]]


def test_the_conventional_codes():
    values = [-2.5, -1.25, 0, 2.5]
    assert np.sum(run(Code("rate", 1, 4), values), axis=0).tolist() == [0, 1, 2, 4]
    assert run(Code("first-spike", 1, 4), values) == [
        [0, 0, 0, 1],
        [0] * 4,
        [0, 0, 1, 0],
        [0, 1, 0, 0],
    ]
    # v = 0.625, 1.09 at the mean;  v = 1.125 at once, two deviations above it
    assert run(Code("interval", 1, 4), [0, 0, 0, 0, 2, 2]) == [[0, 1, 0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("topology", "connections", "neurons", "memory"),
    list(
        zip(
            TOPOLOGIES,
            (20, 30, 30, 80, 10, 30),
            (4, 5, 5, 15, 5, 5),
            (1, 1, 5, 1, 1, 1),
            strict=True,
        )
    ),
)
def test_reservoirs_have_the_papers_sizes(topology, connections, neurons, memory):
    built = frontend(encoder="reservoir", topology=topology, skip=topology == "simple")
    assert built.encoder.connections == connections * 6**2
    assert len(built.encoder.bias) == neurons * 6
    assert (built.encoder.memory, built.neurons) == (memory, 5 * 6)
    assert 0.02 < Device(built).raster(SAMPLES).mean() < 0.9


@pytest.mark.parametrize("name", ENCODERS)
def test_spikes_do_not_depend_on_how_the_input_is_split(name):
    device = Device(frontend({"weight_mismatch": 0.1}, encoder=name))
    whole = device.raster(SAMPLES)
    for seed in range(3):
        device.reset()
        cuts = np.sort(np.random.default_rng(seed).integers(300, size=40))
        parts = [device.encode(part).copy() for part in np.split(SAMPLES, cuts)]
        assert (np.vstack(parts) == whole).all()


@pytest.mark.parametrize("name", ENCODERS)
def test_every_encoder_can_be_learned_from(name):
    model = train(
        segments(10),
        {"encoder": name, "loss": "auto" if name == "resonator" else "step", "epochs": 40},
    )
    assert evaluate(model, segments(5, seed=1)).accuracy >= 0.8


@pytest.mark.parametrize("name", [name for name in ENCODERS if name != "skip"])
def test_the_skip_connection_adds_each_channels_sign(name):
    plain, skipping = (
        Device(frontend(encoder=name, skip=skip)).raster(SAMPLES) for skip in (False, True)
    )
    usual = (np.median if name == "resonator" else np.mean)(SAMPLES, axis=0)
    assert (skipping == np.hstack([plain, usual < SAMPLES])).all()


@pytest.mark.parametrize("name", ["resonator", "reservoir", "population", "rate", "interval"])
def test_a_higher_threshold_scale_gives_fewer_spikes(name):
    counts = [
        Device(frontend({"threshold_scale": s}, encoder=name)).raster(SAMPLES).sum()
        for s in (0.5, 1, 2)
    ]
    assert counts[0] > counts[1] > counts[2]


@pytest.mark.parametrize("density", [0.02, 0.1])
def test_density_sets_the_share_that_fires(density):
    spikes = Device(frontend(density=density, skip=False)).raster(SAMPLES)
    assert spikes.mean() == pytest.approx(density, rel=0.25)


@pytest.mark.parametrize("name", ["resonator", "reservoir", "population"])
@pytest.mark.parametrize(
    ("fault", "slight", "heavy"),
    [("weight_mismatch", 0.02, 0.5), ("threshold_noise", 0.02, 0.5), ("weight_bits", 7, 2)],
)
def test_worse_hardware_changes_more_spikes(name, fault, slight, heavy):
    ideal = frontend(encoder=name)
    devices = (
        Device(replace(ideal, hardware=HardwareSettings(**{fault: size})))
        for size in (slight, heavy)
    )
    changed = [
        (device.raster(SAMPLES) != Device(ideal).raster(SAMPLES)).mean() for device in devices
    ]
    assert 0 < changed[0] < changed[1]


def test_only_the_optimized_population_learns_its_weights_and_filter():
    names = "population", "population-optimized"
    fixed, learned = (
        train(segments(4), {"encoder": n, "loss": "step", "epochs": 3}).frontend for n in names
    )
    (weights, _, filters), (before, _, filters_before) = (
        f.encoder.layers.views()[0] for f in (learned, fixed)
    )
    assert (weights != before).all() and (filters != filters_before).all()
    assert (fixed.revision, learned.revision) == (0, 36)
