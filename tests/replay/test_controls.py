"""The replay page by touch and by keyboard, in both browsers."""

import shutil
from dataclasses import replace
from itertools import combinations

import pytest

import orchestrator
from orchestrator.analysis.report import write_report
from orchestrator.replay.replay import verdict
from orchestrator.tinyhold import Match
from tests.replay.watching import at_tick, card, field, spot, tick_of, watch
from tests.tabs.chromium import ChromiumTab
from tests.tabs.tab import DESKTOP, LANDSCAPE, PORTRAIT, stroke

pytestmark = pytest.mark.slow

TICK = 2000


@pytest.fixture(scope="module")
def stored(original, tmp_path_factory):
    run = orchestrator.load(shutil.copytree(original, tmp_path_factory.mktemp("x") / "y") / "run")
    write_report(run)
    return run, run.games.query("bot_b == 'archers'").game_id.item()


@pytest.fixture(scope="module")
def replay(stored):
    return stored[0].replay(stored[1])


@pytest.fixture(scope="module")
def path(stored, replay):
    return replay.save(stored[0].path / "replays" / "watched.html")


@pytest.fixture(scope="module")
def view(stored):
    return Match.load(*stored, TICK).view(0)


def test_a_pinch_zooms_about_the_fingers_and_one_finger_pans(tab, path, replay, view):
    watch(tab, path, TICK, PORTRAIT)
    mine = view.nearest(view.mines(), (view.width / 2, view.height / 2))
    whole, (x, y) = field(tab), spot(tab, replay.film, mine.x, mine.y)
    spread = stroke((x - 10, y), -30, 0), stroke((x + 10, y), 30, 0)
    tab.touch(*spread)
    assert field(tab) != whole
    tab.touch(stroke((x, y), 40, 30))
    assert card(tab) is None
    tab.tap((x + 40, y + 30))
    assert card(tab)["Id"] == str(mine.id)
    tab.tap("#close-card")
    tab.touch(stroke((60, y), 110, 0), stroke((290, y), -110, 0))
    assert field(tab) == whole
    assert tab.evaluate("visualViewport.scale") == 1


@pytest.mark.parametrize("graph", ["#story canvas", "#gauges canvas"])
def test_scrolling_over_a_graph_does_not_seek_but_a_tap_or_a_drag_does(tab, path, replay, graph):
    watch(tab, path, TICK, PORTRAIT)
    start = tab.point(graph, 0.9)
    scrolled = tab.first("aside", "scrollTop")
    tab.touch(stroke(start, -8, -60))
    assert tick_of(tab) == TICK
    if isinstance(tab, ChromiumTab):
        assert tab.first("aside", "scrollTop") > scrolled
    last = replay.span[1]
    tab.tap(tab.point(graph, 0.75))
    assert tick_of(tab) == pytest.approx(0.75 * last, abs=last / 100)
    tab.touch(stroke(tab.point(graph, 0.75), -tab.box(graph)["width"] / 2, 4))
    assert tick_of(tab) == pytest.approx(0.25 * last, abs=last / 100)


@pytest.mark.parametrize("size", [PORTRAIT, LANDSCAPE], ids=str)
def test_on_a_phone_all_is_in_reach_and_the_card_hides_nothing(tab, path, replay, view, size):
    watch(tab, path, TICK, size)
    before, castle = tab.box("#field"), view.own("castle")[0]
    tab.tap(spot(tab, replay.film, castle.x, castle.y))
    assert "Id" in card(tab)
    assert tab.box("#field") == before
    assert min(before["width"], before["height"]) > 230
    assert tab.box("aside")["height"] > 70

    buttons = ["#play", "#step-back", "#step-on", "#speed", "#zoom-in", "#fit", "#close-card"]
    parts = [*buttons, "#field", "#scrubber", "#clock", "#inspector dl", "aside", "header a"]
    boxes = {part: tab.box(part) for part in parts}
    for part, box in boxes.items():
        assert 0 <= box["left"] < box["right"] <= size[0], part
        assert 0 <= box["top"] < size[1], part
        assert part not in buttons or (box["bottom"] <= size[1] and box["height"] >= 40), part
    for (one, a), (other, b) in combinations(boxes.items(), 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) <= 4, (one, other)

    tab.tap("#close-card")
    assert card(tab) is None
    for button, tick in [("#step-on", 4), ("#step-on", 8), ("#step-back", 4)]:
        tab.tap(button)
        at_tick(tab, TICK + tick)
    tab.tap("#play")
    tab.wait_for(f"scrubber.value > {TICK + 4}")


