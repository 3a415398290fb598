"""The pages in a real browser, against a league that is being played."""

import re
import shutil
from contextlib import chdir
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import orchestrator
from orchestrator.store.manifest import archive_path
from orchestrator.web.export import export
from orchestrator.web.server import serving
from tests.browser import PATIENCE, browser  # noqa: F401
from tests.tournament.support import Driver
from tests.web.support import HOSTILE, SOURCE

pytestmark = pytest.mark.slow
PHONE = {"width": 390, "height": 664}


@pytest.fixture
def tab(browser):  # noqa: F811
    """Fails the test if a script throws, a dialog opens or another host is asked for."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    own = ("http://127.0.0.1:", "data:", "file:")
    page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked))
    yield page
    page.close()
    assert not faults


def load_panels(tab):
    for panel in tab.locator(".panel").all():
        if panel.is_visible():
            panel.scroll_into_view_if_needed()
            expect(panel).not_to_have_attribute("aria-busy", "true")
    expect(tab.locator(".retry")).to_have_count(0)


def tab_to(tab, selector):
    target = tab.locator(selector).first
    for _ in range(100):
        tab.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the Tab key does not reach {selector}")


def test_a_league_from_its_first_game_on(tab, tmp_path):
    with chdir(tmp_path):
        Path("mine.py").write_text(SOURCE)
        settings = {"bots": "rush,archers", "maps": "random-open-32", "max_ticks": 8000}
        (league := orchestrator.League("league", min_games=40, **settings)).add("mine.py")
        with serving(tmp_path / "league", 0) as address:
            tab.goto(address)
            tab.evaluate("window.isTheSamePage = true")
            expect(tab.locator("#league")).to_contain_text("orchestrate league run")
            tab.get_by_role("link", name="archers").first.focus()

            with Driver("league", "run", "--out", "league", "--workers", "0"):
                expect(tab.locator("#league tr", has_text="mine-1")).to_contain_text(" to ")
                expect(tab.locator("#chart img")).to_have_attribute("alt", "Strength by version")
                expect(tab.locator(":focus")).to_have_text("archers")

                Path("mine.py").write_text(SOURCE.replace("% 3 == 0", "< 0"))
                league.add("mine.py", note=f"no crash {HOSTILE}")
                newcomer = tab.locator("#league tr", has_text="mine-2")
                expect(newcomer).to_contain_text(f"no crash {HOSTILE}")
                expect(newcomer).to_contain_text(" to ")
                expect(tab.locator("#league")).to_contain_text("Newest: mine-2, mine-1")
                league.retire("mine-1")
                expect(tab.locator("#league tr", has_text="mine-1")).to_contain_text("retired")
                assert tab.evaluate("window.isTheSamePage")

                newcomer.get_by_role("link").first.click()
                expect(tab.locator(".note")).to_have_text(f"no crash {HOSTILE}")
                tab.get_by_role("link", name="Changes").click()
                expect(tab.locator("tr.added")).to_contain_text("view.seed < 0")
                tab.get_by_role("link", name="mine-1").click()
                tab.locator("#failures").scroll_into_view_if_needed()
                expect(tab.locator("#failures pre")).to_contain_text(HOSTILE)
                tab.locator("#failures a").click()
                expect(tab.locator("#clock")).to_contain_text(":")


def test_unticking_live_keeps_the_page_still(tab, auction, tmp_path, serve):
    options = {"game": auction.name, "workers": 0, "out": tmp_path}
    orchestrator.run("fair,even", seeds=2, **options)
    tab.goto(serve(tmp_path).address)
    tab.get_by_label("Live").uncheck()
    edition = tab.locator("body").get_attribute("data-edition")
    orchestrator.run("fair,even,random", seeds=2, **options)
    for _ in range(2):
        tab.wait_for_event("response", lambda got: "state" in got.url and edition not in got.text())
    expect(tab.locator("#ranking tbody tr")).to_have_count(2)
    tab.get_by_label("Live").check()
    expect(tab.locator("#ranking tbody tr")).to_have_count(3)


def test_games_are_filtered_and_watched_by_keyboard(tab, site):
    tab.goto(site.address)
    tab_to(tab, "nav a[href='/games']")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/games")
    for control, typed in (("[name=bot]", "m"), ("summary", " "), ("[name=log]", "luck")):
        tab_to(tab, control)
        tab.keyboard.type(typed)
    tab_to(tab, "[name=value]")
    tab.keyboard.type("9\n")
    tab.wait_for_url(f"{site.address}games?bot=mine&log=luck&value=9")
    wanted = site.get("/panel/listing", bot="mine", log="luck", value=9).game_ids
    expect(tab.locator("#listing tbody tr")).to_have_count(len(wanted))
    expect(tab.locator("[name=bot]")).to_have_value("mine")
    tab_to(tab, "#listing td a")
    tab.keyboard.press("Enter")
    tab.wait_for_url(re.compile(f"replay.id={wanted[0]}"))
    expect(tab.locator("#clock")).to_contain_text(":")


def test_no_page_is_wider_than_a_phone(tab, run, site):
    tab.set_viewport_size(PHONE)
    game = f"game?id={run.games['game_id'][0]}"
    for path in ("", "version?bot=mine", "source?bot=mine", "games?bot=mine&log=luck", game, "no"):
        tab.goto(site.address + path)
        load_panels(tab)
        assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path


def test_failures_say_what_to_do_and_pages_recover(tab, run, copy):
    (archive := archive_path(copy, code := run.manifest.bots["mine"].code)).unlink()
    with serving(copy, 0) as address:
        tab.goto(f"{address}source?bot=mine")
        expect(tab.locator("#diff")).to_contain_text(f"Cannot read {archive}")
        shutil.copy(archive_path(run.path, code), archive)
        tab.get_by_role("button", name="Try again").click()
        expect(tab.locator("#diff")).to_contain_text("class Mine(Rush)")
    expect(tab.locator("#trouble")).to_contain_text("The server does not answer")
    with serving(copy, urlsplit(address).port):
        expect(tab.locator("#trouble")).to_be_hidden()


def test_an_export_works_from_a_folder(tab, run, tmp_path):
    list(export(run.path, tmp_path, with_source=False, replays=30))
    tab.goto((tmp_path / "index.html").as_uri())
    tab.get_by_role("link", name="mine").first.click()
    tab.get_by_role("link", name="Watch").first.click()
    expect(tab.locator("#clock")).to_contain_text(":")
    tab.get_by_role("link", name="Results").click()
    expect(tab.locator("h1")).to_have_text("Standings")


def test_a_first_look_stands_until_the_explanation_has_come(tab, run):
    held = []
    tab.route("**/panel/explanation?*", lambda request: held.append(request))
    with serving(run.path, 0) as address:
        tab.goto(f"{address}version?bot=mine")
        (panel := tab.locator("#explanation")).scroll_into_view_if_needed()
        expect(panel).to_contain_text("This is a first look")
        expect(panel).to_have_attribute("aria-busy", "true")
        while not held:
            tab.wait_for_timeout(20)
        held[0].continue_()
        expect(panel).to_contain_text(run.explain(bot="mine").headline)
        expect(panel).not_to_contain_text("first look")
