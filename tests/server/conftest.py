import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest

from gumption.server.running import address, listen, server_of

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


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
