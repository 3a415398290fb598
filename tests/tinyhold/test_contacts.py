"""Small and large games search for overlapping units in different ways, which must agree."""

import random

import pytest

from core_ext.tinyhold.names import UNIT_NAMES
from orchestrator.tinyhold import Match
from tests.tinyhold.scene import draw, meadow

FIELD, SHORE = 20, 30  # the rows in which the crowd is, and a row beyond the water


def positions_in_a_crowd(seed, bystanders):
    dice = random.Random(seed)
    units = {name: {"radius": dice.choice([1, 4, 64, 80, 150, 256])} for name in UNIT_NAMES}
    rules = {"units": {name: stats | {"attack": None} for name, stats in units.items()}}
    rules["start"] = {"pawns": 0, "popCapMax": 500}
    match = Match(draw(meadow(FIELD, FIELD)), seed, rules=rules)
    crowd = [
        (match.place(dice.choice(UNIT_NAMES), i % 2, (dice.randrange(9), dice.randrange(9))), i % 2)
        for i in range(dice.choice([40, 130, 250]))
    ]
    for _ in range(bystanders):
        match.place("pawn", 0, (FIELD // 2, SHORE))
    positions = []
    for _ in range(12):
        for unit, slot in dice.sample(crowd, 20):
            if dice.random() < 0.2:
                match.view(slot).hold(unit)
            else:
                match.view(slot).move(unit, (dice.randrange(FIELD), dice.randrange(FIELD)))
        view = match.step(15).view(0)
        positions.append([(e.x, e.y) for e in view.own("unit") + view.enemies("unit")])
    return [[(x, y) for x, y in moment if y < FIELD * 256] for moment in positions]


@pytest.mark.parametrize("seed", range(12))
def test_a_crowd_moves_alike_however_many_stand_elsewhere(seed):
    alone = positions_in_a_crowd(seed, 0)
    assert len(alone[0]) >= 40
    assert alone[0] != alone[-1]
    assert positions_in_a_crowd(seed, 300) == alone
