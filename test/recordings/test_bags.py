import tracemalloc

import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from bagging import STORE, write
from spike_core import Reading, SpikeError, load_data
from spike_core.recordings.bag_types import LESSON, SEGMENT, TEACH
from spike_core.recordings.bag_writer import write_bag
from spike_core.recordings.fields import IMU, SAMPLE
from spike_core.recordings.playback import Playback
from spike_core.recordings.recording import SECOND
from support import PERIOD, ROOT, segments, stream

STORE.register(get_types_from_msg("float32[] gains\nbool on\nstring note", "my_msgs/msg/Motor"))
TYPES, START = STORE.types, 1000 * SECOND
RECORDING = stream(["slow"], 50)
IMUS = [
    ("/imu", IMU, e.time_ns, e.data)
    for e in Playback([RECORDING]).events(START)
    if e.topic != "teach"
]


def message(topic, kind, time_ns, *fields):
    return topic, kind, time_ns, STORE.serialize_cdr(TYPES[kind](*fields), kind)


def header(time_ns):
    return TYPES["std_msgs/msg/Header"](
        TYPES["builtin_interfaces/msg/Time"](*divmod(time_ns, SECOND)), ""
    )


def assert_is_the_recording(path):
    (recording,) = load_data(path)
    assert (recording.series[0].samples == RECORDING.series[0].samples).all()
    assert (recording.series[0].stamps_ns == START + np.arange(50) * PERIOD).all()


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("SQLITE3", None),
        ("SQLITE3", "FILE"),
        ("SQLITE3", "MESSAGE"),
        ("MCAP", None),
        ("MCAP", "STORAGE"),
    ],
)
def test_every_storage_reads_alike_as_a_folder_or_a_bare_file(tmp_path, storage, compression):
    assert_is_the_recording(bag := write(tmp_path / "bag", IMUS, storage, compression))
    if compression in (None, "STORAGE"):
        assert_is_the_recording(next(bag.glob("bag.*")))


def test_a_split_bag(tmp_path):
    bag, rest = write(tmp_path / "a", IMUS[:20]), write(tmp_path / "b", IMUS[20:])
    (rest / "b.db3").rename(bag / "b.db3")
    text = (bag / "metadata.yaml").read_text()
    assert "  - a.db3\n" in text
    (bag / "metadata.yaml").write_text(text.replace("  - a.db3\n", "  - a.db3\n  - b.db3\n"))
    assert_is_the_recording(bag)


def test_a_ros_1_bag(tmp_path):
    old = get_typestore(Stores.ROS1_NOETIC)
    with rosbag1.Writer(tmp_path / "old.bag") as writer:
        connection = writer.add_connection("/imu", IMU, typestore=old)
        for _, _, time_ns, data in IMUS:
            writer.write(connection, time_ns, STORE.cdr_to_ros1(data, IMU))
    assert_is_the_recording(tmp_path / "old.bag")


@pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
def test_images_cost_no_memory(tmp_path, storage):
    picture = message(
        "/camera", "sensor_msgs/msg/CompressedImage", 0, header(0), "", np.zeros(2**20, np.uint8)
    )
    bag = write(tmp_path / "bag", IMUS + [(*picture[:2], m[2], picture[3]) for m in IMUS], storage)
    tracemalloc.start()
    assert_is_the_recording(bag)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * 2**20


def test_joints_are_found_by_name_across_partial_messages(tmp_path):
    def joints(n, names, positions):
        fields = names, np.array(positions, float), np.zeros(0), np.full(len(names), np.nan)
        return message(
            "/joints", "sensor_msgs/msg/JointState", START + n, header(START + n), *fields
        )

    bag = write(
        tmp_path / "bag",
        [joints(0, ["b", "a"], [2, 1]), joints(1, ["grip"], [9]), joints(2, ["a", "b"], [3, 4])],
    )
    (series,) = load_data(bag)[0].series
    assert series.channels == ("/joints:position.a", "/joints:position.b", "/joints:position.grip")
    np.testing.assert_equal(series.samples, [[1, 2, np.nan], [np.nan, np.nan, 9], [3, 4, np.nan]])
    assert load_data(bag, reading=Reading(["joints:position.b"]))[0].channels == (
        "/joints:position.b",
    )


