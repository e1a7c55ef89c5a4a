import json
import os
import shutil
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest

from gumption.graph.edges import Edge
from gumption.graph.files import create_graph
from gumption.server.app import create_app
from gumption.server.loaders import Loaders
from gumption.server.running import address, listen, server_of
from gumption.server.service import Service

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
MARKUP = "<img src=x onerror=alert(1)>"
EDGES = [
    Edge("kettle", "UsedFor", "boil water"),
    Edge("kettle", "AtLocation", "kitchen"),
    Edge("kettle", "MadeOf", "steel", origin="new_node", plausibility=0.9, probability=0.2, hop=1),
    Edge("kettle", "CapableOf", "sing", origin="new_node", plausibility=0.6, probability=0.1, hop=1),
    Edge("kettle", "IsA", "fish", origin="new_node", plausibility=0.1, probability=0.05, hop=1),
    Edge("kitchen", "PartOf", "house", origin="new_edge", plausibility=0.8, probability=0.3, hop=2),
    Edge("PersonX lends PersonY a pan", "oWant", "to cook for PersonX"),
    Edge(MARKUP, MARKUP, f"=1+1 {MARKUP}", origin="stated", model=MARKUP),
]
BOOK = f"""Her hands were as cold as ice. The lake was as cold as ice {MARKUP} that year.
His face was as hard as a rock. The bed was as soft as a cloud."""


@pytest.fixture(scope="session")
def kitchen(tmp_path_factory):
    with create_graph(path := tmp_path_factory.mktemp("graphs") / "kitchen.kb") as writer:
        writer.add(EDGES)
        writer.set_threshold(0.5)
        writer.link(
            [(EDGES[-1], writer.add_sentence(writer.add_document(MARKUP), 0, 9, f"See {MARKUP}."), 1)]
        )
    return path


@pytest.fixture(scope="session")
def served(bundled, kitchen, tiny, tiny_encoder, serving, tmp_path_factory):
    """A running server's `url` and `service`, and the objects behind it.

    The knowledge model and the finder are the bundled ones. The models behind the simile base are random.
    """
    from gumption.similes.api import Similes
    from gumption.similes.base.building import build_similes
    from gumption.similes.finding.finder import Finder

    folder = tmp_path_factory.mktemp("similes")
    model = shutil.copytree(tiny("llama"), folder / "model")
    (model / "knowledge.json").write_text(json.dumps({"format": 1, "relations": {"HasProperty": "is"}}))
    (folder / "book.txt").write_text(BOOK)
    trust = {"stated": 2, "implied": 1, "mask": 0.1, "knowledge": 0.1}
    (weights := folder / "weights.json").write_text(
        json.dumps({"format": 1, "explain": trust, "suggest": trust})
    )
    models = {"mask": tiny_encoder(), "model": model, "precision": "exact", "device": "cpu"}
    build_similes(folder / "book.txt", base := folder / "book.kb", **models)
    similes, finder = Similes.open(base, weights=weights, **models), Finder.open(precision="exact")

    class Prepared(Loaders):
        knowledge = bundled

        def finder(self):
            return finder

        def similes(self, path, sharing):
            return similes

    service = Service([kitchen, base], loaders=Prepared())
    with serving(create_app(service)) as url:
        yield SimpleNamespace(url=url, service=service, model=bundled, finder=finder, similes=similes)


@pytest.fixture(scope="session")
def serving():
    """`with serving(app) as url` runs an application on a free loopback port."""

    @contextmanager
    def serve(app):
        server = server_of(app)
        with listen("127.0.0.1", 0) as listener:
            url = address(listener)
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            try:
                yield url
            finally:
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture(scope="package")
def browser():
    """One Chromium for all the pages' tests. Without one they are skipped, except in CI."""
    names = filter(None, (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"))
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH or in $CHROMIUM")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=QUIET) as it:
        yield it


@pytest.fixture
def new_page(browser):
    """Opens pages with these options of a browser context, each with storage of its own.

    The test fails on a script error, a breach of the security policy, an alert or a request to another host.
    """
    faults = []

    def check(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def open_page(**options):
        defaults = {"viewport": {"width": 1400, "height": 900}, "reduced_motion": "reduce"}
        page = contexts.enter_context(browser.new_context(**defaults | options)).new_page()
        page.on("console", check)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda each: "//127.0.0.1:" in each.url or faults.append(each.url))
        return page

    with ExitStack() as contexts:
        yield open_page
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
