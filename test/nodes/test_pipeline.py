import signal
import time
from itertools import pairwise

import numpy as np
import pytest
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image
from std_msgs.msg import String

from benchmarks.harness import wait_for
from spike_core import load_data, load_model, save_model, train
from spike_core.recordings.bag_writer import write_bag
from spike_core.recordings.playback import Playback
from spike_core.runtime.offline import classify
from spike_msgs.msg import Label, Sample, Spikes
from spike_node_base.node import CHANGES
from support import CLASSES, SHARED, motion, needs_data, segments, stream, write_ts


def offline(model, data):
    return [
        (label.name, np.float32(label.scores).tolist())
        for _, label in classify(load_model(model), load_data(data))
    ]


def play(robot, model, data, count, rate=20, classifier=None, viewed=False, **common):
    """Gives the labels that came over DDS: those of segments, if there are any."""
    view = ["view"] * viewed
    robot.start("encoder", model=model, wait_for=["classifier"], **common)
    robot.start(
        "classifier",
        model=model,
        **{"learn": False, "wait_for": ["probe", *view]} | common | (classifier or {}),
    )
    robot.joined()
    probe = ["probe"] * ("probe" in robot.listeners("samples"))
    assert (
        robot.start(
            "replay", dataset=data, rate=rate, wait_for=["encoder", *probe, *view], **common
        ).wait(60)
        == 0
    )

    def labels():
        return [x for x in robot.labels if x.segment] or [x for x in robot.labels if x.best]

    wait_for(lambda: len(labels()) >= count)
    return [(label.name, list(label.scores)) for label in labels()]


def test_segments_get_the_offline_labels(robot, segment_model, dataset):
    samples = robot.listen(Sample, "samples")
    assert play(robot, segment_model, dataset, 15) == offline(segment_model, dataset)
    assert list(samples[0].data) == load_data(dataset)[0].series[0].samples[0].tolist()


@pytest.mark.parametrize("rate", [5, 1000])
def test_a_stream_gets_the_offline_labels_at_any_rate(robot, stream_model, tmp_path, rate):
    write_bag([stream(CLASSES, 300, seed=3)], bag := tmp_path / "bag")
    changes = robot.listen(String, "label_name", CHANGES)
    expected = offline(stream_model, bag)
    assert play(robot, stream_model, bag, 900, rate) == expected
    names = ["unknown", *(name for name, _ in expected)]
    runs = [b for a, b in pairwise(names) if a != b and b != "unknown"]
    wait_for(
        lambda: changes[-1:] == [String(data="unknown")] and robot.labels[-1].status == Label.STALE
    )
    assert [change.data for change in changes if change.data != "unknown"] == runs


@pytest.mark.parametrize(
    ("values", "count"),
    [({}, 15), ({"encoder": "reservoir", "loss": "step", "learning_rate": 0.0003}, 100)],
)
def test_an_untrained_network_learns_from_the_replay(robot, tmp_path, values, count):
    untrained = train(segments(4), values | {"epochs": 0})
    for label in CLASSES:
        untrained = untrained.without(label)
    save_model(untrained, model := tmp_path / "m.spike")
    data = write_ts(tmp_path / "x.ts", segments(count))
    learning = {"learn": True, "learn_from_bags": True}
    labels = [name for name, _ in play(robot, model, data, 3 * count, count / 5, learning)]
    assert labels[0] == "unknown" and labels[1] != "fast"  # each is scored before it is taught
    assert np.mean(np.array(labels[-30:]) == CLASSES * 10) > 0.85


def test_parameters_take_effect_at_once_and_bad_values_are_refused(robot, stream_model):
    spikes = robot.listen(Spikes, "spikes")
    robot.pipeline(stream_model)
    assert robot.move("slow").name == "slow"
    assert robot.set("classifier", "min_confidence", 1).successful  # an integer for a double
    assert robot.move("slow").status == Label.UNKNOWN
    assert robot.set("encoder", "threshold_scale", 3.0).successful
    robot.move("slow")
    counts = wait_for(lambda: len(c := [n for s in spikes for n in s.counts]) == 1200 and c)
    assert sum(counts[800:]) < 0.5 * sum(counts[400:800])
    for node, name, value, reason in [
        ("encoder", "threshold_scale", -1.0, "must be from 0.01 to 100"),
        ("encoder", "tick_rate", 5.0, "read-only"),
        ("classifier", "learning_rate", float("nan"), "must be from"),
        ("classifier", "learn", "yes", "true or false"),
    ]:
        result = robot.set(node, name, value)
        assert not result.successful and reason in result.reason