def test_every_control_works_by_keyboard(tab, path, replay):
    watch(tab, path, TICK)
    whole, reached = field(tab), []

    def tab_to(selector):
        while not tab.evaluate(f"document.activeElement.matches('{selector}')"):
            tab.press("Tab")
            reached.append(selector)
            assert len(reached) < 40, selector

    tab_to("header a")
    tab_to("#zoom-in")
    tab.press("Space")
    zoomed = field(tab)
    assert (zoomed != whole, tab.first("#play")) == (True, "Play")
    tab.press("d", "s")
    assert field(tab) != zoomed
    tab_to("#fit")
    tab.press("Enter")
    assert field(tab) == whole
    tab_to("#step-on")
    tab.press("Space", "Enter")
    at_tick(tab, TICK + 8)
    tab_to("#speed")
    tab.press("Home", "ArrowDown")
    assert (tab.first("#speed", "value"), tick_of(tab)) == ("0.5", TICK + 8)
    tab_to("#scrubber")
    tab.press("ArrowLeft", "ArrowLeft")
    at_tick(tab, TICK)
    tab_to("#orders")
    tab.press("Space")
    assert (tab.first("#orders", "checked"), tab.first("#play")) == (False, "Play")
    tab_to("#story summary")
    tab.press("Space", "Tab", "Space")
    at_tick(tab, replay.story.battles[0].tick)

    tab.press("n")
    first = card(tab)["Id"]
    tab.press("n")
    assert card(tab)["Id"] != first
    tab.press("Shift+N")
    assert card(tab)["Id"] == first
    tab.press("Escape")
    assert card(tab) is None


def test_space_plays_after_a_button_was_clicked(tab, path):
    watch(tab, path)
    tab.click("#step-on")
    tab.press("Space")
    tab.wait_for("scrubber.value > 8")


@pytest.fixture(scope="module")
def close_game(tmp_path_factory):
    run = orchestrator.run("rush,spears", seeds=2, workers=0, out=tmp_path_factory.mktemp("close"))
    replay = max(map(run.replay, run.games.game_id), key=lambda it: len(it.story.turning_points))
    return replay, replay.save(run.path / "close.html")


@pytest.mark.parametrize("size", [DESKTOP, LANDSCAPE], ids=str)
def test_turning_points_by_key_and_button(tab, close_game, size):
    replay, path = close_game
    watch(tab, path, 0, size)
    points = [point for point in replay.story.turning_points if point.tick]
    for point in points:
        tab.press("t") if size == DESKTOP else tab.tap("#next-turn")
        at_tick(tab, point.tick)
        assert point.told[point.cost[1] > point.cost[0]] in "".join(
            tab.each("#turning-points .now")
        )
    tab.press("End")
    assert sorted(tab.each("#story output")) == ["", f"+{abs(replay.story.lead[-1]):,}"]
    tab.press("Shift+T")
    at_tick(tab, points[-1].tick)


def test_a_phone_shows_the_whole_heading_and_the_sentence_of_next(tab, close_game, tmp_path):
    sides = ("a-bot-with-a-long-name:wave=12", "another-long-name@league")
    replay = replace(close_game[0], sides=sides, verdict=verdict(sides, "drill", 0.56))
    watch(tab, replay.save(tmp_path / "long.html"), 0, PORTRAIT)
    for size in ("Width", "Height"):
        assert tab.each("header", f"scroll{size}") == tab.each("header", f"client{size}")
    assert max(tab.each("header *", "getBoundingClientRect().right")) <= PORTRAIT[0]
    for _ in replay.story.turning_points[1:]:
        tab.tap("#next-turn")
        told, button = tab.box("#turning-points .now"), tab.box("#next-turn")
        assert tab.box("aside")["top"] - 1 <= button["top"] < told["top"]
        assert told["bottom"] <= PORTRAIT[1] + 1


def test_the_address_follows_the_tick_through_a_reload_and_the_history(tab, stored):
    tab.open((stored[0].path / "report.html").resolve().as_uri())
    tab.follow("a[href^=replays]")
    tab.wait_for("document.getElementById('tick')?.textContent")
    tab.press("Home", "Shift+ArrowRight", "Shift+ArrowRight")
    tab.wait_for("location.hash === '#tick=606'")
    tab.reload()
    at_tick(tab, 606)
    tab.go(-1)
    tab.wait_for("document.title.endsWith('report')")
    tab.go(1)
    at_tick(tab, 606)
    tab.follow("header a")
    tab.wait_for("document.title.endsWith('report')")
    tab.go(-1)
    at_tick(tab, 606)


def test_the_legend_explains_lines_and_bars(tab, path, replay):
    watch(tab, path)
    for act, is_open in (
        (lambda: tab.click("header button"), True),
        (lambda: tab.press("?"), False),
    ):
        act()
        assert tab.first("#guide", "matches(':popover-open')") == is_open
    legend = "\n".join(tab.each("#legend li"))
    assert all(order.name in legend for order in replay.film.orders if order.colour)
    assert "Below the timeline, the losses of archers" in legend
    assert "Health" in legend
    assert "rgb(200, 30, 74)" in tab.each("#legend .line", "style.color")


def test_only_a_page_in_a_run_with_a_report_links_to_it(run, game):
    def link(name):
        page = run.replay(game.game_id).save(name).read_text()
        return page.partition('<a href="')[2].partition('"')[0]

    assert link("run/replays/a.html") == ""
    (run.path / "report.html").touch()
    pages = ["run/replays/a.html", "run/a.html", "elsewhere.html"]
    assert list(map(link, pages)) == ["../report.html", "report.html", ""]
