import runpy
from importlib.metadata import entry_points
from itertools import combinations
from pathlib import Path

import pytest

import orchestrator.tinyhold
from core_ext.tinyhold.names import BUILDING_NAMES, UNIT_NAMES
from orchestrator.tinyhold import Match

BOTS = {point.name: point.load() for point in entry_points(group="tinyhold_arena.bots.tinyhold")}
SERIOUS = ("rush", "economy", "turtle", "archers", "spears", "expert")
MAPS = ("random-forest-96", "random-open-96")


def score(first, second, map_name, seeds):
    """The first bot's share, with sides alternating."""
    total = 0.0
    for seed in seeds:
        side = seed % 2
        bots = [second(), first()] if side else [first(), second()]
        winner = Match(map_name, seed, bots=bots).play().winner
        total += 0.5 if winner is None else winner == side
    return total / len(seeds)


@pytest.mark.slow
@pytest.mark.parametrize("map_name", MAPS)
def test_games_among_the_six_are_decided_long_and_crowded(map_name):
    games = [
        Match(map_name, seed, bots=[BOTS[a](), BOTS[b]()]).play()
        for a, b in combinations(SERIOUS, 2)
        for seed in range(4)
    ]
    lengths = sorted(game.tick for game in games)
    assert sum(game.outcome == "decided" for game in games) >= 0.95 * len(games)
    assert 5000 <= lengths[len(games) // 2] <= 20_000
    assert sum(game.engine.unit_ticks for game in games) / sum(lengths) >= 40
    assert not any(game.engine.totals(0)["rejected_commands"] for game in games)


@pytest.mark.slow
@pytest.mark.parametrize("map_name", MAPS)
@pytest.mark.parametrize("opponent", [name for name in SERIOUS if name != "expert"])
def test_expert_beats_each_other_bot(opponent, map_name):
    assert score(BOTS["expert"], BOTS[opponent], map_name, range(20)) >= 0.7


def test_expert_uses_every_unit_and_building_and_expands():
    seen, castles = set(), 0
    for opponent in ("turtle", "archers", "economy"):
        match = Match(seed=1, bots=[BOTS["expert"](), BOTS[opponent]()])
        while not match.step(200).outcome:
            seen |= {entity.type for entity in match.view(0).own()}
            castles = max(castles, match.view(0).count("castle"))
    assert seen == {*UNIT_NAMES, *BUILDING_NAMES}
    assert castles > 1


@pytest.mark.parametrize(
    ("opponent", "counter"), [("rush", "archer"), ("archers", "spearman"), ("spears", "warrior")]
)
def test_expert_counters_what_it_sees(opponent, counter):
    view = Match(seed=1, bots=[BOTS["expert"](), BOTS[opponent]()]).step(5500).view(0)
    assert max(("warrior", "spearman", "archer"), key=view.count) == counter


@pytest.mark.parametrize("name", SERIOUS)
@pytest.mark.parametrize("map_name", ["random-forest-32", "poc-64x64", "random-open-256"])
def test_each_serious_bot_beats_random(name, map_name):
    assert score(BOTS[name], BOTS["random"], map_name, range(2)) == 1


def test_the_starter_beats_random():
    starter = Path(orchestrator.tinyhold.__file__).with_name("starters") / "bot.py"
    assert score(runpy.run_path(starter)["Starter"], BOTS["random"], MAPS[0], range(20)) >= 0.9


@pytest.mark.parametrize("name", SERIOUS)
@pytest.mark.parametrize("end", ["low", "high"])
def test_a_bot_plays_a_team_game_at_the_ends_of_its_parameters(name, end):
    settings = {key: getattr(value, end) for key, value in BOTS[name].parameters().items()}
    match = Match("random-forest-64", 1, bots=[BOTS[name](**settings) for _ in range(4)])
    assert settings
    assert match.step(8000).engine.totals(3)["trained"] > 0
