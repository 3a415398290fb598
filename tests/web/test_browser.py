"""The pages in a real browser, against a league that is being played."""

import re
import shutil
from contextlib import chdir
from importlib import import_module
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
    while waiting := tab.query_selector(".panel[aria-busy]:visible"):
        waiting.evaluate("panel => panel.scrollIntoView()")
        tab.wait_for_function("panel => !panel.hasAttribute('aria-busy')", arg=waiting)
    expect(tab.locator(".retry")).to_have_count(0)


def tab_to(tab, selector):
    target = tab.locator(selector).first
    for _ in range(100):
        tab.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the Tab key does not reach {selector}")


def test_a_league_from_its_first_game_on(tab, tmp_path):
    def answer(question):
        return tab.locator(".answer", has_text=question).locator(".headline a")

    def row(name):
        return tab.locator(f'.sheet tr[data-key="{name}"]')

    with chdir(tmp_path):
        Path("mine.py").write_text(SOURCE)
        settings = {"bots": "rush,archers", "maps": "random-open-32", "max_ticks": 8000}
        (league := orchestrator.League("league", min_games=40, **settings)).add("mine.py")
        with serving(tmp_path / "league", 0) as address:
            tab.goto(address)
            tab.evaluate("window.isTheSamePage = true")
            expect(tab.locator("#findings")).to_contain_text("orchestrate league run")
            expect(answer("being played")).to_have_text("No")
            expect(row("mine-1")).to_contain_text("provisional")
            tab.get_by_role("link", name="archers").first.focus()

            with Driver("league", "run", "--out", "league", "--workers", "0") as player:
                expect(answer("being played")).to_have_text("Yes")
                expect(row("mine-1")).to_contain_text(re.compile(r"fails \d+%"))
                expect(answer("crashing")).to_have_text("Yes, mine-1")
                expect(tab.locator(":focus")).to_have_text("archers")

                # A newcomer comes while the pointer rests on a link.
                expect(tab.locator(".answer [aria-busy]")).to_have_count(0)
                (link := row("mine-1").get_by_role("link")).hover()
                place = link.bounding_box()
                Path("mine.py").write_text(SOURCE.replace("% 3 == 0", "< 0"))
                league.add("mine.py", note=f"no crash {HOSTILE}")
                expect(tab.locator("#findings h2").nth(1)).to_contain_text("4 versions")
                expect(tab.locator("#held")).to_be_visible()
                assert (link.bounding_box(), row("mine-2").count()) == (place, 0)
                tab.mouse.move(5, 5)
                expect(row("mine-2")).to_contain_text(f"no crash {HOSTILE}")
                expect(row("mine-2")).not_to_contain_text("provisional")
                player.kill()
                expect(answer("being played")).to_have_text("No")

            for question in ("is best", "newest gain", "How far", "lose to", "crashing"):
                expect(answer(question)).to_be_in_viewport()
            league.retire("mine-1")
            expect(row("mine-1")).to_contain_text("retired")
            expect(answer("is best")).to_have_text("mine-2")
            expect(answer("newest gain")).to_have_attribute("href", re.compile("against=mine-1"))
            assert tab.evaluate("window.isTheSamePage")

            expect(sureness := tab.locator("th", has_text="Better than next")).to_be_visible()
            tab.get_by_label("Built-ins").uncheck()
            expect(sureness).to_be_hidden()
            expect(tab.locator(".sheet tbody tr:visible")).to_have_count(2)
            tab.locator("#figure-strength").scroll_into_view_if_needed()
            point = tab.locator(".wide a:has(use, path)", has_text="mine-2")
            point.click()
            expect(tab.locator(".note")).to_have_text(f"no crash {HOSTILE}")
            expect(tab.get_by_label("Built-ins")).not_to_be_checked()
            tab.get_by_role("link", name="Changes").click()
            expect(tab.locator("tr.added")).to_contain_text("view.seed < 0")
            tab.get_by_role("link", name="mine-1").click()
            tab.get_by_role("link", name="Failures").click()
            expect(tab.locator("#failures pre")).to_contain_text(HOSTILE)
            tab.locator("#failures a").click()
            expect(tab.locator("#clock")).to_contain_text(":")


