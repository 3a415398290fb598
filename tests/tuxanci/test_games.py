import pytest

import orchestrator
from orchestrator.errors import ArenaError
from orchestrator.tuxanci import Match
from orchestrator.tuxanci.game import GAME
from tuxanci_bots.fighters import Collector, Hunter, Sniper
from tuxanci_bots.random_actions import RandomActions

# A change to the simulation that alters these needs a new `sim_version`.
GOLDEN = {
    ("random-walls", 1, (Hunter, Sniper)): (2084, "2c7e15a06a9a173f"),
    ("random-pipes", 2, (Collector, Hunter)): (2210, "a3f2e5579edb5832"),
    ("random-pipes", 3, (Sniper, Collector)): (1924, "75db7ba018de1ea1"),
    ("random-pipes", 4, (RandomActions, RandomActions)): (12000, "4522c92eae3d42eb"),
}


@pytest.mark.parametrize(("arena", "seed", "bots"), GOLDEN)
def test_golden_games(arena, seed, bots):
    match = Match(arena, seed, bots=[bot() for bot in bots]).play()
    assert (GAME.sim_version, match.tick, match.state_hash) == (1, *GOLDEN[arena, seed, bots])


def test_a_clone_goes_on_like_its_original():
    match = Match("random-pipes", 3, bots=[Hunter(), Sniper()])
    for ticks in (1, 50, 200, 400):
        copy = match.step(ticks).clone()
        copy.engine.load_record(match.step(60).engine.record())
        assert copy.step(60).state_hash == match.state_hash


@pytest.mark.parametrize("bot", [Hunter, Sniper, Collector])
def test_fighters_beat_random(bot):
    wins = [Match(seed=seed, bots=[RandomActions(), bot()]).play().winner for seed in range(50)]
    assert wins.count(1) >= 48
    assert len(bot.parameters()) == 4


def test_neither_slot_is_favoured():
    matches = (Match(seed=seed, bots=[Hunter(), Hunter()], score_limit=2) for seed in range(600))
    winners = [match.play().winner for match in matches]
    assert abs(winners.count(0) - winners.count(1)) < 75  # three standard deviations


def test_rules_set_the_score_and_mistakes_are_named(tmp_path):
    rules = tmp_path / "rules.json"
    rules.write_text('{"score_limit": 3}', encoding="utf-8-sig")
    options = {"game": "tuxanci", "seeds": 2, "workers": 0, "out": tmp_path / "run"}
    run = orchestrator.run(["hunter", "idle"], rules=rules, **options)
    assert set(run.players.query("bot == 'hunter'")["points"]) == {3}
    rules.write_text('{"score": 3}')
    with pytest.raises(ArenaError, match="unknown field `score`"):
        GAME.load_rules(rules)
    with pytest.raises(ArenaError, match="no --teams"):
        orchestrator.run(["hunter", "idle"], teams=True, **options | {"out": tmp_path / "teams"})
    assert not (tmp_path / "teams").exists()


@pytest.mark.slow
def test_the_starter_beats_random(tmp_path):
    (starter := tmp_path / "mine.py").write_text(GAME.starter("mine", "python")["mine.py"], "utf-8")
    run = orchestrator.run(
        [starter, "random"], game="tuxanci", seeds=4, workers=0, out=tmp_path / "r"
    )
    points = run.players.groupby("bot")["points"].mean()
    assert points["mine"] > 8 > 3 > points["random"]
