import io
import re
from array import array
from dataclasses import replace
from unittest.mock import ANY

import numpy as np
import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

import orchestrator
from core_ext.pen import DRAWING
from core_ext.reel import Reel
from orchestrator.replay.film import SLOT_COLOURS, TEAM, Film, Layer, Look, Shape, box
from orchestrator.replay.replay import Replay
from orchestrator.tinyhold import Bot, Match
from tests.replay.conftest import command

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)>{{ 1 }}"


@pytest.fixture
def watch(page, tmp_path):
    def watch(replay, tick=0):
        page.goto(f"{replay.save(tmp_path / 'replay.html').as_uri()}#tick={tick}")
        at_tick(page, tick)

    return watch


def drawn(page):
    """An action shows in the next frame, and a canvas gets its size just after that one."""
    for _ in range(2):
        page.evaluate("new Promise(requestAnimationFrame)")
    return page


def at_tick(page, tick):
    expect(page.locator("#clock")).to_have_text(re.compile(f"tick {tick}$"))
    drawn(page)


def point(page, film, x, y):
    """Where a place in tiles is on the page, while the whole map is in view."""
    field = page.locator("#field").bounding_box()
    zoom = min(field["width"] / film.width, field["height"] / film.height)
    return (
        field["x"] + field["width"] / 2 + (x - film.width / 2) * zoom,
        field["y"] + field["height"] / 2 + (y - film.height / 2) * zoom,
    )


def screen(page):
    return Image.open(io.BytesIO(drawn(page).screenshot())).convert("RGB")


def field(page):
    return drawn(page).evaluate("field.toDataURL()")


def card(page):
    expect(page.locator("#inspector")).to_be_visible()
    cells = drawn(page).locator("#inspector :is(dt, dd)").all_text_contents()
    return dict(zip(cells[::2], cells[1::2], strict=True))


def test_play_speed_scrubbing_and_keys(page, watch, run, game):
    watch(run.replay(game.game_id))
    page.locator("#scrubber").fill("1001")
    for key, tick in [("ArrowRight", 1004), ("ArrowLeft", 1000), ("Shift+ArrowRight", 1303)]:
        page.keyboard.press(key)
        at_tick(page, tick)
    page.select_option("#speed", "0.25")  # so that the game cannot end before it is paused
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Pause")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_text("Play")
    page.select_option("#speed", "64")
    page.click("#play")
    at_tick(page, game.ticks)
    expect(page.locator("#play")).to_have_text("Play")
    page.locator("#gauges canvas").first.click(position={"x": 1, "y": 20})
    assert int(drawn(page).input_value("#scrubber")) < game.ticks / 50
    assert page.locator("#gauges output").first.text_content()


def test_a_click_graphs_and_logs_show_what_the_bot_saw(page, watch, run, game):
    replay, match = run.replay(game.game_id), Match.load(run, game.game_id, 2000)
    watch(replay, 2000)
    view = match.view(0)
    for entity in (view.own("castle")[0], view.enemies("army")[-1]):
        page.mouse.click(*point(page, replay.film, entity.x / 256, entity.y / 256))
        facts = card(page)
        assert page.text_content("#inspector h2") == entity.type
        assert (facts["Id"], facts["Health"]) == (str(entity.id), f"{entity.hp} / {entity.max_hp}")
    gold = [f"{player['gold']:,}" for player in match.snapshot()["players"]]
    assert (
        page.locator("#gauges figure", has_text="Gold").locator("output").all_text_contents()
        == gold
    )
    assert (
        page.locator("#logs figure", has_text="purse").locator("output").text_content() == gold[0]
    )
    board = {
        row.locator("th").text_content(): row.locator("td").all_inner_texts()
        for row in page.locator("#scoreboard tr").all()
    }
    views = [match.view(slot) for slot in (0, 1)]
    assert board["Gold"] == gold
    assert board["Population"] == [f"{view.pop} / {view.pop_cap}" for view in views]
    for kind in ("pawn", "warrior", "archer"):
        assert board[kind] == [str(len(view.own(kind))) for view in views]
    assert page.locator("#gauges figure b").all_text_contents()[:2] == list(replay.sides)
    assert page.locator("#story .plot time").all_text_contents()[:2] == ["0:00", "1:00"]
    page.keyboard.press("Home")
    expect(page.locator("#inspector")).to_contain_text("Appears")


def test_a_card_has_the_last_order_and_its_fate(page, watch, tmp_path):
    class Fickle(Bot):
        def on_turn(self, view):
            first, second = view.own("pawn")[:2]
            if view.tick == 8:
                view.move(first, (10, 10))
                view.stop(first)
                view.move(second, (12, 11))
                for _ in range(2):
                    view.build(view.own("pawn")[2], "farm", view.find_site("farm", view.home))

    options = {"seeds": 1, "max_ticks": 40, "workers": 0, "out": tmp_path / "run"}
    run = orchestrator.run([Fickle, "idle"], "random-open-32", **options)
    game_id = run.games.query("bot_b == 'idle'").game_id.item()
    view = Match.load(run, game_id).view(0)
    pieces = [*view.own("pawn")[:3], view.own("castle")[0]]
    watch(run.replay(game_id), 12)
    cards = {}
    while len(cards) < len(view.own()):
        page.keyboard.press("n")
        facts = card(page)
        cards[int(facts["Id"])] = facts.get("Last order"), facts.get("Its fate")
    assert [cards[piece.id] for piece in pieces] == [
        ("stop, given at 0:00 (tick 8)", "carried out"),
        ("move to 12, 11, given at 0:00 (tick 8)", "carried out"),
        (ANY, run.orders([game_id]).fate.iloc[-1]),
        ("none yet", None),
    ]


