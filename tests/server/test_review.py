import re

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from gumption.evaluation.review.drawing import draw
from gumption.evaluation.review.study import Study
from gumption.graph.edges import Edge
from gumption.graph.files import create_graph
from gumption.server.app import create_app
from gumption.server.service import Service

MARKUP = "<img src=x onerror=alert(1)>"


def write_kb(path, objects):
    with create_graph(path) as writer:
        writer.add(
            Edge("kettle", r, o, origin="new_node", plausibility=0.8125, model="secret") for r, o in objects
        )
    return path


def app_of(*files):
    return create_app(Service(files), warm=False)


@pytest.fixture
def graph(tmp_path):
    return write_kb(tmp_path / "kitchen.kb", [("HasA", "spout"), ("IsA", MARKUP), ("MadeOf", "steel")])


@pytest.fixture
def study(graph, tmp_path):
    rival = write_kb(tmp_path / "rival.kb", [("HasA", "spout"), ("HasA", "beak")])
    return draw(tmp_path / "trial.study", graphs=[graph, rival])


def test_the_api_is_blind_and_saves_each_verdict(study):
    with TestClient(app_of(study.path), base_url="http://127.0.0.1") as client:
        answers = [client.get("/api/review"), client.get("/api/review/trial/turn", params={"rater": "a"})]
        while item := answers[-1].json()["item"]:
            assert set(item) == {"id", "sentence"}
            vote = {"rater": "a", "item": item["id"], "verdict": "true"}
            client.post("/api/review/trial/judge", json=vote)
            answers.append(client.post("/api/review/trial/judge", json=vote))  # as after a lost answer
        assert len(study.judgements()) == 4
        assert not re.search("kitchen|rival|secret|8125|new_node", "".join(each.text for each in answers))
        for fault in ({"verdict": "maybe"}, {"rater": " "}, {"item": "q"}, {"rater": "a" * 101}):
            assert client.post("/api/review/trial/judge", json=vote | fault).status_code == 422
        assert client.post("/api/review/rival.kb/start", json={}).status_code == 404
        assert "/api/review/{id}/judge" in client.get("/openapi.json").json()["paths"]


def test_a_knowledge_base_gets_one_study_beside_it(graph):
    before, path = graph.read_bytes(), graph.with_suffix(".study")
    with TestClient(app_of(graph), base_url="http://127.0.0.1") as client:
        assert client.get("/api/review").json()[0]["items"] is None and not path.exists()
        assert client.get("/api/review/kitchen.kb/turn?rater=a").status_code == 404
        assert client.post("/api/review/kitchen.kb/start", json={}).json()["items"] == 3
        Study(path).judge("a", Study(path).items()[0].id, "true")
        assert client.post("/api/review/kitchen.kb/start", json={"subjects": 1}).status_code == 200
    with TestClient(app_of(graph, path), base_url="http://127.0.0.1") as client:
        assert [each["id"] for each in client.get("/api/review").json()] == ["kitchen"]
        assert client.get("/api/review/kitchen/turn?rater=a").json()["counts"]["true"] == 1
    assert graph.read_bytes() == before


def begin(page, url, name):
    page.goto(url)
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")


def press(page, key, judged):
    page.keyboard.press(key)
    expect(page.locator(".count")).to_contain_text(f"{judged} of")


def test_raters_judge_by_keyboard_and_carry_on_after_a_restart(study, serving, new_page):
    first, second, order = new_page(), new_page(), study.items("a")
    with serving(app_of(study.path)) as url:
        begin(first, f"{url}/review", "a")
        begin(second, f"{url}/review", MARKUP)
        expect(first.locator(".sentence")).to_have_text(order[0].sentence)
        expect(second.locator(".standing b")).to_have_text(MARKUP)
        press(first, "t", 1)
        press(second, "f", 1)
        press(first, "t", 2)
        press(first, "z", 1)
        expect(first.locator(".sentence")).to_have_text(order[1].sentence)
        press(first, "f", 2)
    first.keyboard.press("t")
    expect(first.get_by_role("alert")).to_contain_text("not saved")
    with serving(app_of(study.path)) as url:
        begin(first, f"{url}/review#study=trial", "A")
        expect(first.locator(".sentence")).to_have_text(order[2].sentence)
        press(first, "u", 3)
        first.reload()
        first.get_by_role("button", name="True").click()
        expect(first.get_by_text("you found 2 true and 1 false")).to_be_visible()
        assert not re.search("kitchen|rival", first.content())
    verdicts = [(each.item, each.verdict) for each in study.judgements(without=[MARKUP])]
    assert verdicts == list(
        zip([item.id for item in order], ["true", "false", "unsure", "true"], strict=True)
    )


def test_a_review_starts_from_a_knowledge_base_on_a_phone(graph, study, serving, new_page):
    page, shown = new_page(viewport={"width": 360, "height": 700}), []
    with serving(app_of(graph, study.path)) as url:
        page.goto(f"{url}/review")
        page.get_by_role("link", name="kitchen.kb").click()
        page.get_by_role("button", name="Start a review").click()
        begin(page, page.url, "a")
        for judged in range(1, 4):
            shown.append(page.locator(".sentence").inner_text())
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            press(page, "t", judged)
    assert any(MARKUP in sentence for sentence in shown)
    assert len(Study.open(graph.with_suffix(".study")).judgements()) == 3
