"""Who may call the server, and how much they may send. All of it runs in this process or on loopback."""

import logging
import socket
import sys

import httpx
import pytest
from fastapi.testclient import TestClient

from gumption.cli.app import main
from gumption.errors import GumptionError
from gumption.server.access import Access
from gumption.server.app import PAGES, create_app
from gumption.server.limits import LIMITS, Limits
from gumption.server.running import listen
from gumption.server.service import Service

TOKEN = "a-token-of-enough-letters"
BEARER = {"authorization": f"Bearer {TOKEN}"}


def client_of(access=None, *files):
    return TestClient(create_app(Service(files), access, warm=False), base_url="http://127.0.0.1:8000")


@pytest.fixture(scope="module")
def client(kitchen):
    return client_of(None, kitchen)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:9000"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "localhost.rebound.example"}, 403),
        ({"host": "127.0.0.1@rebound.example"}, 403),
        ({"host": "192.0.2.7"}, 403),
        ({"host": ""}, 403),
        ({"origin": "http://127.0.0.1:8000"}, 200),
        ({"origin": "http://127.0.0.1:8001"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    response = client.get("/api/health", headers=headers)
    assert response.status_code == status
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "access-control-allow-origin" not in response.headers


def test_a_link_from_another_site_opens_a_page(client):
    assert client.get("/browse", headers={"sec-fetch-site": "cross-site"}).status_code == 200


@pytest.mark.parametrize(
    "where", [("0.0.0.0", None), ("::", None), ("", None), ("127.0.0.1", None, ["lab.example"])]
)
def test_any_other_address_needs_a_token(where):
    with pytest.raises(GumptionError, match="GUMPTION_TOKEN"):
        Access.of(*where)


@pytest.mark.parametrize("token", ["", "short", "sixteen letters with spaces", "ü" * 20])
def test_a_weak_token_is_refused(token):
    with pytest.raises(GumptionError, match="16 or more"):
        Access.of("127.0.0.1", token)


def test_the_token_guards_all_but_the_pages_own_files():
    access = Access.of("0.0.0.0", TOKEN, ["Lab.example:443"])
    client = client_of(access)
    assert TOKEN not in repr(access)
    for path in [*client.get("/openapi.json", headers=BEARER).json()["paths"], "/openapi.json"]:
        assert client.get(path).status_code == client.post(path).status_code == 401
    for wrong in (f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", TOKEN, "Bearer ", "Bearer ü".encode()):
        assert client.get("/api/health", headers={"authorization": wrong}).status_code == 401
    assert client.get("/api/health", params={"token": TOKEN}).status_code == 401
    assert all(client.get(path).status_code == 200 for path in (*PAGES, "/static/main.js"))
    for host, status in {"192.0.2.7:8000": 200, "lab.example": 200, "other.example": 403}.items():
        assert client.get("/api/health", headers=BEARER | {"host": host}).status_code == status


def test_no_request_names_a_path(client, kitchen):
    for name in ("kitchen.kb", str(kitchen).replace("/", "%2F"), "..%2Fkitchen"):
        assert client.get(f"/api/graphs/{name}/edges").status_code == 404
    assert client.post("/api/similes/explain", json={"texts": ["ice"], "kb": str(kitchen)}).status_code == 404
    assert client.post("/api/infer", json={"subjects": ["tea"], "model": str(kitchen)}).status_code == 422
    assert client.get("/static/%2E%2E/app.py").status_code == 404
    assert str(kitchen.parent) not in client.get("/api/graphs").text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('{"subjects": "tea"}', "subjects: Input should be a valid list"),
        ('{"subjects": ["tea", " "]}', "subjects.1: Text should not be blank"),
        ('{"subjects": ["tea"], "k": 101}', "k: Input should be less than or equal to 100"),
        ('{"subjects": ["tea"], "relation": "IsA"}', "relation: Unknown key"),
        ('{"subjects": ["tea"], "length_penalty": NaN}', "length_penalty"),
        ('{"subjects": ["\\ud83d"]}', "subjects.0"),
        ('{"subjects": [' + '"tea",' * LIMITS.subjects + '"tea"]}', "at most 256"),
        ('{"subjects": ["' + "a" * (LIMITS.characters + 1) + '"]}', "at most 50000"),
        ('{"subjects": ', "not JSON"),
        ("[" * 100_000, "not JSON"),
        (b'{"subjects": ["caf\xe9"]}', "not JSON"),
    ],
    ids=range(11),
)
def test_a_bad_body_is_refused_before_any_model_loads(client, body, cause):
    response = client.post("/api/infer", content=body, headers={"content-type": "application/json"})
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_body_sent_as_a_form_is_told_its_header(client):
    assert "Content-Type" in client.post("/api/infer", data={"subjects": "tea"}).json()["detail"]


def test_large_and_slow_bodies_are_refused_without_waiting_for_their_end(serving):
    app = create_app(Service(limits=Limits(body_bytes=1000, body_seconds=0.3)), warm=False)
    starts = {
        b"Content-Length: 1001\r\n\r\n": b"413",
        b"Transfer-Encoding: chunked\r\n\r\n" + (b"258\r\n" + b" " * 600 + b"\r\n") * 2: b"413",
        b"Content-Length: 10\r\n\r\n{": b"408",
    }
    with serving(app) as url:
        for start, status in starts.items():
            with socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=30) as connection:
                connection.sendall(b"POST /api/infer HTTP/1.1\r\nHost: localhost\r\n" + start)
                assert connection.recv(100).split()[1] == status


def test_the_command_names_its_mistakes(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(logging.getLogger("gumption"), "handlers", [])
    monkeypatch.delenv("GUMPTION_TOKEN", raising=False)
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        mistakes = {
            ("--port", port): f"Port {port} is in use",
            (tmp_path / "missing.kb",): "missing.kb",
            ("--port", port, "--allow-host", "lab.example"): "needs a token",
            ("--port", 0, "--model", tmp_path): tmp_path.name,
        }
        for arguments, cause in mistakes.items():
            monkeypatch.setattr(sys, "argv", ["gumption", "serve", *map(str, arguments)])
            with pytest.raises(SystemExit, match="2"):
                main()
            assert cause in capsys.readouterr().err
