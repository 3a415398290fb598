"""The filter of games, against the same selection made in plain Python."""

import operator
import random

import pytest

from orchestrator.analysis import rate
from orchestrator.report import wording
from orchestrator.web import selection
from orchestrator.web.query import Query
from orchestrator.web.snapshot import Snapshot

TESTS = {"at-least": operator.ge, "at-most": operator.le, "equal": operator.eq}


def passes(run, game, logs, query):
    side = int(game.bot_b == query.bot)
    bots, score = (game.bot_a, game.bot_b), abs(side - game.score_a)
    minutes = game.ticks * run.game.tick_seconds / 60
    entries = logs.get((game.game_id, side, query.log), [])
    held = [
        not query.value
        or (text == query.value if query.log == "plan" else TESTS[query.test](v, int(query.value)))
        for v, text in entries
    ]
    by_log = {"ever": any(held), "never": not any(held), "last": any(held[-1:])}[query.when]
    return (
        query.bot in ("", bots[side])
        and query.opponent in ("", bots[1 - side])
        and query.map in ("", game.map)
        and query.result in ("", {1: "win", 0.5: "draw", 0: "loss"}[score])
        and query.outcome in (None, game.outcome)
        and (query.shortest or 0) <= minutes <= (query.longest or 1e9)
        and (by_log or not query.log)
    )


def random_query(run, rng):
    def maybe(*values):
        return rng.choice(values) if rng.random() < 0.25 else ""

    given = {
        "map": maybe(*run.manifest.maps),
        "outcome": maybe("decided", "forfeit", "tick-limit"),
        "shortest": maybe("1", "2.5"),
        "longest": maybe("2", "3.5"),
    }
    if bot := rng.choice(["", "mine", "mine", "other", "archers"]):
        given |= {"bot": bot, "opponent": maybe(*run.manifest.bots)}
        given["result"] = maybe("win", "draw", "loss")
        number = {"log": "luck", "test": rng.choice(list(TESTS)), "value": str(rng.randrange(10))}
        text = {"log": "plan", "test": "equal", "value": rng.choice(["kite", "<b>", ""])}
        given |= rng.choice([{}, number, number, text])
        given["when"] = rng.choice(["ever", "never", "last"])
    return Query.parse(given)


@pytest.mark.slow
def test_random_filters(run):
    snapshot, rng, logs, sizes = Snapshot.of(run.path), random.Random(1), {}, set()
    for entry in run.logs.sort_values("tick").itertuples():
        key = entry.game_id, entry.slot, entry.name
        logs.setdefault(key, []).append((entry.value, entry.text))
    for _ in range(200):
        query = random_query(run, rng)
        expected = [g.game_id for g in run.games.itertuples() if passes(run, g, logs, query)]
        assert snapshot.ids_of(selection.select(snapshot, query)).to_pylist() == expected, query
        assert Query.parse(query.parameters()) == query
        sizes.add(len(expected))
    assert len(sizes) > 15


@pytest.mark.parametrize("order", ["newest", "oldest", "shortest", "longest"])
def test_the_pages_hold_every_game_once_in_order(run, site, order):
    games = run.games[::-1] if order == "newest" else run.games
    if order in ("shortest", "longest"):
        games = games.sort_values("ticks", ascending=order == "shortest", kind="stable")
    first, second = (site.get("/games", order=order, page=page).game_ids for page in (1, 2))
    assert (len(first), first + second) == (selection.PAGE_SIZE, list(games["game_id"]))


def test_the_ratings_are_those_of_the_selection(run, site):
    on_map = site.get("/panel/selection", map="random-open-32")
    expected = rate(run.games[run.games["map"] == "random-open-32"])
    assert on_map.rows() == wording.ranking(expected).sections[0]
    assert "picked by how they went" not in on_map.text
    assert "picked by how they went" in site.get("/panel/selection", bot="mine", log="luck").text


def test_only_a_bots_own_names_are_suggested(site):
    assert "it logged luck and plan" in site.whole("/games", bot="mine").text
    assert "It logged nothing" in site.whole("/games", bot="archers").text


def test_a_forms_address_is_shortened(site):
    answer = site.get("/games", bot="mine", map="", order="newest", shortest="2.0")
    assert (answer.status, answer.headers["location"]) == (303, "./games?bot=mine&shortest=2")
