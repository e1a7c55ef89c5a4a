"""The explorer, in a real browser. The `page` fixture also fails a test on any script error or alert."""

import csv
import json
from itertools import combinations
from urllib.parse import urlencode

from playwright.sync_api import expect

from gumption.server.access import Access
from gumption.server.app import create_app
from gumption.server.service import Service

MARKUP = "<img src=x onerror=alert(1)>"
GRAPH = "document.querySelector('.canvas')._cyreg.cy"


def drawn(page):
    """Each edge's line style, by the phrase at its far end."""
    expect(page.locator("[aria-busy]")).to_have_count(0)
    return dict(
        page.evaluate(
            f"() => {GRAPH}.edges().map(e => [e.target().scratch('node').text, e.style('line-style')])"
        )
    )


def click_node(page, text):
    find = f"text => {GRAPH}.nodes().filter(n => n.scratch('node').text === text)[0].renderedPosition()"
    page.locator(".canvas").click(position=page.evaluate(find, text))


def overlaps(page):
    """Among the boxes of the nodes and of the edges' labels."""
    label = "{includeEdges: false, includeOverlays: false, includeUnderlays: false}"
    boxes = page.evaluate(f"() => {GRAPH}.elements().map(e => e.boundingBox(e.isNode() ? {{}} : {label}))")

    def shared(a, b, axis):
        return min(a[f"{axis}2"], b[f"{axis}2"]) - max(a[f"{axis}1"], b[f"{axis}1"]) > 4  # boxes have margins

    assert all(box["w"] for box in boxes)
    return [(a, b) for a, b in combinations(boxes, 2) if shared(a, b, "x") and shared(a, b, "y")]


def downloaded(page, place, format):
    page.locator(place).get_by_text("Download").click()
    with page.expect_download() as download:
        page.locator(place).get_by_role("button", name=format).click()
    return download.value.path().read_text(encoding="utf-8-sig").splitlines()


def test_a_sentence_is_inferred_grown_shared_and_downloaded(page, new_page, served):
    sentence = "Noor lends Tomás a pan"
    page.goto(served.url)
    expect(page.get_by_role("link", name="an umbrella")).to_be_visible()
    page.keyboard.type(f"{sentence}\n")
    for title in ("Why", "Before", "After", "How others feel"):
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    best = served.model.infer([sentence], ["oReact"], k=3)[0].objects[0]
    feelings = page.locator(".group", has_text="How others feel")
    expect(feelings.get_by_role("listitem").first.locator("button, .meter")).to_have_text(
        [best.text, f"{best.probability:.0%}"]
    )
    before = drawn(page)
    assert (
        [text for text, style in before.items() if style != "dashed"] == ["to cook for Noor"] != list(before)
    )

    click_node(page, "to cook for Noor")
    expect(page.get_by_role("heading", name="Tomás cooks for Noor")).to_be_visible()
    after = drawn(page)
    assert after.keys() > before.keys()
    assert not overlaps(page)
    edges = [json.loads(line) for line in downloaded(page, ".graph", "JSON Lines")]
    assert {edge["object"] for edge in edges} >= after.keys()
    assert {edge["subject"] for edge in edges} == {sentence, "Tomás cooks for Noor"}

    link = page.url
    page.go_back()
    feelings.get_by_role("button", name=best.text, exact=True).press("Enter")
    expect(page.get_by_role("heading", name=f"Tomás feels {best.text}")).to_be_visible()
    expect(page.get_by_role("button", name=f"← {sentence}")).to_be_focused()

    phone = new_page(viewport={"width": 360, "height": 740})
    phone.goto(link)
    expect(phone.get_by_role("heading", name="Tomás cooks for Noor")).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    assert not overlaps(phone)


def test_a_knowledge_base_is_searched_filtered_walked_and_downloaded(page, served):
    page.goto(f"{served.url}/browse")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(7)
    page.keyboard.press("/")
    page.keyboard.type("Kettles")
    expect(rows).to_have_count(4)
    expect(rows.filter(has_text="steel")).to_contain_text("90%new node")
    assert drawn(page) == {"boil water": "solid", "kitchen": "solid", "steel": "dashed", "sing": "dashed"}

    page.get_by_role("slider").press("Home")
    expect(rows).to_have_count(5)
    page.get_by_role("slider").fill("0.7")
    expect(rows).to_have_count(3)
    click_node(page, "kitchen")
    assert drawn(page)["house"] == "dashed"
    saved = csv.DictReader(downloaded(page, "[aria-label=Edges]", "CSV"))
    assert {row["object"]: row["origin"] for row in saved} == {
        "boil water": "seed",
        "kitchen": "seed",
        "steel": "new_node",
    }
    with page.expect_download() as image:
        page.get_by_role("button", name="Save image").click()
    assert image.value.path().read_bytes().startswith(b"\x89PNG")

    page.reload()
    page.get_by_label("Origin").select_option("seed")
    expect(rows).to_have_count(2)
    page.get_by_label("Relation").select_option("UsedFor")
    expect(rows).to_have_count(1)
    expect(page.get_by_role("slider")).to_have_value("0.7")
    page.get_by_role("searchbox").fill("zebra")
    expect(page.get_by_text("No edges match")).to_be_visible()


