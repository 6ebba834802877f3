"""What the replay node plays of a bag that holds everything."""

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import serialize_message
from rosbags import rosbag2
from sensor_msgs.msg import Imu
from std_msgs.msg import String

from benchmarks.harness import wait_for
from spike_msgs.msg import EncoderState, Label, Sample, Segment, Spikes, Teach

NOTES = {"teach": Teach, "segment": Segment}
SPIKES = {"spikes": Spikes, "encoder_state": EncoderState}
OUTPUTS = {
    "model_encoder": EncoderState,
    "label": Label,
    "label_name": String,
    "diagnostics": DiagnosticArray,
}


def bag_of(path, topics):
    with rosbag2.Writer(path, version=9) as writer:
        for n, (topic, kind) in enumerate(topics.items()):
            name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
            connection = writer.add_connection(f"/{topic}", name, msgdef=" ", rihs01="RIHS01_0")
            writer.write(connection, 10**9 + n, serialize_message(kind()))
    return path


@pytest.mark.one_executor
@pytest.mark.parametrize("played", [{"imu": Imu}, SPIKES], ids=["sensor", "spikes alone"])
def test_the_replay_plays_the_inputs_and_not_the_outputs(robot, played):
    topics = NOTES | SPIKES | OUTPUTS | played
    heard = {topic: robot.listen(kind, topic) for topic, kind in topics.items()}
    # The launch file always names the encoder, which recorded spikes must not wait for.
    awaited = ["probe", "encoder"] if played is SPIKES else ["probe"]
    replay = robot.start("replay", dataset=bag_of(robot.folder / "bag", topics), wait_for=awaited)
    assert replay.wait(60) == 0 and "playing anyway" not in replay.output
    wait_for(lambda: all(heard[topic] for topic in NOTES | played))
    assert {topic for topic, messages in heard.items() if messages} == {*NOTES, *played}


@pytest.mark.one_executor
def test_the_replay_reads_a_table_as_its_parameters_say(robot):
    (table := robot.folder / "run.csv").write_text("k,a,b\n0,1,7\n20,2,7\n40,3,7\n")
    heard = robot.listen(Sample, "samples")
    options = {"time_column": "k", "time_unit": "ms", "drop_columns": ["b"]}
    assert robot.start("replay", dataset=table, wait_for=["probe"], **options).wait(60) == 0
    wait_for(lambda: len(heard) == 3)
    assert [list(message.data) for message in heard] == [[1], [2], [3]]
