"""Each kind of weakness that one of master's routines closes, in seeded games."""

from pathlib import Path

import pytest

from orchestrator.tinyhold import Bot, Match
from tests.tinyhold.test_master import wins
from tinyhold_bots.master_parts.trial import try_fight
from tinyhold_bots.playbook.micro import Micro

SKIRMISHER = Path(__file__).parents[2] / "examples/skirmisher.py"
SMALL = ["random-open-32"]


@pytest.mark.slow
@pytest.mark.parametrize("builders", [3, 4])
def test_master_beats_a_tower_that_is_begun_short_of_its_base(builders):
    rushes = [f"tower-rush:builders={builders},distance={tiles}" for tiles in (7, 8, 9)]
    assert sum(wins("master", rush, SMALL, range(10)) for rush in rushes) / len(rushes) >= 0.85


@pytest.mark.slow
@pytest.mark.parametrize(("opponent", "teams"), [("turtle:towers=6", False), ("turtle", True)])
def test_master_goes_round_the_towers_of_a_turtle(opponent, teams):
    assert wins("master", opponent, SMALL, range(10), teams=teams) >= 0.9


@pytest.mark.slow
def test_master_beats_a_greedy_archer_bot_that_uses_micro():
    greedy = f"{SKIRMISHER}:workers=22,pawns_per_range=5,wave=26"
    maps = [*SMALL, "random-open-56", "random-forest-64"]
    assert wins("master", greedy, maps, range(10)) >= 0.9


def test_master_works_and_trains_beside_an_enemy_tower():
    match = Match("random-open-32", 2, bots=["master", "idle"])
    view = match.view(0)
    x, y = view.home
    match.place("tower", 1, (x - 5, y + 3))
    for pawn in view.own("pawn"):
        match.remove(pawn)
        match.place("pawn", 0, (x + 3, y - 2))
    match.step(2000)
    assert view.count("pawn") >= 10
    assert view.count("archer") >= 2


@pytest.mark.parametrize("goods", [0, 1000])
def test_pawns_without_a_castle_fight_unless_they_can_build_one(goods):
    match = Match("random-open-32", 1, bots=["master", "idle"], max_ticks=4000)
    view = match.view(0)
    match.place("farm", 0, view.find_site("farm", view.home))
    match.place("farm", 1, match.view(1).find_site("farm", view.enemy_homes[0]))
    for entity in view.own("castle") + view.enemies(("castle", "pawn")):
        match.remove(entity)
    match.set_resources(0, goods, goods)
    assert match.play().winner == 0
    assert (view.count("castle") > 0) == (goods > 0)


class Charger(Bot):
    def on_start(self, view):
        self.micro = Micro(view)

    def on_turn(self, view):
        view.attack_move(self.micro.fight(view.own("army")), view.enemy_homes[0])


def test_a_line_beats_as_many_archers_that_have_the_same_micro():
    survivors = []
    for seed in range(4):
        match = Match("blank", seed, bots=["master", Charger])
        for slot in (0, 1):
            view = match.view(slot)
            match.set_resources(slot, 0, 0)
            x, y = view.path(view.home, view.enemy_homes[0])[6 + seed]
            for i in range(20):
                match.place("archer", slot, (x - 2 + i % 5, y - 2 + i // 5))
        match.step(1200)
        survivors.append(match.view(0).count("archer") - match.view(1).count("archer"))
    # The lead is about 8 with a spread of 3, so only the mean can be held to 5.
    assert min(survivors) > 0
    assert sum(survivors) / len(survivors) >= 5


def two_lines(ours, theirs, tower=None):
    match = Match("blank")
    for slot, count in enumerate((ours, theirs)):
        for i in range(count):
            match.place("archer", slot, (28 + 8 * slot, 30 - count // 2 + i))
    if tower:
        match.place("tower", 1, tower)
    return match


def test_a_trial_gives_better_odds_to_more_archers_and_leaves_the_game_alone():
    odds = []
    for ours in (5, 10, 20):
        match = two_lines(ours, 10)
        before = match.state_hash
        odds.append(try_fight(match.view(0), (32, 30), True))
        assert try_fight(match.view(0), (32, 30), True) == odds[-1]
        assert match.state_hash == before
    assert odds[0] < 0.8 < odds[1] < 1.5 < odds[2]


def test_a_tower_counts_in_a_trial_only_if_the_fight_is_under_it():
    view = two_lines(6, 4, tower=(37, 30)).view(0)
    assert try_fight(view, (32, 30), True) < 1 < try_fight(view, (32, 30), False)


@pytest.mark.slow
def test_master_gives_pawns_up_for_soldiers_when_its_population_is_full():
    match = Match("random-forest-96", 0, bots=["master", "master:attack_odds=3"]).step(11_000)
    assert match.view(0).count("archer") >= 40


@pytest.mark.slow
@pytest.mark.parametrize("rival", ["workers=9", "attack_odds=2.5,patience=6000"])
def test_master_seldom_loses_to_other_settings_of_itself(rival):
    maps = ["random-open-32", "random-open-56"]
    assert wins(f"master:{rival}", "master", maps, range(8), max_ticks=16_000) <= 0.5
