"""What a killed recorder, a power cut or a careless copy leaves of a bag."""

import shutil
import sqlite3
import struct
from contextlib import closing

import lz4.frame
import numpy as np
import pytest
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from bagging import FIELD, MS, START, STORE, field, snapshot, stamped, write
from spike_core import SpikeError, load_data
from spike_core.recordings.unpacking import zstd

STORAGES = pytest.mark.parametrize("storage", ["SQLITE3", "MCAP"])
NOISE = np.random.default_rng(0).random(6000)


def messages(first, stop):
    times = ((n, START + n * 10 * MS) for n in range(first, stop))
    return [("/m", FIELD, t, field(t, n + NOISE[n] / 2)) for n, t in times]


def part(target, first, stop, storage="MCAP", compression=None):
    """One storage file, with no metadata. `target` lacks the suffix."""
    target.parent.mkdir(parents=True, exist_ok=True)
    bag = write(target.parent / "scratch", messages(first, stop), storage, compression)
    made = next(bag.glob("scratch.*"))
    file = made.rename(target.with_name(made.name.replace("scratch", target.name)))
    shutil.rmtree(bag)
    return file


def read(path):
    """The samples' numbers, and the remarks. It checks that nothing was touched."""
    before = snapshot(path.parent)
    (recording,) = load_data(path)
    assert snapshot(path.parent) == before
    return recording.series[0].samples[:, 0].astype(int).tolist(), "; ".join(recording.remarks)


@STORAGES
@pytest.mark.parametrize(
    "metadata", [None, b"", b"rosbag2_bagfile_information:\n  vers", bytes(99)]
)
def test_a_bag_needs_no_metadata(tmp_path, storage, metadata):
    part(tmp_path / "run" / "run_0", 0, 50, storage)
    if metadata is not None:
        (tmp_path / "run" / "metadata.yaml").write_bytes(metadata)
    numbers, remarks = read(tmp_path / "run")
    assert numbers == list(range(50)) and "metadata.yaml" in remarks


def test_wrong_metadata_does_not_hide_the_files(tmp_path):
    bag = write(tmp_path / "run", messages(0, 50), "MCAP")
    text = (bag / "metadata.yaml").read_text()
    assert "storage_identifier: mcap" in text
    (bag / "metadata.yaml").write_text(text.replace("identifier: mcap", "identifier: ''"))
    assert read(bag) == (list(range(50)), "")
    shutil.copy(bag / "run.mcap", bag / "backup.mcap")
    assert read(bag) == (list(range(50)), "left out, as no part of the bag: backup.mcap")
    (bag / "run.mcap").unlink()
    numbers, remarks = read(bag)
    assert numbers == list(range(50)) and "run.mcap, which is not there" in remarks


@STORAGES
@pytest.mark.parametrize("folder", ["run", "renamed"])
@pytest.mark.parametrize("last", [b"", bytes(5000), b"\x89MCAP0\r\n\x01\x10"])
def test_the_parts_of_a_killed_bag_are_one_recording(tmp_path, storage, folder, last):
    files = [part(tmp_path / folder / f"run_{n}", 9 * n, 9 * n + 9, storage) for n in range(12)]
    files[-1].write_bytes(last)
    numbers, remarks = read(tmp_path / folder)
    assert numbers == list(range(99))
    assert f"{files[-1].name} is unfinished or damaged, and none of it" in remarks


@STORAGES
def test_packed_parts_are_read_with_the_plain_last_one(tmp_path, storage):
    packed = [
        part(tmp_path / "run" / f"run_{n}", 9 * n, 9 * n + 9, storage, "FILE") for n in (0, 1)
    ]
    part(tmp_path / "run" / "run_1", 9, 18, storage)
    packed[1].write_bytes(packed[1].read_bytes()[:50])  # it was killed while it packed this one
    part(tmp_path / "run" / "run_2", 18, 27, storage)
    assert read(tmp_path / "run")[0] == list(range(27))
    assert read(packed[0]) == (list(range(9)), "")


def test_packed_messages_need_no_metadata(tmp_path):
    assert read(part(tmp_path / "run", 0, 9, "SQLITE3", "MESSAGE"))[0] == list(range(9))


@pytest.mark.parametrize("zeros", [False, True], ids=["cut", "zeros"])
@pytest.mark.parametrize(
    ("storage", "compression", "least"),
    [
        ("SQLITE3", None, 3900),
        ("MCAP", None, 3900),
        ("SQLITE3", "FILE", 3000),
        ("MCAP", "FILE", 3000),
    ],
)
def test_a_file_that_was_cut_gives_the_messages_before_the_cut(
    tmp_path, storage, compression, least, zeros
):
    file = part(tmp_path / "run", 0, 6000, storage, compression)
    data = file.read_bytes()
    kept = len(data) * 7 // 10 + 13
    file.write_bytes(data[:kept] + bytes(len(data) - kept) * zeros * (not compression))
    numbers, remarks = read(file)
    assert least < len(numbers) < 6000 and numbers == list(range(len(numbers)))
    assert (load_data(file)[0].series[0].samples[:, 0] == numbers + NOISE[numbers] / 2).all()
    assert f"its {len(numbers):,} whole messages are recovered" in remarks


def record(opcode, body):
    return struct.pack("<BQ", opcode, len(body)) + body


def text(data):
    return struct.pack("<I", len(data)) + data


