from dataclasses import replace

import pytest

from rig import SMALL, Rig, Sensor
from spike_core import Pipeline, Status, load_model, save_model, train
from support import ROOT, motion, segments


@pytest.mark.parametrize("source", ["same run", "same weights", "other weights"])
def test_recorded_spikes_beside_live_ones_change_no_label(rig, folder, source):
    alone = Rig(folder, rig.file, name="/alone")
    other = load_model(folder / ("other.spike" if source == "other weights" else "yard.spike"))
    recorder = rig.sensor if source == "same run" else Sensor(other.frontend)
    recorded = recorder.messages(motion("buzz", 200))
    if source == "same run":
        rig.deliver(recorded)
        alone.move("buzz")
    rig.remote.announced(other.frontend)
    for live, stray in zip(rig.sensor.messages(motion("slow", 200)), recorded, strict=True):
        rig.deliver([stray, live])
        rig.settle()
    alone.move("slow")
    assert rig.labels == alone.labels and rig.saved_form == alone.saved_form
    assert (rig.remote.link.lost, rig.remote.link.ignored) == (0, 10)


def test_recorded_spikes_drive_a_classifier_that_has_no_encoder_in_a_loop(folder):
    rig = Rig(folder, folder / "yard.spike", live=False)
    recorded = rig.sensor.messages(motion("slow", 200))
    rig.deliver(recorded * 2)
    assert rig.labels[:200] == rig.labels[200:] and rig.labels[-1].name == "slow"


def test_spikes_recorded_with_format_1_still_drive_their_model(folder):
    rig = Rig(folder, ROOT / "test/formats/format1/stream.spike", live=False)
    origin = rig.model.frontend.origin  # which format 1 put in every message
    messages = rig.sensor.messages(motion("slow", 400))
    rig.deliver((block._replace(encoder=origin), n) for n, (block, _) in enumerate(messages))
    assert rig.labels[-1].best == "slow" and origin != rig.model.frontend.identity


def test_a_second_copy_of_the_encoder_is_followed_only_once_the_first_is_silent(rig):
    rig.move("slow")
    first, rig.sensor = rig.sensor, Sensor(rig.model.frontend)
    for _ in range(5):
        rig.deliver(first.messages(motion("slow", 100)))
        assert rig.move("buzz", 100).name == "slow"
        rig.settle(0.5)
    rig.settle(3)
    assert rig.move("buzz").name == "buzz"


def test_one_classifier_cannot_take_the_encoder_from_another(rig, folder):
    bumps = Rig(folder, rig.file, rig.sensor, "/bumps")
    assert bumps.do("load", "other").success and "in use by /classifier" in bumps.remote.obstacle
    assert rig.move("slow").name == "slow"
    rig.sensor.alive.remove("/classifier")
    assert bumps.do("load", "other").success and bumps.move("slow").name == "slow"


def test_load_brings_back_the_tuning_of_its_file(rig):
    own = rig.model.frontend
    rig.sensor.custody.encoder = own.tuned(replace(own.hardware, threshold_scale=3), own.tick_rate)
    rig.remote.announced(own)
    rig.settle()
    assert rig.model.frontend.hardware.threshold_scale == 3
    rig.do("load", "yard")
    assert rig.sensor.custody.encoder.hardware == rig.model.frontend.hardware == own.hardware


@pytest.fixture
def learning(folder):
    for name, epochs in (("young", 1), ("old", 3)):
        values = SMALL | {"encoder": "population-optimized", "epochs": epochs}
        save_model(train(segments(2), values), folder / f"{name}.spike")
    return Rig(folder, folder / "young.spike")


def test_encoders_that_learned_differently_are_foreign_to_each_other(learning, folder):
    old = Rig(folder, folder / "old.spike", learning.sensor, "/old")
    assert old.move("slow").status == Status.FOREIGN


@pytest.mark.parametrize("command", [("load", "young"), ("undo",)])
def test_an_encoder_that_learns_is_followed_resumed_and_taken_back(learning, command):
    rig, first = learning, learning.model.frontend.identity
    rig.teach("fast", like="odd")
    learned = rig.sensor.custody.encoder.identity
    rig.move("slow")
    assert first != learned == rig.model.frontend.identity
    rig.restart(killed=True)
    rig.move("slow")
    assert rig.sensor.custody.encoder.identity == learned
    assert rig.do(*command).success and rig.sensor.custody.encoder.identity == first
    rig.move("slow")
    assert Status.FOREIGN not in [label.status for label in rig.labels]


def test_a_shared_encoder_does_not_learn(learning, folder):
    sensor = learning.sensor
    assert sensor.custody.may_learn(sensor.alive)
    Rig(folder, learning.file, sensor, "/bumps")
    assert not sensor.custody.may_learn(sensor.alive) and sensor.custody.may_learn({"/bumps"})


def test_undo_in_the_python_api_takes_back_what_the_encoder_learned(learning):
    pipeline, samples = Pipeline.load(learning.file), motion("fast", 40)
    before = pipeline.classify(samples).scores
    pipeline.teach("fast", motion("odd", 40))
    assert pipeline.model.frontend.identity != learning.model.frontend.identity
    pipeline.undo()
    assert pipeline.classify(samples).scores == before


def test_spikes_that_were_held_back_get_scores_that_fit_the_classes_of_their_moment(rig):
    rig.move("odd")
    rig.session.teach("odd", None, None, 1)
    rig.sensor.adopt(rig.model.frontend)
    rig.deliver(rig.sensor.messages(motion("odd", 100)))
    question = rig.remote.question(rig.now_s)
    counts = []
    for label in rig.remote.described(question, rig.sensor.custody.description(), rig.now_s):
        counts.append((len(label.scores), len(rig.session.classes)))
        rig.jobs.work()
    assert counts == [(3, 3)] * 20 + [(4, 4)] * 80


def test_a_description_from_before_a_load_does_not_retune_the_loaded_model(rig):
    own = rig.model.frontend
    rig.sensor.custody.encoder = own.tuned(replace(own.hardware, threshold_scale=3), own.tick_rate)
    rig.remote.announced(own)
    rig.commands.load("yard")
    rig.handshake()
    rig.settle()
    assert rig.sensor.custody.encoder.hardware == rig.model.frontend.hardware == own.hardware


def test_an_encoder_unlearns_what_a_killed_classifier_never_heard_of(learning):
    rig = learning
    rig.move("odd")
    rig.session.teach("fast", None, None, 1)
    rig.jobs.work()
    rig.collect()
    assert rig.sensor.custody.encoder.identity != rig.model.frontend.identity
    rig.kill()
    rig.start()
    assert rig.move("slow").status != Status.FOREIGN


@pytest.mark.parametrize("delay_s", [3, 20, 1000])
def test_labels_come_although_the_encoder_answers_late_or_never(rig, delay_s):
    rig.sensor.adopt(rig.model.frontend)
    on_their_way = []
    for second in range(30):
        rig.now_s = float(second)
        rig.deliver(rig.sensor.messages(motion("slow", 100)))
        rig.labels += rig.remote.encoder_is_there(True, rig.now_s)
        if question := rig.remote.question(rig.now_s):
            on_their_way.append(question)
        while on_their_way and on_their_way[0].asked_s + delay_s <= second:
            description = rig.sensor.custody.description()
            rig.labels += rig.remote.described(on_their_way.pop(0), description, rig.now_s)
        assert second < 6 or len(rig.labels) == 100 * (second + 1)
    assert rig.remote.link.live == (delay_s < 30) and len(on_their_way) < 8