def test_the_replay_waits_then_follows_its_rate_and_loops(robot, dataset):
    replay = robot.start("replay", dataset=dataset, rate=0.05, loop=True, publish_clock=True)
    wait_for(lambda: robot.node.count_publishers("samples"))
    time.sleep(1)
    samples, clock = robot.listen(Sample, "samples", raw=True), robot.listen(Clock, "/clock", 1)
    wait_for(lambda: len(samples) > 2)
    assert (
        samples[0][-48:]
        == next(e for e in Playback(load_data(dataset)).events(1) if e.topic == "samples").data[
            -48:
        ]
    )
    assert len(samples) < 50 and robot.set("replay", "rate", 50).successful
    wait_for(lambda: len(samples) > 1300 and clock)
    assert robot.set("replay", "loop", False).successful and replay.wait(30) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_each_node_cleanly(robot, segment_model, dataset, number):
    robot.start("replay", dataset=dataset, loop=True)
    for name in ("encoder", "classifier", "view"):
        robot.start(name, model=segment_model)
    wait_for(lambda: any(label.segment for label in robot.labels), 90)
    assert [process.stop(number) for process in robot.processes] == [0] * 4


def test_the_view_prints_labels_and_the_accuracy(robot, segment_model, dataset):
    view = robot.start("view", until_done=True)
    play(robot, segment_model, dataset, 15, viewed=True)
    assert view.wait(30) == 0
    assert view.output.count("  fast ") >= 5 and view.output.endswith(
        "accuracy: 100.0% (15 of 15 segments)\n"
    )


def test_the_picture_shows_spikes_and_a_stopped_sensor_gives_a_stale_label(robot, stream_model):
    images = robot.listen(Image, "raster", 1)
    robot.pipeline(stream_model)
    robot.move("fast")
    wait_for(
        lambda: images and 0.02 < 1 - np.mean(images[-1].data[images[-1].step * 40 :]) / 255 < 0.5
    )
    wait_for(lambda: robot.labels[-1].status == Label.STALE)
    assert robot.status(f"encoder: input {robot.namespace}/imu", "stale")["level"] == b"\2"


def test_recorded_spikes_drive_the_classifier_alone_and_loss_is_counted(robot, stream_model):
    spikes = robot.listen(Spikes, "spikes")
    robot.pipeline(stream_model)
    robot.send(motion("fast", 200), 0.001)
    first = robot.move("fast", 1)
    robot.encoder.stop()
    publisher = robot.publisher(Spikes, "spikes", listeners=2)
    recorded = list(spikes)
    robot.labels.clear()
    for message in recorded:
        publisher.publish(message)
    assert wait_for(lambda: [x for x in robot.labels if x.best and x.header == first.header]) == [
        first
    ]
    for message in (
        *recorded[:3],
        *recorded[8:10],
        Spikes(neurons=5, period_ns=10**7, counts=[1], indices=[5]),
    ):
        publisher.publish(message)
    assert robot.status("classifier: spikes", "out of range")["level"] == b"\2"
    assert robot.status("classifier: labels")["lost messages"] == "5"


@pytest.mark.one_executor
@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("encoder", {"treshold_scale": 2}, "did you mean threshold_scale"),
        ("encoder", {"tick_rate": 1e9}, "tick_rate must be from"),
        ("classifier", {"model": __file__}, "not a model"),
        ("replay", {"dataset": "/absent"}, "/absent: no such file"),
    ],
)
def test_a_bad_start_gives_one_line_and_status_1(robot, name, parameters, cause):
    process = robot.start(name, **parameters)
    assert process.wait(60) == 1 and cause in process.output.splitlines()[-1]


@pytest.mark.one_executor
def test_a_malformed_parameter_file_gives_one_line_and_status_1(robot):
    (path := robot.folder / "p.yaml").write_text("classifier: [learn: : false")
    process = robot.run([*robot.command("classifier"), "--params-file", path])
    assert process.wait(60) == 1 and "p.yaml" in process.output.splitlines()[-1]


@needs_data
def test_a_terrain_model_from_csv_files_classifies_an_unseen_run_as_imu_messages(robot, tmp_path):
    for terrain in ("ASPHALT", "SNOW"):
        (tmp_path / "runs" / terrain).mkdir(parents=True)
        for file in (SHARED / "BorealTC" / terrain).glob("*_0[0134].csv.gz"):
            (tmp_path / "runs" / terrain / file.name).symlink_to(file)
    save_model(train(load_data(tmp_path / "runs"), {}), model := tmp_path / "m.spike")
    write_bag(load_data(SHARED / "BorealTC" / "ASPHALT" / "imu_02.csv.gz"), bag := tmp_path / "bag")
    expected = offline(model, bag)
    assert play(robot, model, bag, len(expected)) == expected
    assert np.mean([name == "ASPHALT" for name, _ in expected]) > 0.7
