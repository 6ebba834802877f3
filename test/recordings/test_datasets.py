import io
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from spike_core import SpikeError, load_data
from spike_core.recordings.archives import EMG, fetch
from spike_core.recordings.channels import IMU_FIELDS

TS = "#\n@problemName X\n@classLabel true a b\n@data\n1,2,3:4,5,6:a\n\n7,?,9,NaN:1,2,3,NaN:b\n"


def test_ts_cases_may_differ_in_length_and_lack_values(tmp_path):
    (tmp_path / "x.ts").write_text(TS)
    first, second = load_data(tmp_path / "x.ts")
    assert first.series[0].samples.tolist() == [[1, 4], [2, 5], [3, 6]]
    np.testing.assert_equal(second.series[0].samples[:, 0], [7, np.nan, 9])
    assert [r.labelled_segments()[0].label for r in (first, second)] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TS[:-8], "line 7: .*cut short"),
        (TS.replace("4,5,6", "4,5"), "line 5: .*differ in length"),
        (TS + "1,2:a\n", "line 8: 1 channels, not 2"),
        (TS.replace("5", "five"), "line 5: .*five"),
        ("@data\n", "nothing after"),
    ],
)
def test_a_bad_ts_file_is_refused(tmp_path, text, cause):
    (tmp_path / "x.ts").write_text(text)
    with pytest.raises(SpikeError, match=f"x.ts: .*{cause}"):
        load_data(tmp_path / "x.ts")


def test_a_datasets_folder_gives_the_split_asked_for(dataset):
    assert (len(load_data(dataset, "TRAIN")), len(load_data(dataset, "TEST"))) == (30, 15)


def test_a_missing_split_is_not_replaced_by_the_other(tmp_path):
    (tmp_path / "X_TRAIN.ts").write_text(TS)
    with pytest.raises(SpikeError, match="no TEST split"):
        load_data(tmp_path, "TEST")


def test_npz_segments_with_either_order_of_axes(tmp_path):
    stack = np.arange(30.0).reshape(3, 2, 5)
    for array in (stack, stack.transpose(0, 2, 1)):
        np.savez(tmp_path / "x.npz", X=array, y=[1, 2, 1])
        recordings = load_data(tmp_path / "x.npz")
        assert recordings[1].series[0].samples.tolist() == stack[1].T.tolist()
        assert [r.intervals[0].label for r in recordings] == ["1", "2", "1"]


def test_npz_stream_and_no_pickles(tmp_path):
    np.savez(
        tmp_path / "x.npz",
        acc=np.ones((4, 3)),
        gyro=np.ones((4, 3)),
        rate=2,
        labels=["a", "a", "", "b"],
    )
    (recording,) = load_data(tmp_path / "x.npz")
    assert recording.channels == IMU_FIELDS
    assert [(a / 1e9, b / 1e9, name) for a, b, name in recording.intervals] == [
        (0, 1, "a"),
        (1.5, 2, "b"),
    ]
    np.savez(tmp_path / "x.npz", X=np.array([{}]))
    with pytest.raises(SpikeError, match="pickle"):
        load_data(tmp_path / "x.npz")


@pytest.fixture
def mirror(tmp_path):
    def add(name, members):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for path, text in members.items():
                archive.writestr(path, text)
        (tmp_path / f"{name}.zip").write_bytes(data.getvalue())

    add("Tiny", {"Tiny_TRAIN.ts": TS, "Tiny_TEST.ts": TS, "../escape.ts": ""})
    add(
        EMG, {f"EMG Set/sub1/{kind}/txt/{kind}1.txt": "1\t2\n" for kind in ("Normal", "Aggressive")}
    )
    (tmp_path / "Cut.zip").write_bytes((tmp_path / "Tiny.zip").read_bytes()[:100])
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{{name}}.zip"
        server.shutdown()


def test_a_dataset_is_downloaded_once_into_the_cache(tmp_path, mirror, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = fetch("Tiny", url=mirror)
    (tmp_path / "Tiny.zip").unlink()
    assert fetch("Tiny", url=mirror) == folder and len(load_data(folder)) == 2
    fetch(EMG, url=mirror)
    for name in ("Cut", "Absent"):
        with pytest.raises(SpikeError, match=f"cannot download {name}"):
            fetch(name, url=mirror)
    files = {
        str(p.relative_to(folder.parent)) for p in (tmp_path / "cache").rglob("*") if p.is_file()
    }
    assert files == {"Tiny/Tiny_TRAIN.ts", "Tiny/Tiny_TEST.ts", f"{EMG}/sub1/Normal1.txt"}
