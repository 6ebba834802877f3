"""The paper's model: the direction of each update, centring, lessons and BPTT."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from spike_core import evaluate, train
from spike_core.base.settings import NetworkSettings
from spike_core.baselines.bptt import BpttTrainer, unrolled_gradient
from spike_core.baselines.snn import SpikingNetwork
from spike_core.encoders.device import Device
from spike_core.learning.epochs import EpochTrainer, epoch_count
from spike_core.learning.sequence import learn_sequence, new_schedule
from spike_core.neurons.centring import new_centres
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import new_moments
from spike_core.session.local import adapt
from support import CLASSES, segments

STEP = {"encoder": "reservoir", "loss": "step", "hidden": [16, 16]}
# One plain update at the end of each sequence, in the encoder too.
ONE_UPDATE = STEP | {
    "encoder": "population-optimized",
    "neurons": 12,
    "skip": False,
    "updates": 0,
    "regularise": False,
}


def samples_of(recording):
    return recording.series[0].samples


def stack(frontend, layers):
    return Layers.of(frontend.encoder.layers.views() + layers.views())


def torch_gradient(layers, inputs, label, depth=None):
    """BPTT's, or with `depth` that layer's by SOLSA: nothing above it passes back in time."""
    module, signal = SpikingNetwork(layers).layers, torch.tensor(inputs[None]).float()
    for index, layer in enumerate(module):
        signal = layer(signal, through_time=depth is None or index <= depth)
    ((signal - torch.eye(signal.shape[2])[label]).square().sum() / 2).backward()
    return [(x.weight.grad.numpy(), np.array([x.alpha.grad, x.beta.grad])) for x in module]


def after_training(model, recording, label):
    layers, settings = model.learner.network.layers.copy(), model.settings.updated({"epochs": 1})
    trainer = EpochTrainer(layers, model.frontend, settings, [(samples_of(recording), label)])
    trainer.run(0)
    return stack(trainer.device.frontend, layers)


def after_a_lesson(model, recording, label):
    taught = adapt(model, [recording])
    return stack(taught.frontend, taught.learner.network.layers)


@pytest.mark.parametrize("learned", [after_training, after_a_lesson])
@pytest.mark.parametrize("depth", range(4), ids=["encoder", "first", "second", "output"])
def test_every_weight_and_filter_moves_against_its_gradient(learned, depth):
    model, recording = train(segments(2), ONE_UPDATE | {"epochs": 0}), segments(1)[1]
    layers = model.learner.network.layers  # such small ones would start almost silent
    layers.params[:] = Layers.random(layers.sizes, np.random.default_rng(0), 1.2, 0.6, 0.7).params
    for layer in layers.views():
        layer.bias[:] = 0.3
    before = stack(model.frontend, layers)
    mean, scale = model.frontend.norm
    ticks = (samples_of(recording) - mean) / scale
    by_weight, by_filter = torch_gradient(before, ticks, 1, depth)[depth]

    old, new = before.views()[depth], learned(model, recording, 1).views()[depth]
    clear = np.abs(by_weight) > 1e-3
    assert clear.mean() > 0.5 and np.abs(by_filter).min() > 1e-3
    assert (np.sign(new.weights - old.weights) == -np.sign(by_weight))[clear].all()
    assert (np.sign(new.filters - old.filters) == -np.sign(by_filter)).all()


def random_case():
    rng = np.random.default_rng(0)
    layers = Layers.random([7, 9, 8, 3], rng, 1.2, 0.6, 0.7)
    return layers, (rng.random((25, 7)) < 0.4).astype(np.uint8)


def test_a_centred_update_leaves_each_neurons_mean_drive_as_it_was():
    layers, spikes = random_case()
    before, centres = layers.copy(), np.linspace(0.1, 0.6, 7 + 9 + 8, dtype=np.float32)
    moments, settings = new_moments(layers.params), NetworkSettings()
    learn_sequence(layers, moments, new_schedule(), spikes, 0, 0.01, settings, centres=centres)
    own_centres = np.split(centres, [7, 16])
    for old, new, own in zip(before.views(), layers.views(), own_centres, strict=True):
        assert np.abs(new.bias).max() > 1e-3
        np.testing.assert_allclose(own @ new.weights + new.bias, own @ old.weights, atol=1e-5)


def test_an_input_that_stays_at_its_centre_teaches_nothing():
    layers, spikes = random_case()
    before, centres = layers.copy(), new_centres(layers)
    spikes[:, 0] = centres[0] = 1
    moments, settings = new_moments(layers.params), NetworkSettings()
    learn_sequence(layers, moments, new_schedule(), spikes, 0, 0.01, settings, centres=centres)
    change = np.abs(layers.views()[0].weights - before.views()[0].weights).max(axis=1)
    assert change[0] < 1e-5 and change[1:].min() > 1e-3


@pytest.mark.parametrize("kind", [EpochTrainer, BpttTrainer])
def test_training_centres_each_layer_on_the_mean_rates_of_its_inputs(kind):
    still = {"learning_rate": 0.0, "regularise": False, "early_stop": False}
    model = train(segments(1), STEP | still | {"epochs": 1})
    layers, sequences = model.learner.network.layers, [(samples_of(r), 0) for r in segments(1)]
    trainer = kind(layers, model.frontend, model.settings, sequences)
    trainer.run(0)
    module, rates = SpikingNetwork(layers).layers, []
    for samples, _ in sequences:
        spikes = torch.tensor(Device(model.frontend).raster(samples)[None]).float()
        rates.append(torch.cat([module[:n](spikes)[0].mean(0) for n in range(3)]).tolist())
    np.testing.assert_allclose(trainer.centres, np.mean(rates, axis=0), atol=1e-5)


@pytest.fixture(scope="module")
def trained():
    return train(segments(6), STEP | {"learning_rate": 0.003})


def test_training_learns_the_classes_with_biases_that_make_up_for_the_centres(trained):
    assert evaluate(trained, segments(5, 1)).accuracy == 1
    assert all(layer.bias.all() for layer in trained.learner.network.layers.views())


def test_forgetting_and_adding_a_class_keep_the_other_output_neurons(trained):
    old = trained.learner.network.layers.views()[-1]
    fewer = trained.learner.without(1).network.layers.views()[-1]
    still = replace(trained, settings=trained.settings.updated({"learning_rate": 0.0}))
    more = adapt(still, segments(1, classes=["odd"])).learner.network.layers.views()[-1]
    assert (fewer.weights == old.weights[:, [0, 2]]).all()
    assert fewer.bias.tolist() == old.bias[[0, 2]].tolist()
    assert more.bias.tolist() == [*old.bias.tolist(), 0]


def test_a_lesson_is_gentle_if_the_network_is_right_already(trained):
    seasoned = replace(trained, learner=replace(trained.learner, updates=100_000))
    recording, old = segments(1, 1)[0], trained.learner.network.layers.params

    def change(name):
        lesson = recording.of_segment("lesson", recording.series[0], name)
        return np.abs(adapt(seasoned, [lesson]).learner.network.layers.params - old).mean()

    assert 0 < 25 * change(CLASSES[0]) < change(CLASSES[1])


@pytest.mark.parametrize(("ticks", "epochs"), [(4000, 50), (100_000, 25), (480_000, 12)])
def test_more_data_gets_fewer_epochs_down_to_a_floor(ticks, epochs):
    assert epoch_count(NetworkSettings(), ticks) == epochs


def test_bptt_gets_the_gradient_of_torch_in_every_layer():
    layers, spikes = random_case()
    gradient, _ = unrolled_gradient(layers, spikes, 2, new_centres(layers))
    expected = torch_gradient(layers, spikes, 2)
    for own, (by_weight, by_filter) in zip(layers.views(gradient), expected, strict=True):
        np.testing.assert_allclose(own.weights, by_weight, rtol=2e-3, atol=1e-4)
        np.testing.assert_allclose(own.filters, by_filter, rtol=2e-3, atol=1e-3)


def test_bptt_learns_the_classes_with_one_update_per_sequence():
    recordings = segments(6)
    model = train(recordings, STEP | {"epochs": 0, "learning_rate": 0.003})
    sequences = [(samples_of(r), CLASSES.index(r.intervals[0].label)) for r in recordings]
    settings = model.settings.updated({"epochs": 30})
    trainer = BpttTrainer(model.learner.network.layers, model.frontend, settings, sequences)
    for epoch in range(trainer.epochs):
        trainer.run(epoch)
    assert trainer.updates == 30 * 18 and evaluate(model, segments(5, 1)).accuracy == 1
