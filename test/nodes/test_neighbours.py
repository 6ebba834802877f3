"""Others on the same topics: a played bag, a recorder, a second classifier."""

from benchmarks.harness import node_command, wait_for
from spike_core import load_model, save_model, train
from spike_core.recordings.bag_writer import write_bag
from spike_core.session.handshake import Description
from spike_msgs.msg import EncoderState, Label, Lesson, Spikes
from spike_msgs.srv import Load
from spike_node_base import conversions
from spike_node_base.node import LATCHED
from support import CLASSES, motion, stream


def test_recorded_spikes_and_encoders_beside_the_live_ones_change_nothing(robot, stream_model):
    spikes, robot.frame_id = robot.listen(Spikes, "spikes"), "imu_link"
    robot.pipeline(stream_model)
    robot.status("classifier: encoder", "following the live encoder")
    robot.send(motion("buzz", 200), 0.001)
    robot.move("buzz", 1)
    recorded, other = list(spikes), train([stream(CLASSES)], {"seed": 5}).frontend
    robot.publisher(EncoderState, "encoder_state", LATCHED).publish(conversions.to_state(other))
    second = robot.publisher(Spikes, "spikes", listeners=2)
    robot.move("slow")
    before = len(robot.labels)
    for number, message in enumerate(recorded):
        second.publish(message)
        robot.send(motion("slow", 200)[number : number + 1])
    robot.move("slow", 1)
    labels = [label for label in robot.labels[before:] if label.best]
    assert len(labels) == len(recorded) + 1 and {label.best for label in labels} == {"slow"}
    assert {label.header.frame_id for label in robot.labels} == {"imu_link"}
    assert robot.status("classifier: encoder", f"{robot.namespace}/probe")["level"] == b"\1"
    assert robot.status("classifier: labels")["lost messages"] == "0"
    assert robot.classifier.stop() == 0 and not list(robot.folder.glob("ros/spike/**/*.spike"))


def test_a_played_bag_teaches_only_when_asked(robot, stream_model, tmp_path):
    write_bag([stream(["odd"], 300)], bag := tmp_path / "bag")
    robot.start("encoder", model=stream_model, wait_for=["classifier"])
    classifier = robot.start("classifier", model=stream_model, wait_for=["probe"])
    robot.joined()
    for count, status in enumerate((Lesson.REFUSED, Lesson.LEARNED)):
        assert not list(robot.folder.glob("ros/spike/**/*.spike"))
        assert robot.set("classifier", "learn_from_bags", bool(count)).successful
        robot.start("replay", dataset=bag, rate=10, wait_for=["encoder", "classifier"]).wait(60)
        assert wait_for(lambda: robot.lessons[count:])[0].status == status  # noqa: B023
    assert classifier.output.count(f"{robot.namespace}/replay is playing lessons") == 1


def test_two_classifiers_share_an_encoder_and_neither_disturbs_the_other(robot, stream_model):
    (folder := robot.folder / "ros/spike").mkdir(parents=True)
    encoder = load_model(stream_model).frontend
    save_model(train([stream(["odd", "slow"])], {}, encoder=encoder), folder / "bumps.spike")
    save_model(train([stream(CLASSES)], {"seed": 5}), folder / "other.spike")
    bumps = robot.listen(Label, "bumps/label")
    parameters = {"model": folder / "bumps.spike", "executor": robot.executor}
    command = node_command("classifier", f"{robot.namespace}/bumps", parameters)
    robot.run([*command, "-r", f"spikes:={robot.namespace}/spikes"])
    robot.pipeline(stream_model, {"wait_for": ["classifier", "bumps/classifier"]})
    for name in ("classifier", "bumps/classifier"):
        robot.status(f"{name}: encoder", "following the live encoder")
    assert robot.move("fast").name == "fast"
    robot.move("odd")
    wait_for(lambda: "odd" in [label.name for label in bumps])

    reply = robot.call(Load, "bumps/classifier/load", name="other")
    assert not reply.success and f"in use by {robot.namespace}/classifier" in reply.message
    assert robot.move("slow").name == "slow"


def test_the_encoder_is_sent_back_only_if_it_differs_from_the_offered_one(stream_model):
    own = load_model(stream_model).frontend
    for offered, small in ((own, True), (own.tuned(own.hardware, 50), False), (None, False)):
        response = conversions.to_description(Description(1, 2, own), offered)
        told = conversions.from_description(response, offered).encoder
        assert (told.identity, told.tick_rate, not response.encoder) == (own.identity, 100, small)