def test_a_sorted_table_and_an_open_traceback_stay_through_updates(tab, auction, tmp_path, serve):
    class Broken(import_module("auction.bots").Even):
        def bid(self, view):
            raise KeyError(view.lots)

    def names():
        return tab.locator("#ranking tbody a").all_text_contents()

    options = {"game": auction.name, "workers": 0, "out": tmp_path}
    orchestrator.run(["fair", "random", Broken], seeds=2, **options)
    address = serve(tmp_path).address
    tab.goto(f"{address}ratings")
    for _ in range(2):
        tab.locator("#ranking th", has_text="Elo").click()
    assert names() == orchestrator.load(tmp_path).ratings().bots[::-1]
    tab.mouse.move(5, 5)
    run = orchestrator.run(["fair", "random", Broken, "even"], seeds=2, **options)
    expect(tab.locator("#ranking tbody a")).to_have_text(run.ratings().bots[::-1])

    tab.goto(f"{address}failures?bot=Broken")
    shown = tab.locator("div.example").inner_html()
    orchestrator.run(["fair", "random", Broken, "even"], seeds=5, **options)
    expect(tab.locator("#failures summary")).to_contain_text("30 times")
    assert tab.locator("div.example").inner_html() == shown


def test_a_form_matches_its_page_after_back(tab, site):
    for path, name, later in (
        ("games?bot=mine", "bot", "other"),
        ("source?bot=mine", "against", "other"),
    ):
        tab.goto(site.address + path)
        before = tab.input_value(f"select[name={name}]")
        tab.select_option(f"select[name={name}]", later)
        tab.locator("form button").first.click()
        tab.wait_for_url(re.compile(f"{name}={later}"))
        tab.go_back()
        expect(tab.locator(f"select[name={name}]")).to_have_value(before)


def test_pages_work_under_a_proxys_prefix(tab, site):
    def forward(route):
        if "/proxy/8600/" not in route.request.url:
            return route.abort()
        return route.fulfill(response=route.fetch(url=route.request.url.replace("proxy/8600/", "")))

    tab.route("**/*", forward)
    tab.goto(f"{site.address}proxy/8600/")
    tab.get_by_role("link", name="mine").first.click()
    tab.get_by_role("link", name="Failures").click()
    expect(tab.locator("#failures pre")).to_contain_text(HOSTILE)
    assert tab.wait_for_event("response", lambda got: got.url.endswith("/8600/state")).ok
    tab.unroute_all(behavior="ignoreErrors")


def test_unticking_live_keeps_the_page_still(tab, auction, tmp_path, serve):
    options = {"game": auction.name, "workers": 0, "out": tmp_path}
    orchestrator.run("fair,even", seeds=2, **options)
    tab.goto(serve(tmp_path).address)
    tab.get_by_label("Live").uncheck()
    tab.get_by_role("link", name="Ratings").click()
    expect(tab.get_by_label("Live")).not_to_be_checked()
    edition = tab.locator("body").get_attribute("data-edition")
    orchestrator.run("fair,even,random", seeds=2, **options)
    for _ in range(2):
        tab.wait_for_event("response", lambda got: "state" in got.url and edition not in got.text())
    expect(tab.locator("#ranking tbody tr")).to_have_count(2)
    tab.get_by_label("Live").check()
    expect(tab.locator("#ranking tbody tr")).to_have_count(3)


def test_games_are_filtered_and_watched_by_keyboard(tab, site):
    tab.goto(site.address)
    tab_to(tab, "nav a[href='./games']")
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
    versus = "versus?bot=mine&against=other"
    for path in ("", "ratings", "version?bot=mine", versus, "games?bot=mine&log=luck", game, "no"):
        tab.goto(site.address + path)
        load_panels(tab)
        assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
        hidden = "boxes => boxes.filter((box) => box.scrollHeight > box.clientHeight + 1).length"
        assert tab.locator(".scroll").evaluate_all(hidden) == 0, path


