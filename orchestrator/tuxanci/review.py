"""Tuxánci behind the `Review` protocol. Each kill is a battle."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from core_ext.tuxanci.kills import find_kills
from core_ext.tuxanci.names import KIND_NAMES, MINES
from orchestrator.game import Setup
from orchestrator.replay.review import Battle, Fault, Measure
from orchestrator.tuxanci.looks import TILE
from orchestrator.tuxanci.setups import engine_for

SUICIDES = Fault("suicides", "it killed itself in {} of all deaths", 0.1, "deaths")
MINED = Fault("enemy-mines", "it died on an enemy's mine in {} of all deaths", 0.15, "deaths")
UNARMED = Fault(
    "caught-unarmed", "it was shot with nothing to shoot back in {} of all deaths", 0.2, "deaths"
)
OUTSHOT = Fault(
    "outshot", "it lost more duels than it won, by {} of all deaths", 0.5, "more duels lost"
)
PRIOR = 2  # points that each side is assumed to have had before the game, in judging its skill
MAX_RACE = 400  # points


class Kill(NamedTuple):
    tick: int
    victim: int
    killer: int
    gun: int
    x: int
    y: int
    was_armed: bool

    @property
    def fault(self) -> Fault:
        if self.killer == self.victim:
            return SUICIDES
        return MINED if self.gun == MINES else OUTSHOT if self.was_armed else UNARMED


class Review:
    battle_word = "kill"

    def __init__(self, setup: Setup, commands: bytes, ticks: int) -> None:
        engine = engine_for(setup, commands)
        self.kills = [Kill(*kill) for kill in find_kills(engine, ticks)]
        self.state_hash, self.ticks = engine.state_hash, engine.tick
        self.score_limit: int = msgspec.json.decode(setup.conditions.rules)["score_limit"]

    def chance(self) -> tuple[ArrayLike, ArrayLike]:
        """It changes in steps, so each kill also has a reading at the tick before it."""
        scores, deaths, chances = [0, 0], [0, 0], {0: 0.5}
        chance = 0.5
        for kill in self.kills:
            chances.setdefault(kill.tick - 1, chance)
            scores[kill.killer] += -1 if kill.killer == kill.victim else 1
            deaths[kill.victim] += 1
            needs = [max(self.score_limit - score, 0) for score in scores]
            chances[kill.tick] = chance = race(needs, [PRIOR + deaths[1], PRIOR + deaths[0]])
        chances[self.ticks] = chance
        return list(chances), list(chances.values())

    def battles(self, tick: int, end: int) -> list[Battle]:
        return [_battle(kill) for kill in self.kills if tick < kill.tick <= end]

    def measures(self, side: int) -> list[Measure]:
        deaths = Counter((kill.victim, kill.fault) for kill in self.kills)
        measures = []
        for fault in (SUICIDES, MINED, UNARMED, OUTSHOT):
            number = max(deaths[side, fault] - (fault is OUTSHOT) * deaths[1 - side, fault], 0)
            ticks = (kill.tick for kill in self.kills if (kill.victim, kill.fault) == (side, fault))
            measures.append(
                Measure(fault, number / max(len(self.kills), 1), next(ticks, 0), number)
            )
        return measures

    def standing(self, tick: int, side: int) -> str:
        deaths = Counter(kill.victim for kill in self.kills if kill.tick <= tick)
        return f"its deaths stood at {deaths[side]} against {deaths[1 - side]}"


def race(needs: list[int], skills: list[int]) -> float:
    """The chance that side 0 gets the points that it needs first.

    Its chance of each point is unknown, and follows a beta distribution with those `skills`.
    """
    if not all(needs):
        return 0.5 + (bool(needs[1]) - bool(needs[0])) / 2
    own, other = (-(-need * min(sum(needs), MAX_RACE) // sum(needs)) for need in needs)
    # Playing out all the points changes no winner, and their sum is beta-binomial.
    points = own + other - 1
    won = np.arange(points)
    ratios = (points - won) * (skills[0] + won) / ((won + 1) * (skills[1] + points - won - 1))
    weights = np.concatenate([[0], np.log(ratios).cumsum()])
    weights = np.exp(weights - weights.max())
    return float(weights[own:].sum() / weights.sum())


def _battle(kill: Kill) -> Battle:
    gun = "mine" if kill.gun == MINES else KIND_NAMES[kill.gun]
    if kill.fault is SUICIDES:
        of_victim, of_other = f"it was killed by its own {gun}", f"the enemy's own {gun} killed it"
    else:
        unarmed = ", with nothing to shoot back" * (kill.fault is UNARMED)
        of_victim = f"it was killed by the enemy's {gun}{unarmed}"
        of_other = f"its {gun} killed the enemy"
    sides = 0, 1
    return Battle(
        tick=kill.tick,
        end=kill.tick,
        tile=(kill.x // TILE, kill.y // TILE),
        home=None,
        forces=tuple({gun: 1} if side == kill.killer else {} for side in sides),
        losses=tuple({"tux": 1} if side == kill.victim else {} for side in sides),
        cost=tuple(float(side == kill.victim) for side in sides),
        told=tuple(of_victim if side == kill.victim else of_other for side in sides),
    )
