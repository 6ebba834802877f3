import numpy as np
import pytest
import torch

from spike_core import Pipeline, SpikeError, evaluate, train
from spike_core.base.settings import NetworkSettings
from spike_core.baselines.lstm import Lstm, lstm_sizes
from spike_core.encoders.device import Device
from spike_core.learning import memory
from spike_core.learning.ridge import ridge
from spike_core.learning.sequence import PARTS, extended, learn_sequence, new_schedule
from spike_core.neurons.lif import Layers
from spike_core.neurons.rmsprop import new_moments
from spike_core.session.local import adapt
from support import CLASSES, motion, segments, stream


@pytest.mark.parametrize("width", [5, 50])
@pytest.mark.parametrize("capacity", [3, 768])
def test_held_out_scores_equal_those_of_a_refit(width, capacity, monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", capacity)
    rng = np.random.default_rng(width)
    x, y = rng.normal(size=(20, width)).astype("f4"), np.eye(2, dtype="f4")[np.arange(20) % 2]
    groups = rng.permutation(np.repeat(np.arange(5), [1, 2, 2, 1, 4])).repeat(2)
    scores = ridge(x, y, groups, [0.5]).held
    for held in (groups == group for group in range(5)):
        fit = ridge(x[~held], y[~held], groups[~held], [0.5])
        np.testing.assert_allclose(scores[held], x[held] @ fit.weights.T + fit.bias, atol=5e-3)


def test_a_full_memory_keeps_rare_classes_and_short_lessons():
    labels, lessons = (
        np.repeat([0, 0, 1, 2], [20, 3000, 5, 900]),
        np.repeat([1, 2, 3, 4], [20, 3000, 5, 900]),
    )
    kept = memory.Memory.of(np.zeros((len(labels), 1)), labels, lessons, labels > 0).bounded()
    counts = np.bincount(kept.lessons)[1:]
    assert len(kept) == memory.CAPACITY and (counts[0], counts[2]) == (20, 5)
    assert abs(counts[0] + counts[1] - counts[3]) <= 1


def test_a_lesson_keeps_what_a_training_set_larger_than_the_memory_taught(monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 12)
    model = train([stream(CLASSES * 2)], {"window_s": 0.5})
    taught = adapt(model, [stream(["odd"], 300)])
    assert sum(taught.examples().values()) == 12
    assert evaluate(taught, [stream(["slow", "odd", "fast", "buzz"], seed=2)]).accuracy > 0.9


def test_updates_are_scheduled_where_the_gradient_was_largest():
    sizes = np.zeros(PARTS)
    sizes[[3, 20, 7, PARTS - 1]] = 5, 4, 1, 9
    assert np.flatnonzero(extended(new_schedule(), sizes, 2)).tolist() == [3, 20, PARTS - 1]
    assert (
        train(
            segments(2), {"encoder": "reservoir", "loss": "step", "epochs": 4}
        ).learner.schedule.sum()
        == 9
    )


@pytest.mark.parametrize(
    ("early_stop", "label", "updates"), [(True, 0, 5), (True, 1, 8), (False, 0, 8)]
)
def test_a_sequence_stops_once_it_is_right_at_most_updates(early_stop, label, updates):
    layers = Layers.zeros([1, 2])
    layers.params[:] = 5, -5, 0, 0, 0, 1  # class 0 fires at every tick
    moments, schedule = new_moments(layers.params), np.arange(PARTS) % 4 == 3
    learn_sequence(
        layers,
        moments,
        schedule,
        np.ones((64, 1), np.uint8),
        label,
        0.0,
        NetworkSettings(early_stop=early_stop),
    )
    assert moments[-1] == pytest.approx(1 - 0.999**updates, rel=1e-3)


def test_solsa_trains_the_default_models_hidden_layer():
    start, trained = (train(segments(5), {"epochs": epochs}).learner.network for epochs in (0, 2))
    assert not start.head.weights.any() and trained.head.weights.any(axis=1).all()
    assert (start.hidden.params != trained.hidden.params).mean() > 0.8


@pytest.mark.parametrize("values", [{}, {"encoder": "reservoir", "loss": "step", "epochs": 5}])
def test_the_torch_model_gives_the_same_scores(values):
    pipeline, samples = Pipeline(train(segments(4), values)), motion("odd", 40)
    spikes = torch.tensor(Device(pipeline.model.frontend).raster(samples)[None]).float()
    scores = pipeline.to_torch()(spikes).softmax(1)[0].tolist()
    assert scores == pytest.approx(pipeline.classify(samples).scores, abs=2e-3)


def test_the_torch_model_raises_a_rare_class_too():
    pipeline = Pipeline(train(segments(8, classes=CLASSES[:2]) + segments(2, classes=["slow"]), {}))
    spikes = Device(pipeline.model.frontend).raster(samples := motion("slow", 40))
    scores = pipeline.to_torch()(torch.tensor(spikes[None]).float()).softmax(1)[0].tolist()
    assert pipeline.model.learner.network.readout.gains.tolist() == pytest.approx(
        [1, 1, 1.633], abs=1e-3
    )
    assert scores == pytest.approx(pipeline.classify(samples).scores, rel=0.02)


def test_a_misspelt_setting_is_refused():
    with pytest.raises(SpikeError, match="did you mean window_s"):
        train(segments(2), {"window": 1.0})


def test_the_lstms_lie_either_side_of_the_snn():
    low, high = (
        sum(p.numel() for p in Lstm(6, size, 4).parameters()) for size in lstm_sizes(6, 4, 13_406)
    )
    assert 12_900 < low <= 13_406 < high < 13_900


def test_another_encoder_is_learned_from_a_few_examples():
    model, other = (train(segments(6), {"seed": seed}) for seed in (0, 1))
    taught = adapt(model, segments(3), frontend=other.frontend)
    assert taught.frontend is other.frontend and evaluate(taught, segments(5, 1)).accuracy == 1
