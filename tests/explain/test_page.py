from dataclasses import replace

import pytest
from playwright.sync_api import expect

from orchestrator.tinyhold import Match
from tests.replay.test_viewer import MARKUP, at_tick, field

pytestmark = pytest.mark.slow


def watch(page, replay, path, tick=0):
    page.goto(f"{replay.save(path).as_uri()}#tick={tick}")
    at_tick(page, tick)


def most_turned(run):
    return max(map(run.explain, run.games.game_id[:6]), key=lambda game: len(game.turning_points))


@pytest.mark.parametrize("played", ["peers", "duels"])
def test_a_key_visits_each_turning_point_with_its_chance(page, tmp_path, request, played):
    run = request.getfixturevalue(played)
    game = most_turned(run)
    points = [point for point in game.turning_points if point.tick]
    assert len(points) > 1
    watch(page, run.replay(game.row.game_id), tmp_path / "replay.html")
    for point in points:
        page.keyboard.press("t")
        at_tick(page, point.tick)
        shown = page.locator("#story figcaption b").all_text_contents()
        a, b = (int(text.rstrip("%")) for text in shown)
        assert (a, a + b) == (pytest.approx(100 * point.before, abs=0.51), 100)
        expect(page.locator("#turning-points .now").last).to_contain_text(point.told)
    page.keyboard.press("Shift+T")
    at_tick(page, points[-2].tick)
    for point in (points[-1], game.turning_points[0]):
        page.click("#next-turn")
        at_tick(page, point.tick)


def test_a_battle_is_listed_ringed_and_a_click_away(page, tmp_path, peers):
    replay = replace(peers.replay(peers.games.game_id[0]), sides=(MARKUP, MARKUP))
    battles = replay.story.battles
    watch(page, replay, tmp_path / "replay.html")
    page.click("#story summary")
    expect(page.locator("#battles li")).to_have_count(len(battles))
    expect(page.locator("#battles b").first).to_have_text(MARKUP)
    page.locator("#battles button").last.click()
    at_tick(page, battles[-1].tick)
    ringed = field(page)
    watch(page, replace(replay, story=None), tmp_path / "plain.html", battles[-1].tick)
    assert field(page) != ringed


def test_a_staged_match_has_no_story_and_the_key_does_nothing(page, tmp_path):
    watch(page, Match("blank").watch(40), tmp_path / "replay.html", 8)
    page.keyboard.press("t")
    at_tick(page, 8)
    assert page.locator("#story").count() == 0
