"""Staged fights, in which the estimated numbers give the circle of counters of section 14."""

import json
import random

import pytest

from orchestrator.tinyhold import load_rules
from orchestrator.tinyhold.fights import BUDGETS, all_fights, fight
from orchestrator.tinyhold.game import GAME
from tests.tinyhold import chaos

CIRCLE = [("archer", "warrior"), ("warrior", "spearman"), ("spearman", "archer")]
RULES = load_rules()


def with_units(**units):
    return json.dumps(load_rules({"units": units}))


@pytest.mark.parametrize("budget", BUDGETS)
@pytest.mark.parametrize(("counter", "victim"), CIRCLE)
def test_at_equal_cost_each_soldier_beats_the_next(counter, victim, budget):
    rules = with_units()
    for slot, kinds in enumerate([(counter, victim), (victim, counter)]):
        assert all(fight(rules, kinds, budget, seed)[slot] > 0 for seed in range(4))


def test_kiting_reverses_archers_against_spearmen():
    plain, micro = (
        sum(stage(with_units(), seed)["spearman", "archer"] for seed in range(5)) / 5
        for stage in (GAME.fights, GAME.micro_fights)
    )
    assert micro < 0.5 < plain


def test_twins_are_even_with_micro():
    rules = with_units(spearman=RULES["units"]["warrior"] | {"bonusDamage": {"archer": 0}})
    assert GAME.micro_fights(rules, 3)["warrior", "spearman"] == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(4))
def test_micro_bears_any_rules(seed):
    rules = json.dumps(chaos.extreme_rules(random.Random(seed)))
    scores = GAME.micro_fights(rules, 0)
    assert scores.keys() == GAME.fights(rules, 0).keys()
    assert all(0 <= score <= 1 for score in scores.values())


def test_twins_are_even():
    rules = with_units(spearman=RULES["units"]["warrior"] | {"bonusDamage": {"archer": 0}})
    assert all_fights(rules, 3)["warrior", "spearman"] == pytest.approx(0.5)


def test_half_the_price_buys_twice_the_army():
    half = RULES["units"]["warrior"] | {"cost": {"gold": 30, "wood": 10}}
    rules = with_units(spearman=half, warrior={"cost": {"gold": 60, "wood": 20}})
    assert all(all_fights(rules, seed)["warrior", "spearman"] < 0.3 for seed in range(5))


@pytest.mark.parametrize("gold", [0, 1, 7, 3000, 60_000])
def test_any_price_is_staged_or_left_out(gold):
    rules = with_units(archer={"cost": {"gold": gold, "wood": 0}})
    for seed in range(5):
        scores = all_fights(rules, seed)
        assert (("warrior", "archer") in scores) == (0 < gold < 60_000)
        assert all(0 <= score <= 1 for score in scores.values())


def test_the_unarmed_do_not_fight():
    scores = all_fights(with_units(pawn={"attack": None}), 0)
    assert {unit for pair in scores for unit in pair} == {"warrior", "spearman", "archer"}
