import os
import resource
import shutil
import signal

import pytest
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import Trigger

from benchmarks.harness import wait_for
from spike_core import load_model, save_model, train
from spike_msgs.msg import Label, Lesson, Teach
from spike_msgs.srv import Forget, History, Load, Rename, Restore, Save
from spike_node_base.conversions import to_time
from support import CLASSES, PERIOD, motion, segments, stream

COLD = {"window_s": 0.5}
# A busy test machine may hold the spikes up for longer than the default, which ends a held label.
PATIENT = {"stale_after_s": 60}


@pytest.fixture
def yard(robot, stream_model):
    """A starting file in the model folder."""
    (folder := robot.folder / "ros/spike").mkdir(parents=True)
    return shutil.copy(stream_model, folder / "yard.spike")


def restart(robot, *arguments, number=signal.SIGINT, **options):
    """Both nodes. A killed one stays in the graph for a while, so wait on what the new ones say."""
    for process in (robot.classifier, robot.encoder):
        assert process.stop(number) == (0 if number == signal.SIGINT else -number)
    robot.pipeline(*arguments, **options)


def comes_to_be_labelled(robot, name):
    """For when a node has restarted, and the first ticks may go unheard."""
    robot.labels.clear()
    wait_for(lambda: robot.send(motion(name, 50, 2), 0.002) or robot.labels[-1:], 60)
    wait_for(lambda: robot.send(motion(name, 50, 2), 0.002) or robot.labels[-1].name == name)


def held_label(robot):
    reply = robot.call(GetParameters, "classifier/get_parameters", names=["teach_label"])
    return reply.values[0].string_value


def test_from_a_cold_start_to_a_saved_model_through_restarts(robot):
    robot.pipeline(encoder=COLD, classifier=PATIENT)
    assert robot.move("still", 600).status == Label.UNTRAINED
    assert [robot.hold(label).saved for label in CLASSES] == [True] * 3
    assert [robot.move(label, seed=1).name for label in CLASSES] == list(CLASSES)

    robot.encoder.stop(signal.SIGKILL)
    robot.encoder = robot.start("encoder", topics="[imu]", **COLD)
    comes_to_be_labelled(robot, "fast")  # its encoder is back

    restart(robot, encoder=COLD)
    comes_to_be_labelled(robot, "buzz")
    assert "running a cold start with 3 lessons on top" in robot.classifier.output
    assert robot.call(Save, "classifier/save", name="mine").success
    saved = load_model(robot.folder / "ros/spike/mine.spike")
    assert saved.classes == CLASSES and saved.frontend.tick_rate == 100


def test_late_lessons_new_classes_and_the_services(robot, stream_model):
    before = stream_model.read_bytes()
    robot.pipeline(stream_model, classifier=PATIENT | {"history_s": 45})
    teach, start = robot.publisher(Teach, "teach"), robot.stamp_ns
    robot.move("odd", 500)
    robot.move("slow", 1500)
    span = {"start": to_time(start), "end": to_time(start + 500 * PERIOD)}
    teach.publish(Teach(label="odd", **span))
    (answer,) = wait_for(lambda: robot.lessons)
    assert (answer.status, answer.start, answer.end) == (Lesson.LEARNED, *span.values())
    assert tuple(answer.classes) == CLASSES and answer.message in robot.classifier.output
    assert robot.move("odd", 1500, seed=1).name == "odd"
    robot.move("slow", 1500)
    assert "before the oldest spikes" in robot.teach("old", **span).message
    assert robot.status("classifier: teach", "before the oldest spikes")["level"] == b"\2"
    assert "differs from the class" in robot.set("classifier", "teach_label", "SLOW").reason

    robot.move("still")
    assert robot.teach("still", last_s=3.0).success
    assert robot.call(Save, "classifier/save", name="five").success
    assert "exists" in robot.call(Save, "classifier/save", name="five").message
    assert not robot.call(Save, "classifier/save", name="../out").success
    assert robot.call(Trigger, "classifier/undo").message == "undid the lesson 'still'"
    assert robot.call(Forget, "classifier/forget", label="buzz").success
    assert not robot.call(Forget, "classifier/forget", label="buzz").success
    assert robot.call(Rename, "classifier/rename", label="odd", to="rare").success
    assert list(robot.move("slow").classes) == ["fast", "slow", "rare"]
    assert robot.call(Load, "classifier/load", name="five").success
    assert robot.move("still").name == "still"
    history = robot.call(History, "classifier/history")
    assert "the lesson 'odd'" in history.descriptions[list(history.states).index(answer.state)]
    assert robot.call(Restore, "classifier/restore", state=answer.state).success
    model = robot.status("classifier: model", "1 lesson on top")
    assert model["file"] == str(stream_model) and int(model["examples of odd"]) > 0

    robot.classifier.stop(signal.SIGKILL)
    robot.start("classifier", model=stream_model)
    comes_to_be_labelled(robot, "odd")
    assert tuple(robot.labels[-1].classes) == (*CLASSES, "odd")
    assert stream_model.read_bytes() == before


