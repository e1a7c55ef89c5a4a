"""The routes give what the Python API gives."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from time import sleep

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient

from gumption.graph.store import Graph
from gumption.server.app import create_app
from gumption.server.limits import Limits
from gumption.server.loaders import Loaders
from gumption.server.service import Service
from gumption.similes.finding.scanning import scan
from gumption.text.documents import Document


@pytest.fixture(scope="module")
def api(served):
    with httpx.Client(base_url=f"{served.url}/api", timeout=120, trust_env=False) as client:
        client.get("/relations").raise_for_status()
        yield client


def as_json(records):
    return json.loads(
        json.dumps([each.to_dict() if hasattr(each, "to_dict") else asdict(each) for each in records])
    )


@contextmanager
def occupied(service):
    """The models' thread is busy until the block ends."""
    started, release = threading.Event(), threading.Event()
    service.batcher.submit("hold", lambda _: [(started.set(), release.wait(120))], [None], [1])
    assert started.wait(120)
    try:
        yield
    finally:
        release.set()


def until(condition):
    for _ in range(6000):
        if condition():
            return
        sleep(0.01)
    pytest.fail("it never happened")


@pytest.mark.parametrize(
    "options",
    [
        {"relations": ["capable_of", "IsA"], "k": 2},
        {"relations": ["IsA"], "decode": "sample", "seed": 3, "raw": True, "k": 2},
        {"relations": ["IsA"], "min_plausibility": 0.5, "k": 3},
    ],
)
def test_infer(api, served, options):
    subjects = ["goat", "Zoë's café", "goat"]
    answer = api.post("/infer", json={"subjects": subjects, **options}).json()
    assert answer == as_json(served.model.infer(subjects, **options))


def test_score_and_embed(api, served):
    tuples = [("mango", "IsA", "fruit"), ("Noor naps", "xReact", "rested")]
    assert api.post("/score", json={"tuples": tuples}).json() == as_json(served.model.score(tuples))
    subjects, relations = ["Noor naps", "tea"], ["xReact", "IsA"]
    lines = api.post("/embed", json={"subjects": subjects, "relations": relations}).json()
    assert [(each["subject"], each["relation"]) for each in lines] == [
        (s, r) for s in subjects for r in relations
    ]
    assert np.array_equal(
        [each["vector"] for each in lines], np.concatenate(served.model.embed(subjects, relations))
    )
    assert api.post("/embed", json={"subjects": []}).json() == []


def test_concurrent_requests_share_one_run_and_keep_their_own_answers(api, served):
    bodies = [{"subjects": ["goat"], "relations": [name], "k": 1} for name in ("IsA", "CapableOf", "HasA")]
    bodies += [{"subjects": ["bake bread"], "k": 1}]
    batcher = served.service.batcher
    with ThreadPoolExecutor(len(bodies)) as pool, occupied(served.service):
        runs, waiting = batcher.runs, batcher.waiting
        answers = [pool.submit(api.post, "/infer", json=body) for body in bodies]
        until(lambda: batcher.waiting == waiting + len(bodies))
    assert batcher.runs == runs + waiting + 1
    assert [each.result().json() for each in answers] == [
        as_json(served.model.infer(**body)) for body in bodies
    ]


def test_look_ups_and_refusals_do_not_wait_for_the_model(api, served):
    with occupied(served.service):
        assert api.get("/graphs/kitchen/edges", params={"subject": "kettle"}).json()
        unknown = api.post("/infer", json={"subjects": ["tea"], "relations": ["xWants"]})
        assert (unknown.status_code, "xWant" in unknown.json()["detail"]) == (422, True)
        assert api.post("/infer", json={"subjects": ["tea"] * 256, "k": 100}).status_code == 422


def test_the_work_of_a_client_that_left_is_dropped(api, served):
    with occupied(served.service):
        waiting = served.service.batcher.waiting
        with pytest.raises(httpx.ReadTimeout):
            api.post("/infer", json={"subjects": ["tea"]}, timeout=httpx.Timeout(30, read=0.3))
        until(lambda: served.service.batcher.waiting == waiting)


def test_first_calls_load_the_model_once_and_a_full_queue_answers_429(bundled):
    loads = []

    class Counting(Loaders):
        knowledge = property(lambda _: loads.append(1) or bundled)

    service = Service(loaders=Counting(), limits=Limits(waiting_requests=4))
    client = TestClient(create_app(service, warm=False), base_url="http://localhost")
    with client, ThreadPoolExecutor(3) as pool:
        with occupied(service):
            firsts = [pool.submit(client.get, "/api/relations") for _ in range(3)]
            until(lambda: service.batcher.waiting == 4)
            refused = client.post("/api/infer", json={"subjects": ["tea"]})
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
            assert client.get("/api/health").json()["model"] == "loading"
        assert all("xWant" in each.result().json() for each in firsts)
        assert (loads, client.get("/api/health").json()["model"]) == ([1], "ready")


