import os
import resource
import signal
import time

from std_srvs.srv import Trigger

from benchmarks.harness import wait_for
from spike_core import load_model, save_model, train
from spike_msgs.msg import Label, Teach
from spike_msgs.srv import Forget, Load, Save
from spike_node_base.conversions import to_time
from support import CLASSES, PERIOD, motion, segments, stream

COLD = {"window_s": 0.5}


def hold(robot, label, ticks=500):
    assert robot.set("classifier", "teach_label", label).successful
    robot.move(label, ticks)
    assert robot.set("classifier", "teach_label", "").successful


def autosaves(robot):
    return sorted(robot.folder.glob("ros/spike/autosave/*/*.spike"))


def test_from_a_cold_start_to_a_saved_model_through_restarts(robot):
    robot.pipeline(encoder=COLD, classifier={"autosave_s": 1000})
    assert robot.move("still", 600).status == Label.UNTRAINED
    for label in CLASSES:
        hold(robot, label)
    robot.learned(3)
    assert [robot.move(label, seed=1).name for label in CLASSES] == list(CLASSES)

    robot.encoder.stop(signal.SIGKILL)
    robot.encoder = robot.start("encoder", topics="[imu]", **COLD)
    robot.status("encoder: spikes", "encoding")  # its encoder is back with no new calibration
    wait_for(lambda: robot.send(motion("fast", 50, 2), 0.002) or robot.labels[-1].name == "fast")

    assert not autosaves(robot) and robot.classifier.stop() == 0 and robot.encoder.stop() == 0
    robot.pipeline(encoder=COLD)
    wait_for(lambda: robot.send(motion("buzz", 50, 2), 0.002) or robot.labels[-1].name == "buzz")
    assert robot.call(Save, "classifier/save", name="mine").success
    saved = load_model(robot.folder / "ros/spike/mine.spike")
    assert saved.classes == CLASSES and saved.frontend.tick_rate == 100


def test_late_lessons_new_classes_and_the_services(robot, stream_model):
    before = stream_model.read_bytes()
    robot.pipeline(stream_model, classifier={"history_s": 45, "autosave_s": 0.2})
    teach, start = robot.publisher(Teach, "teach"), robot.stamp_ns
    robot.move("odd", 500)
    robot.move("slow", 1500)
    teach.publish(Teach(label="odd", start=to_time(start), end=to_time(start + 500 * PERIOD)))
    robot.learned(1)
    assert robot.move("odd", 1500, seed=1).name == "odd"
    robot.move("slow", 1500)
    teach.publish(Teach(label="old", start=to_time(start), end=to_time(start + 100 * PERIOD)))
    assert robot.status("classifier: teach", "before the oldest spikes")["level"] == b"\2"

    robot.move("still")
    teach.publish(Teach(label="still", last_s=3.0))
    robot.learned(2)
    assert robot.call(Save, "classifier/save", name="five").success
    assert "exists" in robot.call(Save, "classifier/save", name="five").message
    assert not robot.call(Save, "classifier/save", name="../out").success
    assert robot.call(Trigger, "classifier/undo").message == "undid the lesson 'still'"
    assert robot.call(Forget, "classifier/forget", label="buzz").success
    assert not robot.call(Forget, "classifier/forget", label="buzz").success
    assert list(robot.move("slow").classes) == ["fast", "slow", "odd"]
    assert robot.call(Load, "classifier/load", name="five").success
    assert robot.move("still").name == "still"

    robot.status("classifier: autosave", "saved")
    robot.classifier.stop(signal.SIGKILL)
    robot.start("classifier", model=stream_model)
    wait_for(lambda: robot.send(motion("odd", 50, 2), 0.002) or robot.labels[-1].name == "odd")
    assert stream_model.read_bytes() == before


