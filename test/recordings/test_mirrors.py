import hashlib
import json
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from spike_core import SpikeError
from spike_core.recordings import catalogue
from spike_core.recordings.archives import DEMO, fetch

SPLITS = ("TRAIN", "TEST")


class Site:
    """A local server in the place of PyPI, Zenodo and the UEA. Each file names its source."""

    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def add_zip(self, file, name, text, extra=None):
        with zipfile.ZipFile(self.folder / file, "w") as archive:
            members = {f"data/{name}_{split}.ts": text for split in SPLITS} | (extra or {})
            for path, content in members.items():
                archive.writestr(path, content)
        return self.folder / file

    def add_record(self, name):
        files = []
        for file in (f"{name}_TRAIN.ts", f"{name}_TEST.ts", f"{name}_eq_TEST.ts"):
            (self.folder / file).write_text("zenodo")
            checksum = f"md5:{hashlib.md5(b'zenodo').hexdigest()}"
            links = {"self": f"{self.url}/{file}"}
            files.append({"key": file, "checksum": checksum, "links": links})
        (self.folder / str(catalogue.ZENODO_RECORDS[name])).write_text(json.dumps({"files": files}))

    def fetched(self, name, **options):
        folder = fetch(name, self.folder / "cache", **options)
        assert list(folder.parent.iterdir()) == [folder]
        assert {path.name for path in folder.iterdir()} == {f"{name}_{s}.ts" for s in SPLITS}
        (text,) = {path.read_text() for path in folder.iterdir()}
        return text


@pytest.fixture
def site(tmp_path, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(catalogue, "ZENODO_URL", url + "/{record}")
        monkeypatch.setattr(catalogue, "UEA_URL", url + "/{name}.zip")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("PIP_NO_INDEX", "1")
        monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
        yield Site(tmp_path, url)
        server.shutdown()


def test_zenodo_comes_before_the_ueas_site(site):
    site.add_record("Libras")
    site.add_zip("Libras.zip", "Libras", "uea")
    assert site.fetched("Libras") == "zenodo"


@pytest.mark.parametrize(
    ("file", "text"),
    [("Libras_TEST.ts", "zeno"), ("11206239", "<html>"), ("11206239", '{"status": 410}')],
)
def test_a_damaged_file_or_record_passes_to_the_next_mirror(site, file, text):
    site.add_record("Libras")
    site.add_zip("Libras.zip", "Libras", "uea")
    (site.folder / file).write_text(text)
    assert site.fetched("Libras") == "uea"


def test_when_all_fail_one_line_gives_each_cause_and_nothing_is_kept(site):
    site.add_record("Libras")
    (site.folder / "Libras_TEST.ts").write_text("zeno")
    with pytest.raises(SpikeError, match=r"^cannot download Libras: Zenodo: MD5 .*; UEA: 404.*$"):
        site.fetched("Libras")
    assert not list((site.folder / "cache").iterdir())


@pytest.mark.parametrize(("pinned", "source"), [(True, "wheel"), (False, "zenodo")])
def test_the_demos_wheel_is_used_only_if_its_hash_is_right(site, monkeypatch, pinned, source):
    metadata = {
        "aeon-1.1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: aeon\nVersion: 1.1.0\n",
        "aeon-1.1.0.dist-info/WHEEL": "Wheel-Version: 1.0\n",
    }
    wheel = site.add_zip("aeon-1.1.0-py3-none-any.whl", DEMO, "wheel", metadata)
    site.add_record(DEMO)
    if pinned:
        monkeypatch.setattr(
            catalogue, "AEON_SHA256", hashlib.sha256(wheel.read_bytes()).hexdigest()
        )
    assert site.fetched(DEMO) == source


def test_a_url_may_be_a_file_and_a_copy_that_differs_from_ours_is_named(site, caplog):
    mirror = site.add_zip("mine.zip", "Epilepsy", "mine")
    assert site.fetched("Epilepsy", url=mirror.as_uri()) == "mine"
    assert "Epilepsy_TEST.ts differs from the copy" in caplog.text


def test_a_cache_that_cannot_be_written_is_named(site):
    (site.folder / "cache").write_text("a file")
    with pytest.raises(SpikeError, match=r"cannot download Libras to .*cache"):
        site.fetched("Libras")
