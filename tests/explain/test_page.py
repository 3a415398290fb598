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
def test_a_key_visits_each_turning_point_with_its_lead(page, tmp_path, request, played):
    run = request.getfixturevalue(played)
    game = most_turned(run)
    points = [point for point in game.turning_points if point.tick]
    assert len(points) > 1
    watch(page, run.replay(game.row.game_id), tmp_path / "replay.html")
    for point in points:
        page.keyboard.press("t")
        at_tick(page, point.tick)
        shown = page.locator("#story output").all_text_contents()
        a, b = (int(text.replace(",", "") or 0) for text in shown)
        assert a - b == game.lead[0][game.ticks <= point.tick][-1]
        told = point.told[point.cost[1] > point.cost[0]]
        expect(page.locator("#turning-points .now").last).to_contain_text(told)
    page.keyboard.press("Shift+T")
    at_tick(page, points[-2].tick)
    for point in (points[-1], game.turning_points[0]):
        page.click("#next-turn")
        at_tick(page, point.tick)


def test_the_page_opens_with_the_deciding_sentence_which_zooms_to_the_fight(page, tmp_path, peers):
    game = peers.explain(peers.games.game_id[0])
    replay, tick = peers.replay(game.row.game_id), game.story.tick
    watch(page, replay, tmp_path / "replay.html")
    expect(page.locator("#deciding")).to_be_in_viewport()
    expect(page.locator("#deciding")).to_contain_text(
        f"{game.names[game.side]}: {game.sentences[1]}"
    )
    page.click("#deciding button")
    at_tick(page, tick)
    zoomed = field(page)
    page.click("#fit")
    page.wait_for_function("() => new Promise(requestAnimationFrame)")
    assert field(page) != zoomed
    watch(page, replay, tmp_path / "linked.html", tick)
    assert field(page) == zoomed


def test_a_battle_is_listed_ringed_and_a_click_away(page, tmp_path, peers):
    replay = replace(peers.replay(peers.games.game_id[0]), sides=(MARKUP, MARKUP))
    battles = replay.story.battles
    watch(page, replay, tmp_path / "replay.html")
    page.click("#story summary")
    expect(page.locator("#battles li")).to_have_count(len(battles))
    expect(page.locator("#battles b").first).to_have_text(MARKUP)
    page.locator("#battles button").last.click()
    at_tick(page, battles[-1].tick)
    page.click("#fit")
    page.wait_for_function("() => new Promise(requestAnimationFrame)")
    ringed = field(page)
    watch(page, replace(replay, story=None), tmp_path / "plain.html", battles[-1].tick)
    assert field(page) != ringed


def test_a_staged_match_has_no_story_and_the_key_does_nothing(page, tmp_path):
    watch(page, Match("blank").watch(40), tmp_path / "replay.html", 8)
    page.keyboard.press("t")
    at_tick(page, 8)
    assert page.locator("#story").count() == 0
