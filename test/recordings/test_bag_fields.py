"""Types that a bag does not define, and choosing channels: from a bag and live alike."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg

from bagging import JOINTS, MS, START, STORE, joints, live, pack, rows, stamped, vector, write
from spike_core import Reading, SpikeError, load_data
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.fields import IMU
from spike_core.recordings.selectors import parse_selectors
from spike_core.sampling.grid import lay_on_grid

STATE, MOTOR = "dog_msgs/msg/State", "dog_msgs/msg/Motor"
DEFINITIONS = {
    MOTOR: "uint8 mode\nfloat32 q # rad\nfloat32 dq\nfloat32[2] heat\n",
    STATE: "uint32 tick\nMotor[3] motors\ngeometry_msgs/Vector3 gyro\n",
}
for name, definition in DEFINITIONS.items():
    STORE.register(get_types_from_msg(definition, name))
TIMES = [START + n * 20 * MS for n in range(80)]


def state(n):
    motors = [STORE.types[MOTOR](1, n + m, -n, np.float32([m, 7])) for m in range(3)]
    return pack(STATE, n, motors, vector(n))


DOG = [("/dog", STATE, t, state(n)) for n, t in enumerate(TIMES)]
LEGS = [
    (topic, JOINTS, t, joints(t, **{"l_hip": n, "l_knee": 1, "r_knee": 2, "tail[0]": 3}))
    for n, t in enumerate(TIMES)
    for topic in ("/front/joints", "/rear/joints")
]


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return write(tmp_path_factory.mktemp("fields") / "bag", DOG + LEGS)


def each_motor(*fields):
    return [f"/dog:motors.{m}.{field}" for m in range(3) for field in fields]


GYRO = ["/dog:gyro.x", "/dog:gyro.y", "/dog:gyro.z"]


@pytest.mark.parametrize(
    ("selector", "channels"),
    [
        ("/dog:motors.q", each_motor("q")),
        ("/dog:motors[*].q", each_motor("q")),
        ("/dog:motors[].heat[1]", each_motor("heat.1")),
        ("/dog:motors.heat", each_motor("heat.0", "heat.1")),
        ("/dog:*q", each_motor("q", "dq")),
        ("/dog:gyro.?", GYRO),
        ("/dog", each_motor("q", "dq", "heat.0", "heat.1") + GYRO),
        ("/front/joints:*_knee", [f"/front/joints:position.{side}_knee" for side in "lr"]),
        ("/rear/joints:position.l_h*", ["/rear/joints:position.l_hip"]),
        ("/*/joints:tail[0]", [f"/{end}/joints:position.tail[0]" for end in ("front", "rear")]),
    ],
)
def test_arrays_and_wildcards_choose_alike_from_a_bag_and_live(bag, selector, channels):
    (recording,) = load_data(bag, reading=Reading([selector]))
    heard = [m for m in DOG + LEGS if any(c.startswith(f"{m[0]}:") for c in channels)]
    intake, ticks = live(sorted(heard, key=lambda m: m[2]), parse_selectors([selector]))
    assert list(recording.channels) == list(intake.channels) == channels
    assert rows(ticks) == rows(lay_on_grid(recording, channels, 50))
    # As `spike inspect` prints them, and as a model names them.
    for reading in (Reading([", ".join(channels)]), Reading(channels), Reading(channels=channels)):
        assert list(load_data(bag, reading=reading)[0].channels) == channels


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        ("/dog:motors.tau", r"no numeric field motors\.tau, only tick, motors\.\*\.mode"),
        ("/dog:motors[3].q", "no numeric field"),
        ("/cat*", r"no topic /cat\*"),
    ],
)
def test_a_selector_that_takes_nothing_is_refused(bag, selector, cause):
    with pytest.raises(SpikeError, match=cause):
        load_data(bag, reading=Reading([selector]))


@pytest.fixture
def humble(tmp_path):
    """A bag with no definitions, beside a workspace that has them."""
    bag = write(tmp_path / "bag", DOG)
    with closing(sqlite3.connect(bag / "bag.db3")) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version=3")
    (folder := tmp_path / "install/share/dog_msgs/msg").mkdir(parents=True)
    for kind, text in DEFINITIONS.items():
        (folder / f"{kind.rpartition('/')[2]}.msg").write_text(text)
    return bag, folder


def first_motor(bag, *msg):
    (recording,) = load_data(bag, reading=Reading(["/dog:motors[0].q"], msg=msg))
    return recording.series[0].samples[:, 0].tolist(), recording.remarks


def test_definitions_come_from_the_sourced_workspace(humble, monkeypatch):
    bag, folder = humble
    with pytest.raises(SpikeError, match=r"has dog_msgs, or give --msg State\.msg"):
        first_motor(bag)
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"/nowhere:{folder.parents[2]}")
    values, remarks = first_motor(bag)
    assert values == list(range(80)) and f"{STATE} is defined by {folder}/State.msg" in remarks


def test_definitions_come_from_files_and_folders_that_the_user_names(humble, tmp_path):
    bag, folder = humble
    assert first_motor(bag, tmp_path / "install")[0] == list(range(80))
    loose = folder.rename(tmp_path / "downloads")
    assert first_motor(bag, str(loose / "State.msg"))[0] == list(range(80))
    with pytest.raises(SpikeError, match=r"no such \.msg file"):
        first_motor(bag, folder)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "float32 q\n",
            r"cannot be decoded as dog_msgs/msg/State by .* the version that was recorded",
        ),
        (DEFINITIONS[MOTOR] + "float64 more\n", "cannot be decoded"),
        ("<html>", r"Motor\.msg: it is no message definition"),
    ],
)
def test_a_definition_that_does_not_fit_is_refused(humble, text, cause):
    bag, folder = humble
    (folder / "Motor.msg").write_text(text)
    with pytest.raises(SpikeError, match=cause):
        first_motor(bag, folder)


def imu(topic, time_ns, acceleration=0.0, turning=0.0):
    level, nine = STORE.types["geometry_msgs/msg/Quaternion"](0.0, 0.0, 0.0, 1.0), np.zeros(9)
    body = level, nine, vector(turning), nine, vector(acceleration), nine
    return topic, IMU, time_ns, stamped(IMU, time_ns, *body)


def test_an_imu_on_two_topics_is_one_imu(tmp_path):
    sent = [m for t in TIMES for m in (imu("/accel", t, 9.8), imu("/gyro", t, turning=0.5))]
    bag = write(tmp_path / "bag", sent)
    halves = tuple(f"{'/accel' if 'accel' in name else '/gyro'}:{name}" for name in IMU_FIELDS)
    assert load_data(bag)[0].channels == live(sent)[0].channels == halves
    (recording,) = load_data(bag, reading=Reading(channels=IMU_FIELDS))
    offline = rows(lay_on_grid(recording, IMU_FIELDS, 50))
    assert offline == rows(live(sent, {}, IMU_FIELDS, 50)[1])
    assert offline[-1][2:] == (9.8, 0, 0, 0.5, 0, 0)
    twelve = tuple(f"{topic}:{name}" for topic in ("/accel", "/gyro") for name in IMU_FIELDS)
    assert load_data(bag, reading=Reading(channels=twelve))[0].channels == twelve


def test_an_imu_at_rest_keeps_its_gyroscope(tmp_path):
    sent = [imu(topic, t, 9.8) for t in TIMES for topic in ("/a", "/b")]
    assert len(load_data(write(tmp_path / "bag", sent))[0].channels) == 12


@pytest.mark.parametrize("sensors", [[], ["imu", "wheels"]], ids=["one table", "a file per sensor"])
def test_what_inspect_prints_chooses_the_columns_of_tables_too(tmp_path, sensors):
    headers = {"imu": "time,ax,ay,az", "wheels": "time,left,right,slip"}
    body = "".join(f"{n / 10},{np.sin(n)},{np.cos(n)},{np.tan(n)}\n" for n in range(30))
    for sensor in sensors or ["imu"]:
        (tmp_path / f"{sensor}_1.csv").write_text(f"{headers[sensor]}\n{body}")

    def chosen(*selectors):
        return load_data(tmp_path, reading=Reading(selectors))[0].channels

    every = chosen(*sensors)
    assert len(every) == 3 * max(len(sensors), 1)
    assert chosen(every[-1]) == every[-1:]
    assert chosen(", ".join(every[1:])) == every[1:]
    assert chosen(every[0].replace("acceleration.x", "*")) == every[:3]
