import shutil

import pytest

from tests.system import lacking

# Playwright adds --no-sandbox itself. The browser is to reach nothing but the tests' servers.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: while Playwright is open, asyncio.run cannot be called."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        lacking("Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def open_page(browser):
    """Any error in a page's script, or anything that its policy blocks, fails the test."""
    pages, errors = [], []

    def open_page(url, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert errors == []
