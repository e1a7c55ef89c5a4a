import gzip
import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

from gumption.cli import data
from gumption.errors import GumptionError
from gumption.graph import downloads
from gumption.graph.downloads import Dataset, fetch

FILES = {
    "train.txt": b"".join(b"IsA\tcat %d\tanimal\t1\n" % n for n in range(500)),
    "test.txt": b"IsA\ta\tb\t0\n",
}
CHECKSUMS = {"train.txt": None, "test.txt": hashlib.sha256(FILES["test.txt"]).hexdigest()}
PAGE = b"\n<!DOCTYPE html><html>Moved</html>"


def archive(files, links=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
        for name in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, "elsewhere"
            tar.addfile(member)
    return packed.getvalue()


def content(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    """The pages of a loopback server that stands in for both publishers: bytes, or (bytes, stated length)."""
    pages = {f"/{name}.gz": gzip.compress(text) for name, text in FILES.items()} | {
        "/all.tgz": archive(FILES)
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if (page := pages.get(self.path)) is None:
                return self.send_error(404)
            body, length = page if isinstance(page, tuple) else (page, len(page))
            self.send_response(200)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        datasets = {
            "atomic": Dataset("", (f"{url}/dead.tgz", f"{url}/all.tgz"), CHECKSUMS),
            "conceptnet100k": Dataset("", (url,), CHECKSUMS),
        }
        monkeypatch.setattr(downloads, "DATASETS", datasets)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield pages
        server.shutdown()


@pytest.mark.parametrize("name", ["atomic", "conceptnet100k"])
def test_fetch_unpacks_once_and_gets_past_a_dead_address(site, tmp_path, name):
    folder = tmp_path / "data" / "graph"
    assert fetch(name, folder) == [folder / "train.txt", folder / "test.txt"]
    site.clear()
    fetch(name, folder)
    assert content(folder) == FILES and [path.name for path in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize(("name", "page"), [("atomic", "/all.tgz"), ("conceptnet100k", "/test.txt.gz")])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: None, "404"),
        (lambda whole: (whole[: len(whole) // 2], len(whole)), "Connection broken|incomplete gzip"),
        (lambda whole: whole[: len(whole) // 2], "incomplete gzip"),
        (lambda whole: whole[:-8] + bytes(8), "damaged"),
        (lambda whole: PAGE, "a web page"),
        (lambda whole: b"", "is empty"),
        (lambda whole: b"Access denied", "not a whole tar archive|wrong checksum"),
    ],
)
def test_a_broken_download_is_named_and_leaves_nothing(site, tmp_path, name, page, damage, message):
    site[page] = damage(site[page])
    with pytest.raises(GumptionError, match=message) as caught:
        fetch(name, "data/graph")
    assert page.removesuffix(".gz")[1:] in str(caught.value) and "--source" in str(caught.value)
    assert not list(tmp_path.iterdir())


def test_checksums_overlook_only_line_endings(site, tmp_path):
    site["/test.txt.gz"] = gzip.compress(FILES["test.txt"].replace(b"\n", b"\r\n"))
    fetch("conceptnet100k", "windows")
    site["/test.txt.gz"] = gzip.compress(b"IsA\ta\tb\t1\n")
    with pytest.raises(GumptionError, match="wrong checksum"):
        fetch("conceptnet100k")
    assert fetch("conceptnet100k", verify=False)[1].read_bytes() == b"IsA\ta\tb\t1\n"


def test_a_local_archive_or_folder_is_accepted(site, tmp_path):
    (tmp_path / "copy.tgz").write_bytes(site["/all.tgz"])
    (tmp_path / "train.txt.gz").write_bytes(site["/train.txt.gz"])
    (tmp_path / "test.txt").write_bytes(FILES["test.txt"])
    site.clear()
    fetch("atomic", source="copy.tgz")
    fetch("conceptnet100k", source=tmp_path)
    assert content(tmp_path / "atomic") == content(tmp_path / "conceptnet100k") == FILES


def test_paths_and_links_in_an_archive_are_not_used(site, tmp_path):
    site["/all.tgz"] = archive({"train.txt": FILES["train.txt"]}, links=["test.txt"])
    with pytest.raises(GumptionError, match=r"does not hold test\.txt"):
        fetch("atomic")
    site["/all.tgz"] = archive({f"../{name}": text for name, text in (FILES | {"stray": b"x"}).items()})
    fetch("atomic")
    assert content(tmp_path / "atomic") == FILES and len(list(tmp_path.iterdir())) == 1


def test_a_file_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", 1000)
    with pytest.raises(GumptionError, match="more than 1,000 bytes"):
        fetch("conceptnet100k")


def test_the_users_own_file_is_replaced_only_on_request(tmp_path):
    (tmp_path / "test.txt").write_bytes(b"mine")
    with pytest.raises(GumptionError, match="--overwrite"):
        fetch("atomic", tmp_path)
    assert content(tmp_path) == {"test.txt": b"mine"}
    fetch("atomic", tmp_path, overwrite=True)
    assert content(tmp_path) == FILES


def test_mistakes(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(GumptionError, match="choose from atomic, conceptnet100k"):
        fetch("wordnet")
    with pytest.raises(GumptionError, match="file is not a folder"):
        fetch("atomic", "file/graph")
    with pytest.raises(GumptionError, match=r"absent\.tgz is neither"):
        fetch("atomic", source="absent.tgz")


def test_the_command_prints_the_files(tmp_path):
    result = CliRunner().invoke(data.app, ["atomic", "-o", "here", "--json"], catch_exceptions=False)
    assert json.loads(result.stdout) == {"name": "atomic", "files": ["here/train.txt", "here/test.txt"]}
    assert content(tmp_path / "here") == FILES
