import json
import pickle
import random
from collections import defaultdict

import pytest
from PIL import ImageColor

import orchestrator
from core_ext.pen import COLOURS, DRAWING, MARK, Pen
from orchestrator.replay.drawings import Drawings
from orchestrator.replay.film import SLOT_COLOURS
from orchestrator.store.records import storable
from orchestrator.tinyhold import Bot, Match
from tests.replay.watching import MARKUP, at_tick, colour_at, field, seek, spot, watch
from tests.tabs.tab import PORTRAIT

ARTIST = """
from tinyhold_bots.rush import Rush

class Artist(Rush):
    def on_turn(self, view):
        super().on_turn(view)
        if 96 <= view.tick < 192:
            view.draw.circle(view.home, 3, "red")
        if view.tick == 288:
            view.draw.mark("now")
            view.log(gold=view.gold)
"""
TUX_ARTIST = """
from tuxanci_bots.fighters import Hunter

class Artist(Hunter):
    def on_turn(self, view):
        super().on_turn(view)
        if 96 <= view.tick < 192:
            view.draw.circle(view.me, 30, "red")
            view.draw.line((1, 2), view.nearest_enemy())
        if view.tick == 288:
            view.draw.mark("now")
"""


def drawings(logs):
    found = defaultdict(list)
    for _, tick, name, value in logs:
        if name == DRAWING:
            found[tick] += json.loads(value)
    return found


def marks(logs):
    return [value for *_, name, value in logs if name == MARK]


def test_every_turn_shows_what_was_drawn_in_it_however_the_logs_are_read():
    chance, pen, drawn = random.Random(1), Pen(0, 0, []), {}
    for tick in range(0, 4000, 4):
        pen.start_turn(tick)
        drawn[tick] = [["circle", "", x, 0, 1] for x in range(chance.choice([0, 1, 2, 2, 2, 60]))]
        for _, _, x, y, radius in drawn[tick]:
            if chance.random() < 0.1:
                pen.flush()
            pen.circle((x, y), radius)
        if chance.random() < 0.05:
            pen = pickle.loads(pickle.dumps(pen))
    stored, shown = drawings(pen.flush()), []
    for tick, shapes in drawn.items():
        shown = stored.get(tick, shown)
        assert shown == shapes
    assert len(stored) < 0.9 * len(drawn)


def test_the_limits_are_kept_and_announced_and_leave_room_for_logs():
    pen = Pen(0, 0, [])
    for tick in range(1100):
        pen.start_turn(tick)
        pen.mark("x" * 1000)
        for _ in range(600 if tick < 250 else 1):
            pen.line((tick, 0), (0, 0))
    pen.log({"late": 1})
    logs = pen.flush()
    sizes = [len(shapes) for shapes in drawings(logs).values()]
    assert (max(sizes), sum(sizes), sizes[-1]) == (500, 100_000, 0)
    notices = [text for text in marks(logs) if text != "x" * 200]
    assert [text.split()[-1] for text in notices] == ["500.", "100,000.", "1,000."]
    assert len(marks(logs)) == 1003
    assert logs[-1] == (0, 1099, "late", 1)


@pytest.mark.parametrize("letter", ["\0", '"', "😀", "\ud800"])
def test_the_longest_labels_survive_the_store(letter):
    view = Match("blank").view(0)
    for _ in range(100):
        view.draw.label((-1e30, float("-inf")), letter * 1000, "#ABCDEF")
    assert all(storable(entry[3]) == entry[3] for entry in view.logs)
    assert {shape[-1] for shape in drawings(view.logs)[0]} == {letter.replace("\ud800", "?") * 40}


