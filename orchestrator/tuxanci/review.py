"""Tuxánci behind the `Review` protocol, and its facts. Each kill is a battle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from core_ext.tuxanci.chronicle import find_kills, find_orders
from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.names import ACTION_KINDS, ACTION_TEXTS, FATE_NAMES, KIND_NAMES, MINES
from orchestrator.replay.facts import Facts, named
from orchestrator.replay.review import Battle, Fault, Measure
from orchestrator.text import counted, joined
from orchestrator.tuxanci.looks import TILE

SUICIDES = Fault("suicides", "it killed itself in {} of all deaths", 0.1, "deaths")
MINED = Fault("enemy-mines", "it died on an enemy's mine in {} of all deaths", 0.15, "deaths")
UNARMED = Fault(
    "caught-unarmed", "it was shot with nothing to shoot back in {} of all deaths", 0.2, "deaths"
)
OUTSHOT = Fault(
    "outshot", "it lost more duels than it won, by {} of all deaths", 0.5, "more duels lost"
)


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

    @property
    def weapon(self) -> str:
        return "mine" if self.gun == MINES else KIND_NAMES[self.gun]


def events_of(engine: Engine, ticks: int) -> Facts:
    kills = [Kill(*kill) for kill in find_kills(engine, ticks)[0]]
    columns = {
        "tick": [kill.tick for kill in kills],
        "slot": [kill.victim for kill in kills],
        "event": ["died"] * len(kills),
        "type": ["tux"] * len(kills),
        "uid": [kill.victim for kill in kills],
        "tx": [kill.x // TILE for kill in kills],
        "ty": [kill.y // TILE for kill in kills],
        "killer_type": ["own " * (kill.fault is SUICIDES) + kill.weapon for kill in kills],
    }
    return Facts(columns, engine.state_hash)


def orders_of(engine: Engine, ticks: int) -> Facts:
    orders = np.frombuffer(find_orders(engine, ticks), np.int32).reshape(-1, 4)
    tick, slot, action, fate = orders.T.copy()
    texts = {"kind": named(action, ACTION_KINDS), "command": named(action, ACTION_TEXTS)}
    columns = {"tick": tick, "slot": slot, **texts, "fate": named(fate, FATE_NAMES)}
    return Facts(columns, engine.state_hash)


class Review:
    battle_word, unit = "kill", "points"

    def __init__(self, engine: Engine, ticks: int) -> None:
        kills, self._last_fired = find_kills(engine, ticks)
        self.kills = [Kill(*kill) for kill in kills]
        self.state_hash, self.ticks = engine.state_hash, engine.tick
        self._points = [(0, 0)]  # before each kill, and at the end
        for kill in self.kills:
            points = list(self._points[-1])
            points[kill.killer] += -1 if kill.fault is SUICIDES else 1
            self._points.append((points[0], points[1]))

    def lead(self) -> tuple[ArrayLike, ArrayLike]:
        """It changes in steps, so each kill also has a reading at the tick before it."""
        leads, lead = {0: 0}, 0
        for kill, (a, b) in zip(self.kills, self._points[1:], strict=True):
            leads.setdefault(kill.tick - 1, lead)
            leads[kill.tick] = lead = a - b
        leads[self.ticks] = lead
        return list(leads), list(leads.values())

    def worth(self, tick: int) -> tuple[int, int]:
        return self._points[sum(kill.tick <= tick for kill in self.kills)]

    def battles(self) -> list[Battle]:
        return list(map(_battle, self.kills, self._points))

    def swings(self) -> list[Battle]:
        """One side's deaths in a row count as one."""
        pairs = zip(self.kills, self._points, strict=False)
        streaks = (list(streak) for _, streak in groupby(pairs, lambda pair: pair[0].victim))
        return [_streak([kill for kill, _ in streak], streak[0][1]) for streak in streaks]

    def reckoning(self, side: int, deciding: Battle | None) -> None:
        return None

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

    def holding(self, side: int) -> str:
        return counted(self._points[-1][side], "point")

    def has_given_up(self, side: int) -> bool:
        return False

    def last_attack(self, side: int) -> int | None:
        return self._last_fired[side] or None

    def timeline(self) -> list[dict[str, object]]:
        return [
            {"tick": kill.tick, "side": side, "points": points[side]}
            | {"killed_by": _cause(kill) * (side == kill.victim)}
            for kill, points in zip(self.kills, self._points[1:], strict=True)
            for side in (0, 1)
        ]


def _cause(kill: Kill) -> str:
    return f"its own {kill.weapon}" if kill.fault is SUICIDES else f"the enemy's {kill.weapon}"


def _battle(kill: Kill, points: tuple[int, int]) -> Battle:
    of_victim = f"it was killed by {_cause(kill)}"
    of_victim += ", with nothing to shoot back" * (kill.fault is UNARMED)
    of_other = f"its {kill.weapon} killed the enemy"
    if kill.fault is SUICIDES:
        of_other = f"the enemy's own {kill.weapon} killed it"
    sides = 0, 1
    return Battle(
        tick=kill.tick - 1,
        end=kill.tick,
        tile=(kill.x // TILE, kill.y // TILE),
        home=None,
        worth=points,
        forces=tuple({kill.weapon: 1} if side == kill.killer else {} for side in sides),
        losses=tuple({"tux": 1} if side == kill.victim else {} for side in sides),
        cost=tuple(int(side == kill.victim) for side in sides),
        told=tuple(of_victim if side == kill.victim else of_other for side in sides),
    )


def _streak(kills: Sequence[Kill], points: tuple[int, int]) -> Battle:
    first, number, victim = _battle(kills[0], points), len(kills), kills[0].victim
    if number == 1:
        return first
    causes = joined([f"{n} by {cause}" for cause, n in Counter(map(_cause, kills)).most_common()])
    told = f"it died {number} times in a row ({causes})", f"the enemy died {number} times in a row"
    sides = 0, 1
    return replace(
        first,
        end=kills[-1].tick,
        forces=tuple(dict(Counter(k.weapon for k in kills if k.killer == side)) for side in sides),
        losses=tuple({"tux": number} if side == victim else {} for side in sides),
        cost=tuple(number * (side == victim) for side in sides),
        told=tuple(told[side != victim] for side in sides),
    )