def test_a_restart_keeps_what_followed_a_save_over_the_starting_file_and_a_load(robot, yard):
    other = train([stream(CLASSES * 2)], COLD | {"seed": 5})
    save_model(other, yard.with_name("other.spike"))
    robot.pipeline(yard, classifier=PATIENT)
    robot.hold("still")
    assert robot.call(Save, "classifier/save", name="yard", overwrite=True).success
    robot.hold("odd")
    restart(robot, yard, classifier=PATIENT)
    assert robot.move("odd").name == "odd"
    assert robot.call(Load, "classifier/load", name="other").success
    assert robot.move("fast").name == "fast"
    restart(robot, yard, classifier=PATIENT)
    comes_to_be_labelled(robot, "fast")
    assert robot.status("encoder: spikes")["encoder"] == f"{other.frontend.identity:x}"
    assert robot.call(Trigger, "classifier/undo").success and robot.move("odd").name == "odd"


def test_a_held_label_ends_by_itself_and_the_parameter_then_reads_empty(robot, stream_model):
    robot.pipeline(stream_model, classifier=PATIENT)

    def jump(ticks):
        robot.stamp_ns += ticks * PERIOD
        robot.move("slow", 100)

    def new_encoder():
        robot.encoder.stop()
        robot.encoder = robot.start("encoder", model=stream_model, topics="[imu]")
        comes_to_be_labelled(robot, "slow")

    def pause_learning():
        assert all(robot.set("classifier", "learn", value).successful for value in (False, True))

    def silence():
        assert robot.set("classifier", "stale_after_s", 0.2).successful

    breaks = [lambda: jump(-150), lambda: jump(360_000), lambda: robot.move("odd", 300)]
    assert robot.set("classifier", "hold_s", 3).successful
    for count, happen in enumerate([*breaks, new_encoder, pause_learning, silence], 1):
        robot.move("odd", 100)
        assert robot.set("classifier", "teach_label", "odd").successful
        robot.move("odd", 200)
        assert held_label(robot) == "odd"
        happen()
        answer = wait_for(lambda: robot.lessons[count - 1 :])[0]  # noqa: B023
        assert answer.seconds == pytest.approx(3 if count == 3 else 2) and not held_label(robot)
        assert "it ended because" in answer.message


def test_learn_and_the_learning_rate_are_live(robot, tmp_path):
    model = train([stream(CLASSES)], {"encoder": "reservoir", "loss": "step", "epochs": 1})
    save_model(model, path := tmp_path / "m.spike")
    robot.pipeline(path, classifier=PATIENT | {"learn": False})

    def taught():
        robot.hold("fast")
        assert robot.call(Save, "classifier/save", name="m", overwrite=True).success
        saved = load_model(tmp_path / "ros/spike/m.spike")
        changed = saved.learner.network.layers.params != model.learner.network.layers.params
        return saved.lessons, changed.any()

    assert taught() == (0, False) and "learn is false" in robot.lessons[0].message
    assert robot.set("classifier", "learning_rate", 0).successful
    assert robot.set("classifier", "learn", True).successful
    assert taught() == (1, False)
    assert robot.set("classifier", "learning_rate", 0.01).successful
    assert taught() == (2, True)


def test_a_foreign_encoder_is_noticed_and_then_learned_or_replaced(robot, yard):
    robot.pipeline(encoder=COLD | {"seed": 5}, classifier=PATIENT | {"model": yard})
    label = robot.move("slow", 600)
    assert (label.name, label.status) == ("unknown", Label.FOREIGN)
    assert "`move`" in robot.set("classifier", "teach_label", "slow").reason
    assert "`move`" in robot.teach("slow", last_s=2.0).message
    assert tuple(robot.move("slow").classes) == CLASSES
    assert robot.call(Trigger, "classifier/move").success
    wait_for(lambda: len(robot.lessons) == 2)
    assert [robot.hold(name).status for name in ("slow", "fast")] == [Lesson.LEARNED] * 2
    assert [robot.move(name, seed=1).name for name in ("slow", "fast")] == ["slow", "fast"]

    assert robot.set("classifier", "teach_label", "buzz").successful
    robot.move("buzz")
    assert robot.call(Load, "classifier/load", name="yard").success  # with a lesson in flight
    label = robot.move("buzz")
    assert label.name == "buzz" and tuple(label.classes) == CLASSES and not held_label(robot)