def test_knowledge_bases_are_served_when_the_model_cannot_load(kitchen, tmp_path):
    service = Service([kitchen], loaders=Loaders(model=tmp_path))
    with TestClient(create_app(service), base_url="http://localhost") as client:
        assert client.post("/api/infer", json={"subjects": ["tea"]}).status_code == 503
        assert client.get("/api/health").json()["model"] == "failed"
        assert client.get("/api/graphs/kitchen/edges").json()


def test_the_server_can_listen_before_torch_is_imported():
    check = "import sys, gumption.server.app; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


@pytest.mark.parametrize(
    ("route", "method", "options"),
    [
        ("edges", "query", {"subject": "Kettles", "min_plausibility": 0.7}),
        ("edges", "query", {"relation": "IsA", "rejected": True}),
        ("edges", "query", {"search": 'water" *', "limit": 1}),
        ("edges", "query", {"origins": ["new_edge", "stated"]}),
        ("neighbors", "neighbors", {"node": "house", "hops": 2}),
    ],
)
def test_look_ups(api, kitchen, route, method, options):
    graph = Graph.open(kitchen)
    expected = list(map(graph.kind.record, getattr(graph, method)(**options)))
    assert api.get(f"/graphs/kitchen/{route}", params=options).json() == expected != []


def test_paths(api):
    (path,) = api.get("/graphs/kitchen/paths", params={"start": "kettle", "end": "house"}).json()
    assert (path["nodes"], path["score"]) == (["kettle", "kitchen", "house"], 0.8)
    assert [edge["relation"] for edge in path["edges"]] == ["AtLocation", "PartOf"]


def test_files_with_one_name_get_their_own_ids_and_summaries_follow_changes(kitchen, tmp_path):
    (copy := tmp_path / "kitchen.kb").write_bytes(kitchen.read_bytes())
    client = TestClient(create_app(Service([kitchen, copy, kitchen])), base_url="http://localhost")
    assert [each["id"] for each in client.get("/api/graphs").json()] == ["kitchen", "kitchen-2"]
    for threshold in (0.5, 0.95):
        Graph.open(copy).set_threshold(threshold)
        assert client.get("/api/graphs/kitchen-2").json() == Graph.open(copy).summary().to_dict()


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "graphml", "rdf", "sentences"])
def test_a_download_is_what_export_writes(api, kitchen, tmp_path, format):
    graph = Graph.open(kitchen)
    graph.export(tmp_path / "out", format=format)
    edges = [(edge.subject, edge.relation, edge.object) for edge in graph] + [("no", "such", "edge")]
    download = api.post("/graphs/kitchen/export", json={"format": format, "edges": edges})
    assert download.content == (tmp_path / "out").read_bytes()


@pytest.mark.parametrize(
    ("relation", "object", "subject"),
    [
        ("xWant", "to go home", "Noor goes home"),
        ("oWant", "to thank Noor", "Tomás thanks Noor"),
        ("oReact", "grateful", "Tomás feels grateful"),
        ("IsA", "favour", "favour"),
    ],
)
def test_an_object_is_followed_with_its_people(api, relation, object, subject):
    step = {"subject": "Noor lends Tomás her bike", "relation": relation, "object": object}
    assert api.post("/follow", json=step).json() == {"subject": subject}


def test_seeds_about_personx_are_known_of_named_people(api):
    (edge,) = api.post("/known", json={"subject": "Noor lends Tomás a pan"}).json()
    assert (edge["object"], edge["origin"], edge["graph"]) == ("to cook for Noor", "seed", "kitchen")


def test_find(api, served):
    texts = ["I like tea.", "Nothing here.", "🌊 It rained.\nHer hands were as cold as ice."]
    documents = [Document.of(text, str(number)) for number, text in enumerate(texts, 1)]
    found = api.post("/similes/find", json={"texts": texts, "rejected": True}).json()
    assert found == list(scan(documents, served.finder, rejected=True))
    assert (found[-1]["document"], found[-1]["vehicle"]) == ("3", "ice")


@pytest.mark.parametrize(
    ("use", "body"),
    [
        ("explain", {"texts": ["Her feet were like ice.", "a rock"], "k": 2}),
        ("suggest", {"properties": ["cold"], "topic": "tea", "fresh": True}),
        ("polish", {"texts": ["The room was cold.", "Go."], "form": "like"}),
    ],
)
def test_the_simile_uses(api, served, use, body):
    assert api.post(f"/similes/{use}", json=body).json() == as_json(getattr(served.similes, use)(**body))


@pytest.mark.parametrize("what", ["triplets", "sentences"])
def test_what_supports_a_simile(api, served, what):
    expected = as_json(getattr(served.similes, what)(vehicle="ice"))
    assert api.get(f"/similes/{what}", params={"vehicle": "ice"}).json() == expected != []
    assert api.get(f"/similes/{what}", params={"vehicle": "ice", "kb": "kitchen"}).status_code == 422
