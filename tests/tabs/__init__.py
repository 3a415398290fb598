"""The fixture `tab` runs a test in Chromium and in Firefox, with keys, a mouse and fingers."""

import pytest

from tests import browser
from tests.tabs.chromium import ChromiumTab
from tests.tabs.firefox import FirefoxTab, started


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def any_browser(request, tmp_path_factory):
    if request.param == "chromium":
        with browser.chromium() as running:
            yield ChromiumTab(running)
    else:
        with started(tmp_path_factory.mktemp("profile")) as socket:
            yield FirefoxTab(socket)


@pytest.fixture
def tab(any_browser):
    """Fails the test if a script throws. A module that uses it cannot use `page` too."""
    any_browser.faults.clear()
    yield any_browser
    assert not any_browser.faults