def test_a_dark_system_gets_light_text_on_dark_pages(tab, run, site):
    def brightness(part):
        colours = tab.locator("html, body").evaluate_all(
            f"all => all.map((it) => getComputedStyle(it).{part})"
        )
        colour = [colour for colour in colours if not colour.startswith("rgba")][-1]
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    for path in ("", "source?bot=mine", f"replay?id={run.games['game_id'][0]}"):
        tab.goto(site.address + path)
        for scheme, is_dark in (("light", False), ("dark", True)):
            tab.emulate_media(color_scheme=scheme)
            assert (brightness("backgroundColor") < 60) == is_dark, path
            assert (brightness("color") > 200) == is_dark, path


def test_a_bots_name_stays_text_in_a_chart_and_a_sorted_table(tab, auction, tmp_path, serve):
    name = f"\"'&amp;</a></svg>{HOSTILE}"
    named = type(name, (import_module("auction.bots").Even,), {})
    orchestrator.run(["fair", named], game=auction.name, seeds=2, workers=0, out=tmp_path)
    tab.goto(serve(tmp_path).address)
    tab.locator(".sheet th", has_text="Bot").first.click()
    expect(tab.locator(".sheet").first.locator("a")).to_have_text([name, "fair"])
    load_panels(tab)
    expect(tab.locator("main img")).to_have_count(0)
    tab.locator("#figure-ranking .wide a:has(text)", has_text=name).click()
    expect(tab.locator("h1")).to_have_text(name)


def test_nothing_stands_where_a_panel_will_come(tab, site):
    held = []
    tab.route("**/panel/partings?*", lambda request: held.append(request))
    tab.goto(f"{site.address}versus?bot=mine&against=other")
    while not held:
        tab.wait_for_timeout(20)
    expect(below := tab.get_by_text("What changed since")).to_be_hidden()
    held[0].continue_()
    load_panels(tab)
    expect(below).to_be_visible()


def test_failures_say_what_to_do_and_pages_recover(tab, run, copy):
    (archive := archive_path(copy, code := run.manifest.bots["mine"].code)).unlink()
    with serving(copy, 0) as address:
        tab.goto(f"{address}source?bot=mine")
        expect(tab.locator("#diff")).to_contain_text(f"Cannot read {archive}")
        shutil.copy(archive_path(run.path, code), archive)
        tab.get_by_role("button", name="Try again").click()
        expect(tab.locator("#diff")).to_contain_text("class Mine(Rush)")
    port = urlsplit(address).port
    expect(tab.locator("#trouble")).to_contain_text(f"Run “orchestrate web {copy} --port {port}”")
    with serving(run.path, port):
        expect(tab.locator("#trouble")).to_contain_text("This port now serves another run")
    with serving(copy, port):
        expect(tab.locator("#trouble")).to_be_hidden()


def test_an_export_works_from_a_folder(tab, run, tmp_path):
    list(export(run.path, tmp_path, with_source=False, replays=30))
    tab.goto((tmp_path / "index.html").as_uri())
    tab.locator(".sheet th", has_text="Bot").first.click()
    expect(tab.locator(".sheet").first.locator("a")).to_have_text(["archers", "mine", "other"])
    tab.get_by_role("link", name="mine").first.click()
    tab.get_by_role("link", name="Watch").first.click()
    expect(tab.locator("#clock")).to_contain_text(":")
    tab.get_by_role("link", name="Results").click()
    expect(tab.locator("h1")).to_have_text("Overview")


def test_a_first_look_stands_until_the_explanation_has_come(tab, run):
    held = []
    tab.route("**/panel/explanation?*", lambda request: held.append(request))
    with serving(run.path, 0) as address:
        tab.goto(f"{address}why?bot=mine")
        (panel := tab.locator("#explanation")).scroll_into_view_if_needed()
        expect(panel).to_contain_text("This is a first look")
        expect(panel).to_have_attribute("aria-busy", "true")
        while not held:
            tab.wait_for_timeout(20)
        held[0].continue_()
        expect(panel).to_contain_text(run.explain(bot="mine").headline)
        expect(panel).not_to_contain_text("first look")
