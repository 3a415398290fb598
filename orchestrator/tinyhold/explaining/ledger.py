"""A surveyed game, valued by the rules that it was played under."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.names import BUILDING_NAMES, TYPE_CODES, UNIT_NAMES
from orchestrator.tinyhold.rules import rule_book

Floats = NDArray[np.float64]

KINDS = UNIT_NAMES + BUILDING_NAMES
PAWN, CASTLE, TOWER = (TYPE_CODES[name] for name in ("pawn", "castle", "tower"))
SOLDIERS = slice(1, len(UNIT_NAMES))
IS_PAWN = np.array(KINDS) == "pawn"
IS_SOLDIER = np.array([kind in UNIT_NAMES[SOLDIERS] for kind in KINDS])
IS_ARMED = IS_SOLDIER | (np.array(KINDS) == "tower")


class Prices(NamedTuple):
    """Each array has an entry for each of `KINDS`."""

    worth: Floats  # gold plus wood
    health: Floats
    damage: Floats  # in a tick, from the row's kind to the column's
    training_ticks: Floats  # of units only
    soldier: float  # the mean worth of one
    start: float  # a player's goods at the start


@lru_cache(16)
def prices_of(rules: str) -> Prices:
    catalog = rule_book(rules).catalog
    kinds = [catalog["units" if kind in UNIT_NAMES else "buildings"][kind] for kind in KINDS]
    damage = np.zeros((len(KINDS), len(KINDS)))
    for row, attacker in enumerate(kinds):
        for column, victim in enumerate(kinds if attacker["attack"] else ()):
            bonus = (attacker.get("bonusDamage") or {}).get(KINDS[column], 0)
            blow = max(attacker["attack"]["damage"] + bonus - victim["armor"], 1)
            damage[row, column] = blow / attacker["attack"]["cooldown"]
    worth = np.array([max(kind["cost"]["gold"] + kind["cost"]["wood"], 1) for kind in kinds], float)
    return Prices(
        worth,
        np.array([kind["maxHp"] for kind in kinds], float),
        damage,
        np.array([kind["trainTicks"] for kind in kinds[: len(UNIT_NAMES)]], float),
        float(worth[SOLDIERS].mean()),
        catalog["start"]["gold"] + catalog["start"]["wood"],
    )


class Ledger:
    """`counts` and `deaths` are those of survey.pyx. Other arrays are by time, then by team."""

    def __init__(
        self, counts: NDArray[np.void], deaths: NDArray[np.void], rules: str, team_size: int
    ) -> None:
        self.counts, self.deaths, self.team_size = counts, deaths, team_size
        self.prices = prices_of(rules)
        self.ticks: NDArray[np.int32] = counts["tick"][:, 0]

    @cached_property
    def worth(self) -> Floats:
        """Of each kind, less its damage."""
        return np.asarray(self.counts["health"] * (self.prices.worth / self.prices.health))

    @cached_property
    def army(self) -> Floats:
        return np.asarray(self.worth @ IS_SOLDIER)

    @cached_property
    def soldiers(self) -> Floats:
        return np.asarray(self.counts["number"][..., SOLDIERS].sum(-1), float)

    @cached_property
    def advance(self) -> Floats:
        """Where the army is on average, from 0 at home to 1 at the enemy's home."""
        return np.asarray(self.counts["advance"] / (100 * np.maximum(self.soldiers, 1)))

    @cached_property
    def fallen(self) -> Floats:
        """The worth of the soldiers and towers lost since the count before."""
        return self.lost(IS_ARMED[self.deaths["type"]])

    def lost(self, which: NDArray[np.bool_] | bool) -> Floats:
        """The worth of some of the deaths, by time and team."""
        deaths = self.deaths
        worth = self.prices.worth[deaths["type"]] * which
        cells = np.bincount(2 * deaths["count"] + deaths["team"], worth, self.counts.size)
        return cells.reshape(-1, 2).astype(float)


def change(values: Floats | NDArray[np.int32], counts: int) -> Floats:
    """By how much each value exceeds the one so many counts before it."""
    return np.asarray(values - values[np.maximum(np.arange(len(values)) - counts, 0)], float)
