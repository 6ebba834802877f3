"""The tables of ROS's tools and of common loggers give the channels that the topic has."""

import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg

from bagging import pack, write, write_imu_bag
from spike_core import Reading, SpikeError, evaluate, load_data, train
from spike_core.recordings.bag_types import standard_types
from spike_core.recordings.channels import IMU_FIELDS, match_channels
from spike_core.recordings.recording import SECOND
from support import CLASSES, PERIOD, motion, table_text

ROWS, START = 200, 1_700_000_000 * SECOND
STAMPS = START + np.arange(ROWS) * PERIOD
ZERO, FRAME = [0.0] * ROWS, ["imu_link"] * ROWS


def vector(pattern, samples, axes="xyz"):
    return {pattern.format(axis): values for axis, values in zip(axes, samples.T, strict=True)}


def imu_body(samples, index):
    def covariance(name):
        return {f"{name}_covariance{index.format(n)}": ZERO for n in range(9)}

    body = {f"orientation.{axis}": samples[:, 0] for axis in "xyzw"} | covariance("orientation")
    body |= vector("angular_velocity.{}", samples[:, 3:]) | covariance("angular_velocity")
    return (
        body | vector("linear_acceleration.{}", samples[:, :3]) | covariance("linear_acceleration")
    )


def echo(body):
    header = {"sec": STAMPS // SECOND, "nanosec": STAMPS % SECOND, "frame": FRAME}
    return table_text(header | body).partition("\n")[2]


def rostopic(body):
    """Played at half speed, and in a simulation's time."""
    header = {"header.seq": range(ROWS), "header.stamp": STAMPS - START + 35 * SECOND}
    fields = header | {"header.frame_id": FRAME} | body
    return table_text({"%time": 2 * STAMPS - START} | {f"field.{k}": v for k, v in fields.items()})


def bagpy(body):
    stamp = {"header.stamp.secs": STAMPS // SECOND, "header.stamp.nsecs": STAMPS % SECOND}
    return table_text({"Time": STAMPS / SECOND + 0.003, "header.seq": range(ROWS)} | stamp | body)


def plotjuggler(body, topic="/imu/data"):
    """A command comes between each two samples."""
    stamp = {"header.stamp.nanosec": STAMPS % SECOND, "header.stamp.sec": STAMPS // SECOND}
    table = {"__time": START / SECOND + np.arange(2 * ROWS) / 200}
    for name, values in (stamp | body).items():
        table[f"{topic}/{name.replace('.', '/')}"] = [x for value in values for x in (value, "")]
    return table_text(table | {"/cmd_vel/linear/x": ["", 0.5] * ROWS})


def euroc(samples):
    gyro = vector("w_RS_S_{} [rad s^-1]", samples[:, 3:])
    acc = vector("a_RS_S_{} [m s^-2]", samples[:, :3])
    return table_text({"#timestamp [ns]": STAMPS} | gyro | acc)


def px4(samples):
    table = {"timestamp": (STAMPS - START) // 1000 + 31_000_000}
    table |= vector("gyro_rad[{}]", samples[:, 3:], "012") | {"gyro_integral_dt": [9999] * ROWS}
    table |= vector("accelerometer_m_s2[{}]", samples[:, :3], "012")
    return table_text(table | {"accelerometer_clipping": [0] * ROWS})


def edge_impulse(samples):
    axes = vector("acc{}", samples[:, :3], "XYZ") | vector("gyr{}", samples[:, 3:], "XYZ")
    return table_text({"timestamp": np.arange(ROWS) * 10} | axes)


def phone(samples):
    times = {"time": STAMPS, "seconds_elapsed": np.arange(ROWS) / 100}
    return table_text(times | vector("{}", samples[:, ::-1], "zyx"))


# Each gives the files of one run of a class.
WRITERS = {
    "ros2 topic echo": lambda k, x: {f"{k}/a.csv": echo(imu_body(x, "{}"))},
    "rostopic": lambda k, x: {f"{k}/a.csv": rostopic(imu_body(x, "{}"))},
    "bagpy": lambda k, x: {
        f"{k}/run1/imu-data.csv": bagpy(imu_body(x, "_{}")),
        f"{k}/run1/battery.csv": "Time,data\n1700000000.5,12.1\n",
    },
    "PlotJuggler": lambda k, x: {f"{k}/a.csv": plotjuggler(imu_body(x, "[{}]"))},
    "EuRoC": lambda k, x: {
        f"{k}/mav0/imu0/data.csv": euroc(x),
        f"{k}/mav0/cam0/data.csv": f"#timestamp [ns],filename\n{START},{START}.png\n",
    },
    "PX4": lambda k, x: {
        f"{k}/log_{k}_sensor_combined_0.csv": px4(x),
        f"{k}/log_{k}_vehicle_local_position_0.csv": "timestamp,ax,ay,az,vx,vy,vz,eph\n1"
        + ",0" * 7,
    },
    "Edge Impulse": lambda k, x: {f"{k}.01a7.csv": edge_impulse(x)},
    "Sensor Logger": lambda k, x: {
        f"{k}/2024-03-05_10-00-00/Accelerometer.csv": phone(x[:, :3]),
        f"{k}/2024-03-05_10-00-00/Gyroscope.csv": phone(x[:, 3:]),
        f"{k}/2024-03-05_10-00-00/Gravity.csv": phone(x[:, :3] * 0),
        f"{k}/2024-03-05_10-00-00/Annotation.csv": "",
    },
}


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bags")
    for label in CLASSES:
        write_imu_bag(folder / label / "run", motion(label, ROWS), START, PERIOD)
    return folder


@pytest.fixture(scope="module")
def bag_model(bags):
    return train(load_data(bags), {"window_s": 0.3})


def score(model, data):
    recordings = load_data(data, reading=Reading(channels=model.frontend.channels))
    return evaluate(model, recordings).accuracy


@pytest.mark.parametrize("tool", WRITERS)
def test_a_model_from_an_export_runs_on_the_bag_and_the_reverse(tmp_path, bags, bag_model, tool):
    for label in CLASSES:
        save(tmp_path, WRITERS[tool](label, motion(label, ROWS)))
    recordings = load_data(tmp_path)
    assert [recording.intervals[0].label for recording in recordings] == list(CLASSES)
    samples = np.hstack([series.samples for series in recordings[0].series])
    assert samples.shape == (ROWS, 6)
    order = match_channels(IMU_FIELDS, recordings[0].channels)
    np.testing.assert_allclose(samples[:, order], motion(CLASSES[0], ROWS))
    assert set(np.diff(recordings[0].series[0].stamps_ns)) == {PERIOD}
    assert score(bag_model, tmp_path) == score(bag_model, bags) > 0.9
    assert score(train(recordings, {"window_s": 0.3}), bags) > 0.9


def test_px4s_table_and_its_own_topic_meet(tmp_path):
    kind, topic, store = "px4_msgs/msg/SensorCombined", "/fmu/out/sensor_combined", standard_types()
    definition = "uint64 timestamp\nfloat64[3] gyro_rad\nfloat64[3] accelerometer_m_s2"
    store.register(get_types_from_msg(definition, kind))
    for label in CLASSES:
        samples = motion(label, ROWS)
        save(tmp_path / "tables", WRITERS["PX4"](label, samples))
        messages = [
            (topic, kind, at, pack(kind, at // 1000, row[3:], row[:3], store=store))
            for at, row in zip(STAMPS.tolist(), samples, strict=True)
        ]
        (tmp_path / "bags" / label).mkdir(parents=True)
        write(tmp_path / "bags" / label / "run", messages, store=store)
    model = train(load_data(tmp_path / "tables"), {"window_s": 0.3})
    reading = Reading([topic], channels=model.frontend.channels)
    recordings = load_data(tmp_path / "bags", reading=reading)
    assert evaluate(model, recordings).accuracy > 0.9
    assert score(train(recordings, {"window_s": 0.3}), tmp_path / "tables") > 0.9


X = motion("slow", ROWS).round(4)
NAMES = {"name0": ["hip"] * ROWS, "name1": ["left_wheel"] * ROWS}
JOINTS = ("position.hip", "velocity.hip", "velocity.left_wheel")
TWIST = vector("twist.twist.linear.{}", X[:, :3]) | vector("twist.twist.angular.{}", X[:, 3:])
POSE = {"child_frame_id": FRAME} | vector("pose.pose.position.{}", X[:, :3])
POSE |= {f"pose.covariance{n}": ZERO for n in range(40)}
RANGE = {"radiation_type": [1] * ROWS, "field_of_view": ZERO, "min_range": ZERO, "max_range": ZERO}


def joints(pattern):
    pairs = [(quantity, n) for quantity in ("position", "velocity") for n in range(2)]
    names = (pattern.format(q=q, n=n, joint=("hip", "left_wheel")[n]) for q, n in pairs)
    return dict(zip(names, X.T[[0, 5, 1, 2]], strict=True))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (rostopic(NAMES | joints("{q}{n}")), JOINTS),
        (echo(NAMES | joints("{q}{n}") | {"effort": [""] * ROWS}), JOINTS),
        (bagpy({"name": ["\"['hip', 'left_wheel']\""] * ROWS} | joints("{q}_{n}")), JOINTS),
        (plotjuggler(joints("{joint}.{q}"), "/joints"), [f"/joints:{j}" for j in JOINTS]),
        (rostopic(POSE | TWIST), TWIST),
        (echo(POSE | TWIST | dict.fromkeys(range(36), ZERO)), TWIST),
        (echo(RANGE | {"range": X[:, 0], "variance": ZERO}), ["range"]),
        (echo(TWIST), [f"data.{n}" for n in range(6)]),
        (rostopic(vector("currents{}", X[:, :2], "01")), ["currents.0", "currents.1"]),
    ],
    ids=range(9),
)
def test_other_messages_have_the_channels_of_their_topic(tmp_path, text, fields):
    (recording,) = load_data(save(tmp_path, {"a.csv": text}) / "a.csv")
    assert recording.channels == tuple(fields) and not recording.intervals
    assert recording.series[0].samples.tolist() == X[:, : len(fields)].tolist()


def test_what_an_export_leaves_out_can_be_named(tmp_path):
    path = save(tmp_path, {"a.csv": plotjuggler(imu_body(X, "[{}]"))}) / "a.csv"
    assert "/cmd_vel/linear/x" in "\n".join(load_data(path)[0].remarks)
    (recording,) = load_data(path, reading=Reading(["/imu/data:orientation", "/cmd_vel"]))
    assert recording.channels[3:] == ("/imu/data:orientation.w", "/cmd_vel:linear.x")


def test_a_model_that_spells_the_channels_as_the_header_does_finds_them(tmp_path):
    path = save(tmp_path, {"a.csv": rostopic(imu_body(X, "{}"))}) / "a.csv"
    wanted = ["field.orientation_covariance0", "field.angular_velocity.y"]
    (recording,) = load_data(path, reading=Reading(channels=wanted))
    places = match_channels(wanted, recording.channels)
    assert recording.series[0].samples[:, places].T.tolist() == [ZERO, X[:, 4].tolist()]
    assert match_channels(["w_RS_S_y [rad s^-1]", "gyro_rad.2"], IMU_FIELDS) == [4, 5]


def test_sensor_files_are_chosen_by_name_and_the_rest_are_reported(tmp_path):
    save(tmp_path, WRITERS["Sensor Logger"]("walk", X))
    (recording,) = load_data(tmp_path, reading=Reading(["Gyroscope"]))
    assert recording.channels == tuple(f"Gyroscope:{field}" for field in IMU_FIELDS[3:])
    assert "Accelerometer, Annotation, Gravity" in "\n".join(recording.remarks)
    with pytest.raises(SpikeError, match=r"Annotation\.csv: it holds no rows"):
        load_data(tmp_path, reading=Reading(["Annotation"]))


def test_files_with_much_the_same_columns_are_not_one_run(tmp_path):
    files = {
        "walk.csv": "time,a,b\n0,1,2\n0.5,3,1\n",
        "run.csv": "time,a,b,c\n0,1,2,3\n0.5,3,1,2\n",
    }
    recordings = load_data(save(tmp_path, files))
    assert len(recordings) == 2 and "only some recordings have c" in recordings[0].remarks[-1]


def test_a_stray_table_does_not_make_one_run_of_the_recordings_beside_it(tmp_path):
    files = {"walk1.csv": euroc(X), "walk2.csv": euroc(X), "people.csv": "age,height\n30,1.8\n"}
    with pytest.raises(SpikeError, match=r"walk1, walk2 may be sensors of one run.*--topic"):
        load_data(save(tmp_path, files))


def test_an_option_may_name_a_column_that_only_one_file_of_a_run_has(tmp_path):
    wheel = {"t": STAMPS, "speed": X[:, 0], "seq": range(ROWS), "mode": ["mud"] * ROWS}
    save(tmp_path, {"imu_1.csv": euroc(X), "wheel_1.csv": table_text(wheel)})
    options = {"keep": ["seq"], "drop": ["w_*", "speed"], "label_column": "mode"}
    (recording,) = load_data(tmp_path, reading=Reading(["imu", "wheel"], **options))
    assert recording.channels == (*(f"imu:{field}" for field in IMU_FIELDS[:3]), "wheel:seq")
    assert recording.intervals[0].label == "mud"
    with pytest.raises(SpikeError, match="no column sped"):
        load_data(tmp_path, reading=Reading(["imu", "wheel"], drop=["sped"]))