def mcap_in_chunks(compression, per_chunk=1500):
    """As the recorder leaves it when it is killed between chunks: with no index and no footer."""
    pack = {b"": bytes, b"zstd": zstd.compress, b"lz4": lz4.frame.compress, None: None}[compression]
    data = b"\x89MCAP0\r\n" + record(1, text(b"ros2") + text(b""))
    data += record(3, b"\1\0" + text(FIELD.encode()) + text(b"unknown") + text(b""))
    data += record(4, b"\1\0\1\0" + text(b"/m") + text(b"cdr") + text(b""))
    chunks = []
    for first in range(0, 3 * per_chunk, per_chunk):
        own = messages(first, first + per_chunk)
        plain = b"".join(record(5, struct.pack("<HIQQ", 1, 0, t, t) + raw) for *_, t, raw in own)
        if pack:
            head = struct.pack("<QQQI", 0, 0, len(plain), 0) + text(compression)
            plain = record(6, head + struct.pack("<Q", len(pack(plain))) + pack(plain))
        chunks.append(plain)
    return data, chunks


@pytest.mark.parametrize("compression", [None, b"", b"zstd", b"lz4"])
def test_an_mcap_with_no_footer_gives_even_the_start_of_a_cut_chunk(tmp_path, compression):
    head, chunks = mcap_in_chunks(compression)
    (file := tmp_path / "run.mcap").write_bytes(head + b"".join(chunks))
    assert read(file)[0] == list(range(4500))
    file.write_bytes(head + b"".join(chunks)[:-50])
    numbers, _ = read(file)
    assert 3000 < len(numbers) < 4500 and numbers == list(range(len(numbers)))


def test_a_damaged_chunk_or_page_spoils_no_other(tmp_path):
    head, chunks = mcap_in_chunks(b"zstd", 100)
    chunks[1] = chunks[1][:60] + bytes(len(chunks[1]) - 60)
    (file := tmp_path / "run.mcap").write_bytes(head + b"".join(chunks))
    assert read(file)[0] == [*range(100), *range(200, 300)]

    file = part(tmp_path / "run", 0, 2000, "SQLITE3")
    data = bytearray(file.read_bytes())
    page = data.index(messages(1000, 1001)[0][3]) // 4096 * 4096
    lost = {n for n, m in enumerate(messages(0, 2000)) if m[3] in data[page : page + 4096]}
    data[page : page + 4096] = bytes(4096)
    file.write_bytes(data)
    assert lost and read(file)[0] == sorted(set(range(2000)) - lost)


def test_rows_are_found_when_the_pages_that_lead_to_them_are_lost(tmp_path):
    kind, long = "spike_msgs/msg/Sample", np.full(1000, 0.5)  # each goes on over two more pages
    times = [START + n * MS for n in range(1500)]
    sent = [("/s", kind, t, stamped(kind, t, long + n)) for n, t in enumerate(times)]
    file = write(tmp_path / "run", sent) / "run.db3"
    file.write_bytes(bytes(4096) + file.read_bytes()[4096 : file.stat().st_size // 10])
    (series,) = load_data(file)[0].series
    assert 140 < len(series.samples) <= 150
    assert (series.samples == np.arange(len(series.samples))[:, None] + 0.5).all()


def test_messages_that_are_only_in_the_write_ahead_log_are_read(tmp_path):
    file, bag = part(tmp_path / "live" / "run_0", 0, 10, "SQLITE3"), tmp_path / "a #1?" / "run"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        with database:
            rows = [(time_ns, raw) for *_, time_ns, raw in messages(10, 50)]
            database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", rows)
        shutil.copytree(file.parent, bag)
    assert len(list(bag.iterdir())) == 3
    for path in (*bag.iterdir(), bag):
        path.chmod(0o555)
    assert read(bag)[0] == list(range(50))
    bag.chmod(0o755)
    (bag / "run_0.db3-wal").unlink()
    assert read(bag)[0] == list(range(10))


@pytest.mark.parametrize("name", ["run.db3", "run.mcap", "run.db3.zstd"])
@pytest.mark.parametrize("data", [b"", b"no bag at all" * 999])
def test_a_file_with_no_message_is_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(
        SpikeError, match=f"truncated or damaged: there is no whole message in {name}"
    ):
        load_data(tmp_path / name)


def test_an_unfinished_ros_1_bag_is_refused_with_the_remedy(tmp_path):
    with rosbag1.Writer(file := tmp_path / "run.bag") as writer:
        connection = writer.add_connection("/m", FIELD, typestore=get_typestore(Stores.ROS1_NOETIC))
        writer.write(connection, START, STORE.cdr_to_ros1(field(START, 0), FIELD))
    (tmp_path / "next.bag.active").write_bytes(file.read_bytes()[:4200])
    with pytest.raises(SpikeError, match=r"next\.bag\.active: .* `rosbag reindex` on a copy"):
        load_data(tmp_path)


@pytest.mark.parametrize(
    "files",
    [
        ["{}/run1/run1_0", "{}/run2/run2"],
        ["{}/a/rosbag2_2024_05_01-10_00_00_0", "{}/b/rosbag2_2024_05_01-11_00_00_0"],
        ["{}/run_0", "{}/run_1"],
        ["{0}/{0}_0", "{0}/{0}_1"],
        ["{}/rosbag2_2024_05_01-10_00_00_0"],
    ],
)
def test_the_class_of_a_bag_with_no_metadata_is_not_its_own_name(tmp_path, files):
    for name in ("grass", "gravel"):
        for n, file in enumerate(files):
            part(tmp_path / file.format(name), 3000 * n, 3000 * n + 9)
    labels = [recording.intervals[0].label for recording in load_data(tmp_path)]
    assert labels == ["grass"] * len(files) + ["gravel"] * len(files)


def test_a_folder_of_bags_with_no_metadata_has_no_classes(tmp_path):
    for name in ("run1", "run2"):
        part(tmp_path / name / f"{name}_0", 0, 9)
    assert [(r.name, r.intervals) for r in load_data(tmp_path)] == [("run1", ()), ("run2", ())]