def test_frozen_nodes_run_the_file_and_refuse_every_change(robot, yard):
    robot.pipeline(yard, classifier=PATIENT)
    robot.hold("odd")
    frozen = {"frozen": True}
    restart(robot, yard, frozen, frozen)
    assert tuple(robot.move("slow").classes) == CLASSES
    assert "frozen" in robot.call(Forget, "classifier/forget", label="slow").message
    assert "frozen" in robot.set("classifier", "teach_label", "odd").reason
    assert "frozen" in robot.set("encoder", "threshold_scale", 2.0).reason


def test_feedback_adapts_the_encoder_and_the_save_holds_it(robot, tmp_path):
    model = train(segments(3), {"encoder": "population-optimized", "epochs": 2})
    save_model(model, path := tmp_path / "m.spike")
    robot.pipeline(path, classifier=PATIENT)
    robot.hold("fast")

    def saved_is_live():
        assert robot.call(Save, "classifier/save", name="m", overwrite=True).success
        saved = load_model(tmp_path / "ros/spike/m.spike").frontend.identity
        live = robot.status("encoder: spikes")["encoder"]
        return saved != model.frontend.identity and f"{saved:x}" == live

    wait_for(saved_is_live)
    robot.move("slow")
    assert Label.FOREIGN not in {label.status for label in robot.labels}


def test_a_full_disk_is_reported_and_costs_neither_labels_nor_lessons(robot, stream_model):
    robot.pipeline(stream_model, classifier=PATIENT | {"autosave_s": 0.2})
    assert robot.hold("odd").saved
    # From here on, a write past 20 kB fails as it would on a disk with that much left.
    resource.prlimit(robot.classifier.pid, resource.RLIMIT_FSIZE, (20_000, -1))
    answer = robot.hold("still")
    assert answer.status == Lesson.LEARNED and not answer.saved
    assert robot.status("classifier: autosave", "cannot write")["level"] == b"\2"
    assert not robot.call(Save, "classifier/save", name="m").success
    assert robot.move("still").name == "still"
    resource.prlimit(robot.classifier.pid, resource.RLIMIT_FSIZE, (-1, -1))
    robot.status("classifier: autosave", "saved")
    (path,) = robot.folder.glob(f"ros/spike/autosave/*/*/{answer.state}.spike")
    assert load_model(path).classes == (*CLASSES, "odd", "still")
    assert not list(robot.folder.glob("ros/spike/**/.*.partial"))


def test_labels_flow_while_the_disk_is_stuck(robot, yard):
    os.mkfifo(slow := yard.with_name("slow.spike"))  # reading it blocks, like a dying disk
    robot.pipeline(yard)
    reply = robot.client(Load, "classifier/load").call_async(Load.Request(name="slow"))
    wait_for(lambda: robot.status("classifier: learning")["queued"] != "0")
    assert robot.move("fast").name == "fast" and not reply.done()
    slow.write_bytes(b"")
    assert wait_for(reply.done) and not reply.result().success


@pytest.mark.one_executor
def test_a_second_copy_of_the_classifier_is_refused(robot, stream_model):
    robot.pipeline(stream_model)
    second = robot.start("classifier", model=stream_model)
    assert second.wait(60) == 1 and "another classifier is using" in second.output


@pytest.mark.one_executor
def test_a_flood_of_lessons_is_answered_and_survives_a_kill(robot, stream_model):
    robot.pipeline(stream_model, classifier=PATIENT)
    teach = robot.publisher(Teach, "teach")
    robot.move("odd")
    for _ in range(540):
        teach.publish(Teach(label="odd", last_s=0.05))
    wait_for(lambda: len(robot.lessons) == 540, 100)
    robot.classifier.stop(signal.SIGKILL)
    assert all(lesson.saved for lesson in robot.lessons)
    restarted = robot.start("classifier", model=stream_model)
    wait_for(lambda: "with 540 lessons on top" in restarted.output, 60)
