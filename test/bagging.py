"""Messages and bags for the tests, and a live intake to hear the same messages."""

from functools import partial

import numpy as np
from rosbags import rosbag2

from spike_core import SpikeError
from spike_core.base.node_settings import InputSettings
from spike_core.recordings.bag_types import standard_types
from spike_core.recordings.channels import IMU_FIELDS
from spike_core.recordings.fields import IMU
from spike_core.recordings.playback import Playback
from spike_core.recordings.recording import SECOND, Recording, Series
from spike_core.sampling.intake import Intake

STORE = standard_types()
FIELD, JOINTS = "sensor_msgs/msg/MagneticField", "sensor_msgs/msg/JointState"
START, MS = 1_700_000_000 * SECOND, SECOND // 1000


def time_of(time_ns):
    return STORE.types["builtin_interfaces/msg/Time"](*divmod(time_ns, SECOND))


def vector(x=0.0, y=0.0, z=0.0):
    return STORE.types["geometry_msgs/msg/Vector3"](x, y, z)


def pack(kind, *fields, store=STORE):
    return bytes(store.serialize_cdr(store.types[kind](*fields), kind))


def stamped(kind, stamp_ns, *fields):
    return pack(kind, STORE.types["std_msgs/msg/Header"](time_of(stamp_ns), ""), *fields)


def field(stamp_ns, x):
    return stamped(FIELD, stamp_ns, vector(x), np.zeros(9))


def joints(stamp_ns, **positions):
    values, none = np.array([*positions.values()], float), np.zeros(0)
    return stamped(JOINTS, stamp_ns, [*positions], values, none, none)


def live(messages, paths=None, channels=(), tick_rate=0, speed=1):
    """An intake that hears the messages and is polled as the node's is, and all of its ticks."""
    intake, polled_ns = Intake(InputSettings(), paths or {}, channels, tick_rate), START

    def poll(now_ns):
        try:
            return intake.sampler or intake.try_start(now_ns)
        except SpikeError as error:  # the node shows it, and tries again
            return error

    for topic, kind, time_ns, raw in messages:
        now_ns = START + (time_ns - START) // speed
        intake.add_topic(topic, kind, partial(STORE.deserialize_cdr, typename=kind))
        intake.receive(topic, raw, now_ns)
        if now_ns - polled_ns >= 100 * MS:
            poll(polled_ns := now_ns)
    poll(now_ns + 4 * SECOND)
    intake.sampler.flush(now_ns + 4 * SECOND)
    return intake, intake.sampler.take()


def rows(blocks):
    return [
        (b.first + n, b.stale, *row) for b in blocks for n, row in enumerate(b.samples.tolist())
    ]


def snapshot(folder):
    """All that reading must leave as it is."""
    paths = [folder, *folder.rglob("*")]
    return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}


def write(path, messages, storage="SQLITE3", compression=None, store=STORE):
    """`messages` holds (topic, type, arrival time, CDR)."""
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        kinds = {topic: kind for topic, kind, _, _ in messages}
        connections = {
            topic: writer.add_connection(topic, kind, typestore=store)
            for topic, kind in kinds.items()
        }
        for topic, _, time_ns, data in sorted(messages, key=lambda m: m[2]):
            writer.write(connections[topic], time_ns, data)
    return path


def write_imu_bag(path, samples, start_ns, period_ns):
    series = Series.regular(IMU_FIELDS, samples, SECOND / period_ns)
    events = Playback([Recording("run", (series,))]).events(start_ns)
    path.parent.mkdir(exist_ok=True)
    return write(path, [("/imu/data", IMU, event.time_ns, event.data) for event in events])
