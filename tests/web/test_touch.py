"""The pages on a touch screen, in Chromium and in Firefox."""

import pytest

import orchestrator
from tests.tabs import any_browser, tab  # noqa: F401

pytestmark = pytest.mark.slow


def test_a_phone_follows_the_run_and_opens_a_version(tab, auction, tmp_path, serve):  # noqa: F811
    options = {"game": auction.name, "seeds": 2, "workers": 0, "out": tmp_path}
    orchestrator.run("fair,even", **options)
    tab.open(serve(tmp_path).address, (390, 664))
    run = orchestrator.run("fair,even,random", **options)
    tab.wait_for("document.querySelector('.sheet').querySelectorAll('a').length === 3")
    assert tab.each(".sheet a")[:3] == run.ratings().bots
    tab.point("#figure-ranking")
    tab.wait_for("document.querySelectorAll('.narrow text').length")
    assert (tab.box(".wide")["width"], 0 < tab.box(".narrow svg")["width"] < 390) == (0, True)
    tab.follow(".sheet a")
    tab.wait_for("document.querySelector('#record')")
    assert tab.first("h1") == run.ratings().bots[0]
