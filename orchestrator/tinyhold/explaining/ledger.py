"""A surveyed game, valued by the rules that it was played under."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core_ext.tinyhold.chronicle import Chronicle
from core_ext.tinyhold.names import BUILDING_NAMES, TYPE_CODES, UNIT_NAMES
from orchestrator.tinyhold.rules import rule_book

Floats = NDArray[np.float64]

KINDS = UNIT_NAMES + BUILDING_NAMES
PAWN, CASTLE = TYPE_CODES["pawn"], TYPE_CODES["castle"]
SOLDIERS = slice(1, len(UNIT_NAMES))
IS_PAWN = np.array(KINDS) == "pawn"
IS_SOLDIER = np.array([kind in UNIT_NAMES[SOLDIERS] for kind in KINDS])
IS_TOWER = np.array(KINDS) == "tower"
IS_ARMED = IS_SOLDIER | IS_TOWER


class Prices(NamedTuple):
    """Each array has an entry for each of `KINDS`."""

    cost: NDArray[np.int64]  # gold plus wood
    worth: Floats  # the same, but at least 1, so that free units weigh something in a share
    health: Floats
    soldier: float  # the mean worth of one
    start: float  # a player's goods at the start


@lru_cache(16)
def prices_of(rules: str) -> Prices:
    catalog = rule_book(rules).catalog
    kinds = [catalog["units" if kind in UNIT_NAMES else "buildings"][kind] for kind in KINDS]
    cost = np.array([kind["cost"]["gold"] + kind["cost"]["wood"] for kind in kinds], np.int64)
    worth = np.maximum(cost, 1.0)
    return Prices(
        cost,
        worth,
        np.array([kind["maxHp"] for kind in kinds], float),
        float(worth[SOLDIERS].mean()),
        catalog["start"]["gold"] + catalog["start"]["wood"],
    )


class Ledger:
    """survey.pxd explains the counts and the moments. Other arrays are by time, then by team."""

    def __init__(self, chronicle: Chronicle, rules: str) -> None:
        self.counts, moments = chronicle.counts(), chronicle.moments()
        self.prices, self.team_size = prices_of(rules), chronicle.engine.players // 2
        self.ticks: NDArray[np.int64] = self.counts["tick"][:, 0]
        self.deaths = moments[moments["type"] >= 0]
        # Only those that ended the game, since a team plays on when one of its players gives up.
        self.surrenders = moments[(moments["type"] < 0) & (moments["died_at"] == self.ticks[-1])]

    @property
    def start(self) -> NDArray[np.int64]:
        """All that each team began with, at its full price."""
        first = self.counts[0]
        stock = first["gold"] + first["wood"] - first["gathered"]
        return np.asarray(first["number"] @ self.prices.cost + first["coming"] + stock)

    def cost_until(self, tick: int) -> NDArray[np.int64]:
        """The price of what each team had lost by that tick."""
        dead = self.deaths[self.deaths["died_at"] <= tick]
        return np.bincount(dead["team"], self.prices.cost[dead["type"]], 2).astype(np.int64)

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
        """The worth of some of the deaths, by time and team. Sites are left out."""
        deaths = self.deaths
        worth = self.prices.worth[deaths["type"]] * deaths["is_finished"] * which
        cells = np.bincount(2 * deaths["count"] + deaths["team"], worth, self.counts.size)
        return cells.reshape(-1, 2).astype(float)


def change(values: Floats | NDArray[np.int64], counts: int) -> Floats:
    """By how much each value exceeds the one so many counts before it."""
    return np.asarray(values - values[np.maximum(np.arange(len(values)) - counts, 0)], float)
