import json
from random import Random

import msgspec
import pytest

from benchmarks import planted
from benchmarks.planted_accounts import BY_PARAMETER, BY_SUBCLASS, CHANGED_RULES
from orchestrator.explanations.game_explanation import ReviewExplanation
from orchestrator.explanations.losses import mean_accounts
from orchestrator.replay.review import Account, Reckoning
from orchestrator.replay.story import story_of
from orchestrator.tinyhold import Match, load_rules
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.playback.recording import RecordedResult
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tinyhold.starters.bot import Starter
from tests.replay.conftest import command
from tinyhold_bots.archers import Archers
from tinyhold_bots.economy import Economy

BOTS = ["rush", "economy", "turtle", "archers", "expert", "tower-rush", "worker-rush", "random"]
ACCOUNTS = {"gathered", "unspent", "lost-earlier", "invested", "elsewhere"}


def explained(bots, seed=1, **options):
    setup, commands, ticks, score = planted.play(bots, seed, **options)
    row = RecordedResult("id", "mine", "other", score, "decided", ticks)
    return ReviewExplanation(row, GAME.review(setup, commands, ticks), GAME.tick_seconds, [])


def sums_at(match, team, tile):
    """What a team gathered and where it is, from the bots' views and the engine's totals."""
    rules, sums = match.view(0).rules, dict.fromkeys([*ACCOUNTS, "force"], 0)
    kinds = {**rules["units"], **rules["buildings"]}
    price = {name: kind["cost"]["gold"] + kind["cost"]["wood"] for name, kind in kinds.items()}
    for slot in range(team, match.engine.players, 2):
        view, totals, start = match.view(slot), match.engine.totals(slot), rules["start"]
        pieces = price["castle"] + start["pawns"] * price["pawn"]
        sums["gathered"] += start["gold"] + start["wood"] + pieces
        sums["gathered"] += totals["gold_gathered"] + totals["wood_gathered"]
        sums["unspent"] += view.players[slot]["gold"] + view.players[slot]["wood"]
        sums["lost-earlier"] += pieces + totals["gold_spent"] + totals["wood_spent"]
        for piece in view.own():
            queued = sum(price[kind] for kind in piece.queue)
            sums["unspent"] += queued
            sums["lost-earlier"] -= price[piece.type] + queued
            is_soldier = piece.type in rules["units"] and piece.type != "pawn"
            away = int(
                ((piece.x - tile[0] * 256 - 128) ** 2 + (piece.y - tile[1] * 256 - 128) ** 2) ** 0.5
            )
            where = "force" if away <= 15 * 256 else "elsewhere"
            is_armed = is_soldier or (piece.type == "tower" and piece.built)
            sums[where if is_armed else "invested"] += price[piece.type]
    return sums


