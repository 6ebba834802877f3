"""Training another classifier for a model's encoder."""

from dataclasses import replace

import pytest
from typer.testing import CliRunner

from spike_core import Pipeline, SpikeError, evaluate, load_model, save_model, train
from spike_core.cli.main import app
from spike_core.formats.model_file import frontend_to_bytes, model_from_bytes, model_to_bytes
from spike_core.learning import training
from spike_core.recordings.recording import Series
from support import CLASSES, motion, segments, stream, write_csv

OTHERS = ("odd", "slow")


@pytest.fixture(scope="module")
def first():
    return train([stream(CLASSES)], {"neurons": 128, "window_s": 0.5})


def spike(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("as_segments", [False, True])
def test_the_second_classifier_learns_its_own_classes_on_the_same_encoder(first, as_segments):
    data, test = ([stream(OTHERS * 2, seed=seed)] for seed in (1, 2))
    if as_segments:
        data, test = (segments(6, seed, OTHERS) for seed in (1, 2))
    second = train(data, {"hidden": [4]}, encoder=first)
    assert frontend_to_bytes(second.frontend) == frontend_to_bytes(first.frontend)
    assert (second.classes, second.segments) == (OTHERS, as_segments)
    assert evaluate(second, test).accuracy > 0.9
    assert second.moved_to(first.frontend).shares_encoder and not first.shares_encoder


def test_an_encoder_that_learns_is_changed_by_neither_training_nor_lessons():
    first = train(segments(3), {"encoder": "population-optimized", "epochs": 2})
    second = train(segments(8, classes=OTHERS), {"epochs": 40}, encoder=first)
    assert evaluate(second, segments(5, 1, OTHERS)).accuracy >= 0.8
    identities = []
    for model in (model_from_bytes(model_to_bytes(second)), first):
        pipeline = Pipeline(model)
        pipeline.teach("slow", motion("slow", 40))
        identities.append(pipeline.model.frontend.identity)
    assert identities[0] == first.frontend.identity != identities[1]

    fixed = train(
        segments(8, classes=OTHERS), {"epochs": 40, "loss": "step"}, encoder=first.frontend.fixed()
    )
    assert (fixed.learner.network.layers.params == second.learner.network.layers.params).all()


def test_the_data_is_taken_at_the_encoders_rate_and_in_its_channels_order(first):
    plain = stream(["fast", "slow"] * 2, seed=1)
    (series,) = plain.series
    turned = Series.regular(series.channels[::-1], series.samples[:, ::-1].repeat(2, axis=0), 200)
    second = train([replace(plain, series=(turned,))], {}, encoder=first)
    assert evaluate(second, [stream(["fast", "slow"], seed=2)]).accuracy > 0.9


@pytest.mark.parametrize(
    "values",
    [{"neurons": 64}, {"encoder": "rate"}, {"tick_rate": 50}, {"window_s": 2}, {"weight_bits": 4}],
)
def test_a_setting_that_the_encoder_does_not_have_is_refused(first, values):
    with pytest.raises(SpikeError, match=f"{next(iter(values))} cannot be .* another model's"):
        train([stream(OTHERS)], values, encoder=first)


def test_settings_that_agree_with_the_encoder_are_taken(first):
    values = {"neurons": 128, "window_s": 0.5, "tick_rate": 0, "encoder": "resonator"}
    assert train([stream(OTHERS)], values, encoder=first).frontend is first.frontend


def test_the_command_trains_and_checks_on_the_same_encoder(first, tmp_path, monkeypatch):
    save_model(first, source := tmp_path / "first.spike")
    data = write_csv(tmp_path / "run.csv", stream(OTHERS * 3))
    trained = []
    monkeypatch.setattr(training, "train", lambda *a: trained.append(train(*a)) or trained[-1])
    output = spike("train", data, "--encoder-from", source, "-o", tmp_path / "second.spike").output
    assert "Held-out accuracy" in output
    models = [*trained, load_model(tmp_path / "second.spike")]
    assert [model.frontend.identity for model in models] == [first.frontend.identity] * 3

    with pytest.raises(SpikeError, match="is an input"):
        spike("train", data, "--encoder-from", source, "-o", source)
    assert load_model(source).classes == CLASSES
