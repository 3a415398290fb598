import pickle
import random

import pytest

from orchestrator.tinyhold import Bot, Match, load_rules
from tinyhold_bots.master import Master
from tinyhold_bots.playbook import Strategy

MAPS = ("random-forest-96", "random-forest-64", "random-open-56", "random-open-32")
BUILT_IN = ("rush", "economy", "turtle", "archers", "spears", "expert")
BUILT_IN += ("worker-rush", "tower-rush", "siege")


def wins(bot, opponent, maps, seeds, teams=False, **options):
    """The share of games that the bot wins, with sides alternating."""
    won = []
    for map_name in maps:
        for seed in seeds:
            side = seed % 2
            bots = [bot, opponent][:: -1 if side else 1] * (2 if teams else 1)
            won.append(Match(map_name, seed, bots=bots, **options).play().winner == side)
    return sum(won) / len(won)


@pytest.mark.slow
@pytest.mark.parametrize("opponent", BUILT_IN)
def test_master_beats_each_built_in_bot(opponent):
    assert wins("master", opponent, MAPS, range(3)) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kiter.py", "tower_rush.py", "wall.py"])
def test_master_beats_bots_that_others_wrote(shared_opponents, name):
    assert wins("master", shared_opponents / name, MAPS, range(4)) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("wave", [2, 5, 7])
def test_master_holds_an_early_attack_by_pawns_on_a_small_map(wave):
    assert wins("master", f"worker-rush:wave={wave}", ["random-open-32"], range(40)) >= 0.85


def test_master_stops_the_builders_of_a_tower_at_its_castle():
    assert wins("master", "tower-rush:builders=4,distance=5", ["random-open-32"], range(20)) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"online": True}, {"teams": True}])
def test_master_holds_up_online_and_in_teams(options):
    assert wins("master", "expert", MAPS, range(4), **options) >= 0.9


def moved(numbers, generator):
    """Every number under `arena`, and every unit's and building's but its size, by a fifth."""
    if isinstance(numbers, dict):
        fixed = ("size", "pop", "aim", "refundPercent")
        return {k: v if k in fixed else moved(v, generator) for k, v in numbers.items()}
    return round(numbers * generator.choice([0.8, 1.2])) if type(numbers) is int else numbers


@pytest.mark.slow
def test_master_holds_up_under_other_rules():
    generator, rules = random.Random(1), load_rules()
    shares = []
    for seed in range(12):
        changes = {part: moved(rules[part], generator) for part in ("units", "buildings", "arena")}
        shares.append(wins("master", "expert", MAPS[1:3], [seed], rules=rules | changes))
    assert sum(shares) / len(shares) >= 0.9


class Hider(Bot):
    """Scatters its pawns and a few sites to the corners."""

    def on_start(self, view):
        corners = [(x, y) for x in (4, view.width - 5) for y in (4, view.height - 5)]
        for pawn, corner in zip(view.own("pawn"), corners, strict=True):
            view.build(pawn, "farm", view.find_site("farm", corner, 20))
            view.move(pawn, corner)

    def on_turn(self, view):
        pass


def test_master_hunts_down_the_last_site():
    assert wins("master", Hider, MAPS, range(2)) == 1


class Feint(Master):
    """Its pawns take a few steps towards the enemy at the start, as if they were rushing."""

    def on_turn(self, view):
        if view.tick < 12:
            view.attack_move(view.own("pawn"), view.enemy_homes[0])
        else:
            super().on_turn(view)


@pytest.mark.parametrize("map_name", MAPS)
def test_master_opens_as_usual_against_a_feint(map_name):
    view = Match(map_name, 1, bots=["master", Feint]).step(1500).view(0)
    assert (view.count("archery"), view.count("barracks")) == (1, 0)


class Bait(Strategy):
    """Trains no soldiers, but lays a bare site by the enemy's castle whenever its army leaves."""

    def on_turn(self, view):
        home, army = view.enemy_homes[0], view.centre(view.enemies("army"))
        if army and view.distance(army, home) > 9 and not view.own_near(home, 16, "farm"):
            pawn = view.own("pawn")[:1]
            if view.build(pawn, "farm", view.find_site("farm", home)):
                view.stop(pawn)
        self.workforce.gather(60)
        self.town.train_workers(10)


def test_master_is_not_kept_at_home_by_bait():
    assert wins("master", Bait, MAPS[:2], range(4), max_ticks=9000) == 1


def test_master_spends_its_goods():
    match = Match(seed=3, bots=["master", "turtle"])
    stocks = [match.step(100).view(0).gold + match.view(0).wood for _ in range(40)]
    assert max(stocks[10:]) < 500


@pytest.mark.parametrize("name", ["master", "worker-rush", "tower-rush", "siege"])
def test_a_game_goes_on_alike_after_pickling(name):
    match = Match("random-open-56", 1, bots=[name, "master"]).step(2500)
    copy = pickle.loads(pickle.dumps(match))
    assert copy.play().snapshot() == match.play().snapshot()


@pytest.mark.slow
@pytest.mark.parametrize("level", [4, 7, 10])
def test_a_level_beats_the_third_below_it(level):
    assert wins(f"master:level={level}", f"master:level={level - 3}", MAPS[1:], range(3)) >= 0.75


def test_siege_builds_towers_ever_nearer_to_the_enemy():
    match = Match("random-open-56", 1, bots=["siege:storm_odds=5", "turtle"])
    view, tiles = match.view(0), {}
    while len(tiles) < 2 and not match.step(50).outcome:
        tiles |= {each.uid: view.distance(each, view.enemy_homes[0]) for each in view.own("tower")}
    first, second = tiles.values()
    assert second < first < view.distance(view.home, view.enemy_homes[0]) / 2


def test_worker_rush_attacks_with_pawns_alone():
    match = Match("random-open-32", 1, bots=["worker-rush", "idle"]).play()
    assert match.winner == 0
    assert {entity.type for entity in match.view(0).own()} <= {"pawn", "farm", "castle"}


@pytest.mark.parametrize("distance", [0, 10])
def test_tower_rush_builds_its_first_tower_where_it_is_told(distance):
    match = Match("random-open-56", 1, bots=[f"tower-rush:distance={distance}", "idle"])
    view = match.view(0)
    while not view.count("tower"):
        match.step(20)
    tiles = view.distance(view.own("tower")[0], view.enemy_homes[0])
    assert distance - 5 <= tiles <= distance + 7


@pytest.mark.slow
@pytest.mark.parametrize("name", ["master", "worker-rush", "tower-rush", "siege"])
def test_any_parameters_play_a_whole_game(name):
    generator = random.Random(name)
    parameters = Match(bots=[name, None]).bots[0].parameters()
    for seed in range(12):
        values = (f"{k}={generator.choice([p.low, p.high])}" for k, p in parameters.items())
        bots = [f"{name}:{','.join(values)}", generator.choice(BUILT_IN)] * (1 + seed % 2)
        match = Match(generator.choice(MAPS), seed, bots=bots, online=seed % 3 == 0, max_ticks=8000)
        assert match.play().outcome