@pytest.mark.parametrize("seed", range(16))
def test_the_accounts_add_up_and_each_is_what_the_game_held(seed):
    random = Random(seed)
    changes = {
        "start": {"gold": random.randint(200, 900), "pawns": random.randint(3, 6)},
        "units": {"warrior": {"cost": {"gold": random.randint(0, 90), "wood": seed % 3 * 7}}},
        "arena": {"refundPercent": random.choice([50, 100])},
    }
    rules, teams = msgspec.json.encode(load_rules(changes)).decode(), seed % 4 == 0
    bots = random.choice(BOTS), random.choice(["master", "expert", "spears"])
    setup, commands, ticks, score = planted.play(bots, seed, None, "random-open-56", teams, rules)
    row = RecordedResult("id", "a", "b", score, "decided", ticks)
    game = ReviewExplanation(row, GAME.review(setup, commands, ticks), GAME.tick_seconds, [])
    found = game.summary()
    amounts = {part["account"]: part["amount"] for part in found["accounts"]}
    assert list(amounts.values()) == sorted(amounts.values())
    assert sum(amounts.values()) == found["force"]

    engine = engine_for(setup, commands)
    engine.advance(found["tick"])
    match = Match.of(engine)
    own, enemy = (sums_at(match, team, found["tile"]) for team in (game.side, 1 - game.side))
    assert found["force"] == own["force"] - enemy["force"]
    assert amounts == {
        name: (own[name] - enemy[name]) * (1 if name == "gathered" else -1) for name in ACCOUNTS
    }
    if battle := game.story.deciding:
        assert battle.worth == (match.worth(0), match.worth(1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plantings", "rules"),
    [(BY_SUBCLASS, planted.RULES), (BY_PARAMETER, CHANGED_RULES)],
    ids=[0, 1],
)
@pytest.mark.parametrize("account", BY_SUBCLASS)
def test_a_planted_account_comes_first(account, plantings, rules):
    bot = plantings[account][2 if plantings is BY_SUBCLASS else 0]
    mean = mean_accounts(planted.measured(bot, None, range(12), rules=rules))
    assert (mean.accounts[0].account, mean.games >= 5) == (account, True)
    assert sum(part.amount for part in mean.accounts) == pytest.approx(mean.force)


def test_a_bot_that_is_starved_of_wood_is_told_so():
    game = explained((Starter, "archers"))
    assert (game.accounts[0].name, game.accounts[0].reason) == ("unspent", "for want of wood")
    assert f", {-game.accounts[0].amount:,} lay unspent for want of wood" in game.sentences[1]


@pytest.mark.parametrize(
    ("amounts", "told"),
    [
        ((-800, -400, -100), "with 1,400 goods of force against 2,700. Of the gap, a and b."),
        (
            (-900, 300, 500),
            "with 1,400 goods of force against 1,500. Against it, a. In its favour, c and b.",
        ),
        ((-900, 100, 900), "although it had 1,400 goods of force against 1,300. Even so, a."),
        ((0, 0, 100), "although it had 1,400 goods of force against 1,300."),
    ],
)
def test_accounts_are_called_parts_of_the_gap_only_if_they_fit_into_it(amounts, told):
    setup, commands, ticks, score = planted.play(("idle", "rush"), 1, None, "random-open-32")
    review = GAME.review(setup, commands, ticks)
    accounts = [Account(name, amount, name) for name, amount in zip("abc", amounts, strict=True)]
    review.reckoning = lambda *_: Reckoning(0, None, (1400, 1400 - sum(amounts)), accounts, 0)
    story = story_of(review, RecordedResult("id", "a", "b", score, "decided", ticks), 1)
    assert story.sentences[0] == f"Lost at 0:00, {told}"
    assert story.sentences[1].startswith("At its own home, its 4 pawns met")


def test_a_bot_that_expands_before_it_has_a_soldier_has_invested_and_was_not_raided():
    class Greedy(Economy):
        def on_turn(self, view):
            self.workforce.gather(40)
            if not self.town.keep_up(3):
                self.town.train_workers(30)
                self.town.expand(12000)

    game = explained((Greedy, "rush"))
    assert (game.accounts[0].name, game.story.reckoning.force[0]) == ("invested", 0)
    assert "raided-workers" not in " ".join(game.sentences)


def test_a_surrender_is_told_with_what_the_bot_had_and_nobody_dies_of_it():
    class Quits(Archers):
        def on_turn(self, view):
            super().on_turn(view)
            if view.count("archer") == 9:
                view.surrender()

    game = explained((Quits, "turtle"))
    assert game.sentences[1].startswith("Gave up at 1:")
    assert "It had 9 archers, " in game.sentences[1]
    assert (game.battles, game.story.reckoning.force[0], game.story.tile) == ([], 900, None)
    assert sum(part.amount for part in game.accounts) == game.force


def test_a_draw_says_who_stood_idle_and_with_what_apart_from_the_losses(play):
    run = play("nofarms,idle,rush", seeds=2, max_ticks=9000, format="gauntlet")
    game = run.explain(run.games.query("bot_a == 'nofarms' and bot_b == 'idle'").game_id.iloc[0])
    assert game.sentences[1].startswith("nofarms never attacked, and stood idle for 4:57 with ")
    end = Match.load(run, game.row.game_id, 9000).view(0)
    assert f"archers, {end.count('pawn')} pawns, {end.gold:,} gold and" in game.sentences[1]
    assert game.sentences[2].startswith("idle never attacked")
    assert (game.accounts, game.force) == ([], None)

    found = run.explain(bot="nofarms").summary()
    assert (found["losses"], found["draws"], found["idle_draws"]) == (4, 4, 4)
    assert (list(found["by_opponent"]), found["deciding_battles"]["games"]) == (["rush"], 4)
    assert {cause["games"] for cause in found["causes"]} == {4}
    assert any(text.startswith("It stood idle at the end of 4 of 4") for text in found["sentences"])


def test_a_bots_accounts_are_the_means_of_its_losses_by_opponent_too(gauntlet):
    def summary(*options):
        return json.loads(
            command("explain", gauntlet.path, "--bot=nofarms", "--json", *options).output
        )

    found, games = summary(), [gauntlet.explain(game_id) for game_id in gauntlet.games.game_id]
    assert {part["account"] for part in found["accounts"]} == ACCOUNTS
    for part in found["accounts"]:
        amounts = [a.amount for game in games for a in game.accounts if a.name == part["account"]]
        assert part["low"] <= part["amount"] <= part["high"]
        assert part["amount"] == pytest.approx(sum(amounts) / len(games))
    assert found["by_opponent"]["rush"]["accounts"] == summary("--against=rush")["accounts"]
    assert found["by_map"]["random-forest-96"]["accounts"] == found["accounts"]
    battles = found["deciding_battles"]
    assert battles["places"] == {"at its own home": len(games)}
    assert battles["trade"] == pytest.approx(sum(g.summary()["trade"] for g in games) / len(games))


@pytest.mark.slow
def test_a_drill_from_a_moment_ends_with_the_defeat_and_gives_the_stored_score(play):
    run = play("rush,archers", seeds=1)
    game = run.explain(run.games.game_id[0])
    battle, name = game.story.deciding, game.names[game.side]
    start = battle.tick - battle.tick % 30 - 60
    drilled = play("rush", seeds=1, drill=f"{game.row.game_id}:tick={start}@{run.path}")
    end = drilled.games.ticks[0]
    assert battle.end <= end < battle.end + 30 < start + 1800

    def share(tick):
        match = Match.load(run, game.row.game_id, tick)
        return round(100 * match.worth(game.side) / (match.worth(0) + match.worth(1)))

    assert share(end) < share(start)
    assert f"{name} went from {share(start)} to {share(end)} points" in repr(drilled.findings())
