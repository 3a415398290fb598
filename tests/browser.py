"""Headless Chromium, for tests of pages. tests/tabs drives Firefox as well."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # milliseconds, so that a busy machine fails no test
expect.set_options(timeout=PATIENCE)


@contextmanager
def chromium():
    program = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[offline])


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, the console complains or the network is asked for."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda asked: asked.url[:5] in ("file:", "data:") or faults.append(asked))
    yield page
    page.close()
    assert not faults
