from pathlib import Path

import pytest

from orchestrator.tinyhold import Bot, Match
from tinyhold_bots.playbook.micro import Micro


class Charger(Bot):
    def on_turn(self, view):
        self.charge(view, view.own("unit"))

    def charge(self, view, units):
        for unit in units:
            enemy = view.nearest_enemy(unit, "unit")
            if enemy and unit.order == "idle":
                view.attack_move(unit, enemy.tile)


class Kiter(Charger):
    def on_start(self, view):
        self.micro = Micro(view)

    def on_turn(self, view):
        self.charge(view, self.micro.fight(view.own("unit")))


def fight(bot, ours, theirs, seed, online=False):
    """How many more of our units than of theirs are left. An army is a type and a number."""
    match = Match("blank", seed, bots=[bot, Charger], online=online)
    middle = match.view(0).width // 2
    for slot, (what, count) in enumerate((ours, theirs)):
        for i in range(count):
            match.place(what, slot, (middle - 6 + 12 * slot + i % 2, middle - 3 + i // 2))
    view = match.view(0)
    while view.count("unit") and view.count_enemies("unit") and match.tick < 3000:
        match.step(20)
    return view.count("unit") - view.count_enemies("unit")


def mean_margin(*arguments, **options):
    return sum(fight(*arguments, seed, **options) for seed in range(8)) / 8


def test_kiting_reverses_archers_against_spearmen_of_equal_cost():
    armies = ("archer", 12), ("spearman", 15)
    assert mean_margin(Charger, *armies) < 0 < mean_margin(Kiter, *armies)


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize("what", ["archer", "warrior", "pawn"])
def test_micro_wins_an_even_fight(what, online):
    assert mean_margin(Kiter, (what, 10), (what, 10), online=online) >= 1


def test_no_more_archers_shoot_at_a_target_than_it_takes():
    match = Match("blank", bots=[Kiter, None])
    for i in range(6):
        match.place("archer", 0, (20 + i // 3, 19 + i % 3))
    victims = [match.place("pawn", 1, (23, 19 + i), hp=15) for i in range(3)]
    view = match.view(0)
    while view.count_enemies("unit") == len(victims):
        match.step()
    assert view.count_enemies("unit") == 0, "one volley of six arrows kills all three"


def test_units_far_from_the_enemy_are_returned_without_an_order():
    match = Match("blank")
    near, far = match.place("archer", 0, (20, 20)), match.place("archer", 0, (2, 20))
    match.place("pawn", 1, (23, 20))
    view = match.step(20).view(0)
    assert Micro(view).fight([view.entity(near), view.entity(far)]) == [view.entity(far)]
    assert match.step(4).view(0).entity(far).order == "idle"


def test_micro_refuses_what_is_not_an_own_unit():
    view = Match().view(0)
    for wrong in (view.own("castle"), view.enemies("pawn")):
        with pytest.raises(ValueError, match="your own units"):
            Micro(view).fight(wrong)


def test_the_example_made_of_the_playbook_beats_expert():
    example = Path(__file__).parents[2] / "examples/skirmisher.py"
    winners = [Match(seed=seed, bots=[example, "expert"]).play().winner for seed in range(10)]
    assert winners.count(0) >= 9