def test_a_field_path_selects_from_a_custom_message(tmp_path):
    motor = [
        message("/motor", "my_msgs/msg/Motor", START + n, np.array([n, 2 * n], "f4"), True, "")
        for n in (1, 2)
    ]
    bag = write(tmp_path / "bag", motor)
    (series,) = load_data(bag, reading=Reading(["/motor:gains[1]", "/motor:on"]))[0].series
    assert series.samples.tolist() == [[2, 1], [4, 1]]
    for topics, cause in [
        ([], "known sensor"),
        (["/motr"], "did you mean /motor"),
        (["/motor:gain"], r"only gains\.\*, on"),
    ]:
        with pytest.raises(SpikeError, match=cause):
            load_data(bag, reading=Reading(topics))


def test_labels_from_a_string_topic_land_on_the_sensors_clock(tmp_path):
    late = [(topic, kind, time_ns + 7 * SECOND, data) for topic, kind, time_ns, data in IMUS]
    notes = [
        message("/ground", "std_msgs/msg/String", late[n][2], text)
        for n, text in [(5, "mud"), (20, ""), (30, "ice")]
    ]
    (recording,) = load_data(
        write(tmp_path / "bag", late + notes), reading=Reading(labels="/ground")
    )
    assert [
        ((a - START) // PERIOD, (b - START) // PERIOD, name) for a, b, name in recording.intervals
    ] == [(5, 20, "mud"), (30, 50, "ice")]


def test_a_converted_dataset_keeps_its_segments_and_labels(tmp_path):
    recordings = segments(2)
    write_bag(recordings, tmp_path / "bag")
    (bag,) = load_data(tmp_path / "bag")
    found = [((end - start) // PERIOD, label) for start, end, label in bag.labelled_segments()]
    assert found == [(len(r.series[0].samples), r.intervals[0].label) for r in recordings]
    with pytest.raises(SpikeError, match="exists"):
        write_bag(recordings, tmp_path / "bag")


@pytest.mark.parametrize("kind", [LESSON, SAMPLE, SEGMENT, TEACH])
def test_the_cores_message_definitions_are_those_of_spike_msgs(kind):
    assert (
        get_types_from_msg((ROOT / "src" / f"{kind}.msg").read_text(), kind)[kind]
        == STORE.fielddefs[kind]
    )


def test_a_recorded_teaching_session_gives_what_was_learned_and_not_undone(tmp_path):
    def answer(order, status, label, first, stop, topic="/lesson"):
        span = (header(START + tick * PERIOD).stamp for tick in (first, stop))
        nothing = np.zeros(0, np.float32)
        fields = status, label, *span, "", 0.0, 0, True, [], nothing, nothing
        return message(topic, LESSON, START + 60 * PERIOD + order, *fields)

    answers = [
        (0, "before the recording", -90, -10),
        (0, "gravel", 0, 20),
        (0, "mistake", 20, 40),
        (2, "mistake", 20, 40),
        (1, "refused", 40, 45),
        (0, "grass", 30, 50),
        (0, "bump", 5, 9, "/bumps/lesson"),
    ]
    zero = header(0).stamp
    asked = message("/teach", TEACH, START + 45 * PERIOD, "refused", zero, zero, 0.05)
    bag = write(tmp_path / "bag", [*IMUS, asked, *(answer(n, *a) for n, a in enumerate(answers))])
    taught = [(a - START, b - START, name) for a, b, name in load_data(bag)[0].intervals]
    assert taught == [(0, 20 * PERIOD, "gravel"), (30 * PERIOD, 50 * PERIOD, "grass")]
    (bump,) = load_data(bag, reading=Reading(labels="/bumps/lesson"))[0].intervals
    assert bump.label == "bump"