def test_zoom_keeps_what_is_under_the_pointer_and_dragging_pans(page, watch, run, game):
    replay, mine = run.replay(game.game_id), Match.load(run, game.game_id).view(0).mines()[0]
    watch(replay)
    whole, (x, y) = field(page), point(page, replay.film, mine.x / 256, mine.y / 256)

    def zoom_in():
        page.mouse.move(x, y)
        page.mouse.wheel(0, -600)  # returns before the page has seen it
        page.wait_for_function("whole => field.toDataURL() !== whole", arg=whole)

    zoom_in()
    page.click("#fit")
    assert field(page) == whole
    zoom_in()
    page.mouse.down()
    page.mouse.move(500, 400)
    page.mouse.up()
    expect(drawn(page).locator("#inspector")).to_be_hidden()
    page.mouse.click(500, 400)
    assert card(page)["Id"] == str(mine.id)


def test_the_field_at_a_tick_does_not_depend_on_the_way_there(page, watch, run, game):
    watch(run.replay(game.game_id), 2500)
    direct = field(page)
    for tick in (game.ticks, 0, 2500):
        page.locator("#scrubber").fill(str(tick))
        assert (field(page) == direct) == (tick == 2500)


def test_names_errors_and_logs_stay_text(page, watch):
    logs = [(0, 0, MARKUP, MARKUP), (1, 0, "odd", float("nan")), (1, 0, "half", "\ud800")]
    logs += [(0, 0, f"name {number}", -number) for number in range(70)]
    film = Match("random-open-32").watch(0).film
    replay = Replay(film, (MARKUP, "São Tomé"), MARKUP, MARKUP, {0: MARKUP}, logs)
    watch(replay)
    assert page.title() == f"{MARKUP} vs São Tomé"
    assert page.text_content("pre") == MARKUP
    assert page.locator("#logs output").all_text_contents()[:3] == [MARKUP, "nan", "\\ud800"]
    assert "13 more names" in page.text_content("#logs")
    assert page.locator("img").count() == 0
    assert replace(replay, sides=("\a\n" * 500, "$a_$")).picture(0).width < 1000


def test_unit_types_equal_lines_and_light_labels_can_be_told_apart(page, watch):
    match, kinds = Match("blank"), ("warrior", "spearman", "archer", "monk")
    for number, kind in enumerate(kinds):
        match.place(kind, 0, (12 + 3 * number, 16))
    places = [(unit.x / 256, unit.y / 256) for unit in match.view(0).own("army")]
    label = 0, 0, DRAWING, '[["label", "#ffffff", 4224, 5248, "Hold here"]]'
    watch(replay := replace(match.watch(8), logs=[label]), 4)
    shown = screen(page)
    shades = [shown.convert("L").getpixel(point(page, replay.film, *at)) for at in places]
    assert len(shades) == len(kinds)
    assert min(np.diff(sorted(shades))) > 30
    x, y = point(page, replay.film, 16.5, 20.5)
    assert shown.convert("L").crop((x - 20, y - 5, x + 20, y + 5)).getextrema()[0] < 20
    close = replay.picture(4, size=400, area=(14, 18, 19, 23)).convert("L")
    assert close.crop((190, 245, 234, 259)).getextrema()[0] < 20
    gold = Image.open(io.BytesIO(page.locator("#gauges canvas").first.screenshot())).convert("RGB")
    for colour in SLOT_COLOURS[:2]:  # a thin line covers three quarters of a pixel
        assert abs(np.array(gold, int) - ImageColor.getrgb(colour)).sum(axis=2).min() < 150


def test_a_short_game_plays_slowly_enough_to_be_seen(run, game):
    def speed(replay):
        return re.search(r'value="([\d.]+)" selected', replay.html())[1]

    assert (speed(run.replay(game.game_id)), speed(Match("blank").watch(500))) == ("8", "1")


def test_a_replay_plays_inside_a_notebook_page(page, run, game):
    page.set_content(run.replay(game.game_id)._repr_html_())
    frame = page.frame_locator("iframe")
    expect(frame.locator("#clock")).to_contain_text("tick 0")
    frame.locator("#play").click()
    expect(frame.locator("#clock")).not_to_contain_text("tick 0")


def test_one_click_leads_from_the_report_to_a_replay(page, run):
    command("report", "run")
    page.goto((run.path / "report.html").resolve().as_uri())
    link = page.get_by_role("link", name="Watch").first
    tick = link.get_attribute("href").partition("#tick=")[2] or 0
    link.click()
    at_tick(page, tick)


def test_another_game_gets_the_page_and_pictures_from_a_film_alone(page, watch):
    reel = Reel()
    runner = reel.new_thing()
    for tick in range(11):
        reel.show(tick, runner, (10 + 10 * tick, 30), 0, slot=1)
    look = Look("runner", Layer.PIECES, [Shape(box(-0.5, -0.5, 0.5, 0.5), TEAM)])
    readings = array("i", [0, 0, 0, 10, 3, 7]).tobytes()
    film = Film(
        12, 6, 10, bytes(72), ["#ffffff"], [look], reel.rows(), 2, ["Laps"], readings, 1, ""
    )
    replay, orange = Replay(film, ("a", "b"), "track", "b wins"), ImageColor.getrgb(SLOT_COLOURS[1])
    watch(replay, 5)
    assert screen(page).getpixel(point(page, film, 6, 3)) == orange
    assert screen(page).getpixel(point(page, film, 1, 3)) == (255, 255, 255)
    assert replay.picture(5, size=600).getpixel((312, 202)) == orange