def test_similes_are_found_explained_suggested_and_polished(page, served):
    page.goto(f"{served.url}/similes")
    text = f"🌊 See {MARKUP} there.\n\nUnder the 🌙, her\nhands were as cold as ice."
    page.get_by_label("Paste a text").fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".passage > p")).to_have_text(text)
    expect(page.locator(".passage > p mark")).to_have_text(["her hands", "as cold as", "ice"])
    page.locator(".result summary", has_text="cold").click()
    expect(page.locator("blockquote", has_text=MARKUP)).to_contain_text("book.txt")

    answers = {
        "Explain": ("a rock", served.similes.explain("a rock")[0].properties[0].text),
        "Suggest": ("cold", served.similes.suggest("cold", k=8)[0].vehicles[0].phrase),
        "Polish": (
            "The room was cold.",
            served.similes.polish("The room was cold.", k=5)[0].rewrites[0].text,
        ),
    }
    for use, (asked, first) in answers.items():
        page.get_by_role("link", name=use).click()
        expect(page.get_by_role("button", name=use)).to_be_visible()
        page.locator("[name=text]").fill(asked)
        page.keyboard.press("Enter")
        expect(page.locator(".result .words").first).to_have_text(first)
        expect(page.locator(".support blockquote, .support .small").first).to_be_visible()
    page.locator("[name=text]").fill("Go.")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing to polish")).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)


def test_markup_is_shown_as_text(page, served):
    page.goto(f"{served.url}/browse#{urlencode({'search': MARKUP})}")
    page.get_by_role("button", name="stated").click()
    expect(page.locator("blockquote")).to_have_text(f"See {MARKUP}. {MARKUP}")
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_have_count(2)
    assert list(drawn(page)) == [f"=1+1 {MARKUP}"]
    assert next(csv.DictReader(downloaded(page, "[aria-label=Edges]", "CSV")))["object"].startswith("'=1+1")
    expect(page.locator("main img")).to_have_count(0)
    page.goto(f"{served.url}/browse#{urlencode({'kb': MARKUP})}")
    expect(page.get_by_role("alert")).to_contain_text(MARKUP)
    page.goto(f"{served.url}/#{urlencode({'text': MARKUP})}")
    expect(page.get_by_role("button", name=f"=1+1 {MARKUP}")).to_be_visible()
    expect(page.locator("main img")).to_have_count(0)


def test_loading_and_failure_are_shown_and_can_be_retried(page, served):
    held = []
    page.route("**/api/infer", held.append, times=1)
    with page.expect_request("**/api/infer"):
        page.goto(f"{served.url}/#text=bake+bread")
    expect(page.get_by_role("status")).to_have_text("Inferring…")
    held[0].fulfill(status=429, json={"detail": "The models are busy."})
    expect(page.get_by_role("alert")).to_contain_text("The models are busy.")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("heading", name="Before")).to_be_visible()


def test_the_theme_follows_the_system_until_it_is_chosen(new_page, served):
    page = new_page(color_scheme="dark")
    page.goto(f"{served.url}/browse")
    expect(page.locator("tbody tr")).to_have_count(7)
    ink = f"{GRAPH}.nodes().last().style('color')"
    dark = page.evaluate(ink)
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 28)")
    page.get_by_role("button", name="Light").click()
    assert page.evaluate(ink) != dark
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 246, 241)")


def test_the_api_page_describes_and_calls_the_routes(page, served):
    page.goto(f"{served.url}/docs")
    route = page.locator(".route", has_text="/api/score")
    route.locator("summary").click()
    expect(route).to_contain_text("log_probability")
    route.get_by_role("button", name="Send").click()
    expect(route.locator("pre")).to_contain_text('"object": "fruit"')


def test_a_token_is_asked_for_and_stays_out_of_urls(page, serving):
    token, urls = "a-token-of-enough-letters", []
    page.on("request", lambda request: urls.append(request.url))
    with serving(create_app(Service(), Access(token=token), warm=False)) as url:
        page.goto(f"{url}/browse")
        for attempt, answer in (("wrong", "That token was refused"), (token, "No knowledge base is open")):
            page.get_by_label("Token").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.get_by_text(answer)).to_be_visible()
    assert not any(token in each for each in (*urls, page.url))
