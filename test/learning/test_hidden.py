"""The hidden layer, on a task that no linear readout of rates can do."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from spike_core import Pipeline, SpikeError, train
from spike_core.baselines.snn import PooledSpikingNetwork
from spike_core.formats.model_file import model_from_bytes, model_to_bytes
from spike_core.learning import hidden, hidden_plan
from spike_core.learning.examples import MOST_TICKS, Window
from spike_core.learning.model import Model
from spike_core.learning.raster import Clip
from spike_core.network.pooling import segment_weights, stream_weights
from spike_core.recordings.recording import Interval, Recording, Series
from spike_core.session.local import adapt
from support import PERIOD, RATE, segments

CHANNELS = tuple(f"c{n}" for n in range(12))
PARTNERS = {"one": 1, "two": 2, "three": 3}
SETTINGS = {"encoder": "skip", "hidden": [64], "window_s": 0.4}


def samples(label, ticks, seed):
    """Every channel is high half of the time. The class is which one follows the first."""
    rng = np.random.default_rng([seed, PARTNERS[label]])
    levels = rng.choice([-1.0, 1.0], (ticks // 4, len(CHANNELS))).repeat(4, axis=0)
    levels[:, PARTNERS[label]] = levels[:, 0]
    return levels


def recording(label, seed, segment):
    series = Series.regular(CHANNELS, samples(label, 80 if segment else 800, seed), RATE)
    if segment:
        return Recording.of_segment(label, series, label)
    return Recording(label, (series,), (Interval(0, 800 * PERIOD, label),))


def class_by_class(segment, count=None):
    count = count or (40 if segment else 4)
    return [recording(label, seed, segment) for label in PARTNERS for seed in range(count)]


def blank(values=SETTINGS):
    model = train(class_by_class(False, 1), values | {"epochs": 0})
    return Model.blank(model.frontend, model.settings)


def accuracy(model, segment=True, names=None):
    pipeline, right = Pipeline(model), []
    for label, name in (names or {label: label for label in PARTNERS}).items():
        for seed in range(1000, 1040):
            fresh = samples(label, 80 if segment else 160, seed)
            answer = pipeline.classify(fresh) if segment else pipeline.feed(fresh)[-1]
            right.append(answer.best == name)
    return np.mean(right)


@pytest.fixture(scope="module")
def taught():
    return adapt(blank(), class_by_class(True))


@pytest.mark.parametrize("segment", [True, False], ids=["segments", "streams"])
@pytest.mark.parametrize("online", [False, True], ids=["training", "lessons"])
def test_it_learns_what_neither_the_readout_nor_a_fixed_layer_can(online, segment, monkeypatch):
    def score(values):
        data = class_by_class(segment)
        return accuracy(adapt(blank(values), data) if online else train(data, values), segment)

    linear, learned = score(SETTINGS | {"hidden": [0]}), score(SETTINGS)
    monkeypatch.setattr(hidden, "_LAYER_RATE", 0.0)
    fixed = score(SETTINGS)
    assert linear < 0.6 and learned > 0.9
    assert 1 - learned < (1 - fixed) / 2


@pytest.mark.parametrize("segment", [True, False])
def test_a_step_follows_the_gradient_of_bptt(taught, segment, monkeypatch):
    learner, gradients = taught.learner, []
    monkeypatch.setattr(hidden, "descend", lambda _, gradient, *__: gradients.append(gradient))
    monkeypatch.setattr(hidden, "_USUAL_GAIN", 0.0)
    centre = np.linspace(0.3, 0.7, len(CHANNELS), dtype=np.float32)
    spikes = (samples("two", 40, 5) > 0).astype(np.uint8)
    trainer = hidden.HiddenTrainer(learner.network, learner.practice, centre)
    trainer.learn(spikes, segment, 0, 0.0)
    network, practice = trainer.finish()

    module = PooledSpikingNetwork(network)
    for layer in module.layers:  # the bias follows the weights, as if the inputs were centred
        layer.bias += torch.tensor(centre) @ layer.weight.detach()
    inputs = torch.tensor(spikes - centre)[None]
    fired = torch.cat([layer(inputs) for layer in module.layers], dim=2)
    weights = segment_weights(40) if segment else stream_weights(40, taught.frontend.window)
    rates = (torch.tensor(weights) @ fired).flatten(1)
    usual = torch.tensor(practice.usual_rates)
    logits = (rates - usual) @ module.head.T + module.head_bias + module.head.detach() @ usual
    torch.nn.functional.cross_entropy(logits, torch.tensor([0]), label_smoothing=0.1).backward()

    for group, layer in zip(network.hidden.groups, module.layers, strict=True):
        assert layer.weight.grad.abs().max() > 1e-3
        weights = group.views(gradients.pop(0))[0].weights
        np.testing.assert_allclose(weights, layer.weight.grad, rtol=2e-3, atol=1e-5)
    expected = torch.column_stack([module.head.grad, module.head_bias.grad])
    np.testing.assert_allclose(gradients, expected, rtol=2e-3, atol=1e-5)


def test_many_lessons_of_one_class_leave_the_others(taught):
    more = [recording("one", seed, True) for seed in range(100, 160)]
    assert accuracy(adapt(taught, more)) > 0.9


def test_the_others_stay_when_a_class_is_forgotten(taught):
    fewer = taught.without("one")
    assert len(fewer.learner.rehearsal) == 80
    assert accuracy(fewer, names={"two": "two", "three": "three"}) > 0.9


def test_a_merged_class_is_known_by_its_heirs_name(taught):
    merged, names = taught.renamed("one", "three"), {"one": "three", "two": "two", "three": "three"}
    assert accuracy(merged, names=names) > 0.85
    assert accuracy(adapt(merged, [recording("two", 99, True)]), names=names) > 0.85


def test_a_saved_model_learns_the_same(taught):
    lessons = [recording("two", 99, False), recording("one", 99, True)]
    data = model_to_bytes(taught)
    first, second = (adapt(model, lessons) for model in (taught, model_from_bytes(data)))
    assert model_to_bytes(first) == model_to_bytes(second)
    assert model_to_bytes(taught) == data
    assert (first.learner.network.hidden.params != taught.learner.network.hidden.params).any()


def test_the_room_for_rehearsal_is_bounded_and_shared_evenly(monkeypatch):
    room = 30 * 10 * len(CHANNELS)  # a segment of 80 ticks takes 10 bytes a line
    monkeypatch.setattr(hidden_plan, "_FULL", hidden_plan._FULL._replace(rehearsal_bytes=room))
    learner = adapt(blank(), class_by_class(True, 25)).learner
    memory, rehearsal = learner.solver.memory, learner.rehearsal
    assert rehearsal.bits.nbytes == room
    assert np.bincount(memory.labels[rehearsal.places_in(memory)]).tolist() == [10, 10, 10]


def test_a_long_segment_is_kept_in_pieces_from_end_to_end(taught):
    spikes = np.zeros((5 * MOST_TICKS, len(CHANNELS)), np.uint8)
    spikes[:10, 0] = spikes[-10:, 1] = spikes[len(spikes) // 2 :, 2] = 1
    clip = Clip.of(spikes)
    rehearsal = taught.taught("long", [clip], True)[0].learner.rehearsal
    kept = rehearsal.spikes(len(rehearsal) - 1)
    assert kept.sum(axis=0)[:3].tolist() == [10, 10, MOST_TICKS // 2]
    assert (kept == Window(clip.raster, 0, len(spikes)).spikes()).all()


def test_it_waits_until_it_has_spikes_of_every_class(taught):
    learner = taught.learner
    empty = learner.rehearsal.within(learner.solver.memory.select(np.arange(0)))
    model = replace(taught, learner=replace(learner, rehearsal=empty))
    changed = []
    for label in PARTNERS:
        model = adapt(model, [recording(label, 99, True)])
        changed.append((model.learner.network.head.weights != learner.network.head.weights).any())
    assert changed == [False, False, True]


def test_spikes_of_an_example_that_is_not_remembered_are_refused(taught):
    rehearsal = taught.learner.rehearsal
    with pytest.raises(SpikeError, match="do not fit the memory"):
        replace(taught.learner, rehearsal=replace(rehearsal, serials=rehearsal.serials + 1))


@pytest.mark.parametrize("values", [{"epochs": 0}, {"learning_rate": 0}, {"hidden": [0]}])
def test_a_head_that_has_not_learned_leaves_the_readout_alone(values):
    head = train(class_by_class(True, 2), SETTINGS | values).learner.network.head
    assert (head.gain, head.readout_gain) == (0, 1)


def test_a_large_encoder_gets_a_light_layer():
    small, large = (train(segments(4), {"neurons": n}).learner.network for n in (32, 256))
    assert (small.hidden.inputs, small.hidden.widths) == (38, [32] * 4)
    assert (large.hidden.inputs, large.hidden.widths) == (64, [32])
    assert 0 < large.head.gain < small.head.gain / 3