def test_bad_arguments_name_the_cause_and_none_draws_nothing():
    view = Match("blank").view(0)
    for call, error, words in [
        (lambda: view.draw.circle((1, 1), 2, "url(x)"), ValueError, "#rrggbb or one of red"),
        (lambda: view.draw.circle((1, 1), 2, [255, 0, 0]), ValueError, "a colour is"),
        (lambda: view.draw.circle((1, 1), float("nan")), ValueError, "NaN"),
        (lambda: view.draw.line((1, 1), 7), TypeError, "a place is"),
        (lambda: view.log(**{DRAWING: "["}), ValueError, "kept for view.draw"),
    ]:
        with pytest.raises(error, match=words):
            call()
    view.draw.line((1, 1), None)
    view.draw.circle(None, 1)
    view.draw.label(None, "x")
    assert view.logs == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "source", "plain", "radius"),
    [("tinyhold", ARTIST, "rush", 3 * 256), ("tuxanci", TUX_ARTIST, "hunter", 30)],
    ids=["tinyhold", "tuxanci"],
)
def test_a_bot_in_its_own_process_draws_and_plays_the_same_game(
    tmp_path, monkeypatch, game, source, plain, radius
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "artist.py").write_text(source)
    run, bare = (
        orchestrator.run(f"{bot},idle", game=game, seeds=1, workers=0, out=f"{bot}-run")
        for bot in ("artist", plain)
    )
    assert sorted(run.games.state_hash) == sorted(bare.games.state_hash)
    replay = run.replay(run.games.query("bot_b == 'artist'").game_id.item())
    for tick in (95, 96, 191, 192):
        shapes = Drawings(replay, None).shapes_at(tick)
        circles = [(slot, shape[1], shape[-1]) for slot, shape in shapes if shape[0] == "circle"]
        assert circles == [(1, COLOURS["red"], radius)] * (96 <= tick < 192)
    assert (1, 288, MARK, "now") in replay.logs
    assert not {DRAWING, MARK} & set(run.logs["name"])
    assert run.table("commands")["drawings"].notna().all()
    assert bare.table("commands")["drawings"].isna().all()


class Slow(Bot):
    every_turns = 5

    def on_turn(self, view):
        if view.tick == 20:
            for row in range(40):
                view.draw.line((4, 9.5 + row / 40), (12, 9.5 + row / 40), "#ff00ff")
            view.draw.circle((20, 20), 4)
            view.draw.circle((20, 20), 1e9)
            view.draw.label((16, 4), MARKUP)
        if view.tick in (20, 60):
            view.draw.mark(MARKUP)


@pytest.fixture(scope="module")
def replay():
    return Match("random-open-32", bots=[Slow(), Slow()]).watch(100)


def test_pictures_show_a_drawing_until_the_bots_next_turn(replay):
    for tick in (19, 20, 39, 40):
        pixel = replay.picture(tick, size=640).getpixel((12 + 8 * 20, 52 + 10 * 20 + 10))
        assert (pixel == (255, 0, 255)) == (20 <= tick < 40)


@pytest.mark.slow
def test_the_page_shows_shapes_and_marks_and_their_words_stay_text(tab, replay, tmp_path):
    watch(tab, replay.save(tmp_path / "drawn.html"), 0, PORTRAIT)
    on_line = spot(tab, replay.film, 8 * 256, 10.5 * 256)
    for tick in (19, 20, 40, 39):
        seek(tab, tick)
        assert (colour_at(tab, on_line) == (255, 0, 255)) == (20 <= tick < 40)
    on_circle = spot(tab, replay.film, 24.5 * 256, 20.5 * 256)
    assert colour_at(tab, on_circle) == ImageColor.getrgb(SLOT_COLOURS[1])
    drawn = field(tab)
    for side in (2, 3):
        tab.tap(f"#layers label:nth-child({side})")
    assert field(tab) != drawn
    assert colour_at(tab, on_line) != (255, 0, 255)

    assert [text.partition(": ")[2] for text in tab.each("#marks li span")] == [MARKUP] * 4
    assert (tab.each("img"), tab.first("#logs", "hidden")) == ([], True)
    tab.press("m")
    at_tick(tab, 60)
    tab.tap("#next-mark")
    at_tick(tab, 20)