def test_learn_and_the_learning_rate_are_live(robot, tmp_path):
    model = train([stream(CLASSES)], {"encoder": "reservoir", "loss": "step", "epochs": 1})
    save_model(model, path := tmp_path / "m.spike")
    robot.pipeline(path, classifier={"learn": False})

    def taught():
        hold(robot, "fast")
        assert robot.call(Save, "classifier/save", name="m", overwrite=True).success
        saved = load_model(tmp_path / "ros/spike/m.spike")
        return saved.lessons, (
            saved.learner.network.layers.params != model.learner.network.layers.params
        ).any()

    assert taught() == (0, False)
    assert (
        robot.set("classifier", "learning_rate", 0).successful
        and robot.set("classifier", "learn", True).successful
    )
    assert taught() == (1, False)
    assert robot.set("classifier", "learning_rate", 0.01).successful
    assert taught() == (2, True)


def test_a_foreign_encoder_is_noticed_and_then_learned_or_replaced(robot, stream_model):
    robot.pipeline(
        encoder=COLD | {"seed": 5},
        classifier={"model": stream_model, "model_dir": stream_model.parent},
    )
    label = robot.move("slow", 600)
    assert (label.name, label.status) == ("unknown", Label.FOREIGN)
    for name in ("slow", "fast"):
        hold(robot, name)
    robot.learned(2)
    assert [robot.move(name, seed=1).name for name in ("slow", "fast")] == ["slow", "fast"]
    assert robot.call(Load, "classifier/load", name="stream").success
    wait_for(lambda: robot.send(motion("buzz", 50), 0.002) or robot.labels[-1].name == "buzz")


def test_feedback_adapts_the_encoder_and_the_save_holds_it(robot, tmp_path):
    model = train(segments(3), {"encoder": "population-optimized", "epochs": 2})
    save_model(model, path := tmp_path / "m.spike")
    robot.pipeline(path)
    hold(robot, "fast")
    revision = int(
        wait_for(
            lambda: (
                (r := robot.status("encoder: spikes")["revision"]) != str(model.frontend.revision)
                and r
            )
        )
    )
    robot.status("classifier: learning")
    assert robot.classifier.stop() == 0
    saved = load_model(autosaves(robot)[0]).frontend
    assert (
        saved.revision >= revision
        and (saved.encoder.layers.params != model.frontend.encoder.layers.params).any()
    )


def test_a_full_disk_is_reported_and_costs_neither_labels_nor_lessons(robot, stream_model):
    robot.pipeline(stream_model, classifier={"autosave_s": 0.2})
    hold(robot, "odd")
    robot.learned(1)
    robot.status("classifier: autosave", "saved")
    # From here on, a write past 100 kB fails as it would on a disk with that much left.
    resource.prlimit(robot.classifier.pid, resource.RLIMIT_FSIZE, (100_000, -1))
    hold(robot, "still")
    assert robot.status("classifier: autosave", "cannot write")["level"] == b"\2"
    assert not robot.call(Save, "classifier/save", name="m").success
    (path,) = autosaves(robot)
    assert load_model(path).classes == (*CLASSES, "odd") and robot.move("still").name == "still"
    resource.prlimit(robot.classifier.pid, resource.RLIMIT_FSIZE, (-1, -1))
    wait_for(lambda: "still" in load_model(path).classes)
    assert [file for file in (robot.folder / "ros/spike").rglob("*") if file.is_file()] == [path]


def test_labels_flow_while_the_disk_is_stuck(robot, stream_model):
    folder = robot.folder / "ros/spike"
    folder.mkdir(parents=True)
    os.mkfifo(folder / "slow.spike")  # reading it blocks the teacher's thread, like a dying disk
    robot.pipeline(stream_model)
    client = robot.node.create_client(Load, "classifier/load")
    wait_for(client.service_is_ready)
    time.sleep(0.1)
    reply = client.call_async(Load.Request(name="slow"))
    time.sleep(0.3)
    assert robot.move("fast").name == "fast" and not reply.done()
    (folder / "slow.spike").write_bytes(b"")
    assert wait_for(reply.done) and not reply.result().success
