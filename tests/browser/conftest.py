"""A real browser, and a real server with empty drafts for each test."""

import pytest
from editing import PHOTO, running

from automatte.models import semantic


@pytest.fixture(scope="module")
def browser():
    from browsing import CHROMIUM, OFFLINE, PATIENCE_MS, expect
    from playwright.sync_api import sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def visit(browser):
    from browsing import PATIENCE_MS, Tab, expect

    contexts, faults = [], []

    def open_tab(client, beside=None, prepare=lambda page: None, **options):
        """A tab opened `beside` another shares the browser's storage with it."""
        if beside is None:
            size = {"width": 900, "height": 620}
            contexts.append(browser.new_context(**{"viewport": size} | options))
        page = (beside.page.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        own = (client.address, "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked))
        prepare(page)
        page.goto(client.address)
        expect(page.locator("body")).not_to_have_attribute("data-phase", "loading")
        return Tab(page)

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(autouse=True)
def without_the_extra(monkeypatch):
    """With the pretrained models on disk, every photo would open with its subject found."""
    monkeypatch.setattr(semantic, "available", lambda: False)


@pytest.fixture
def image(tmp_path):
    (tmp_path / "ball.png").write_bytes(PHOTO)
    return tmp_path / "ball.png"


@pytest.fixture
def client(tmp_path, image):
    with running(tmp_path, image) as connected:
        yield connected
