"""A game's battles, from the deaths that the core has grouped."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from orchestrator.replay.review import Battle
from orchestrator.text import clock, joined
from orchestrator.tinyhold.explaining.ledger import IS_ARMED, IS_PAWN, IS_SOLDIER, KINDS, Ledger
from orchestrator.tinyhold.wire import TICK_SECONDS

WORTH_TELLING = 3  # absent soldiers
LONG_SECONDS = 30  # in a longer battle, many of the dead were not there at its start

_PLURALS = {"spearman": "spearmen", "barracks": "barracks"}


def find_battles(ledger: Ledger) -> list[Battle]:
    """The battle with the number `n` in `Ledger.deaths` has the index `n`."""
    deaths = ledger.deaths
    firsts = deaths[np.unique(deaths["battle"], return_index=True)[1]]
    losses, ends = np.zeros((len(firsts), 2, len(KINDS)), int), np.zeros(len(firsts), int)
    np.add.at(losses, (deaths["battle"], deaths["team"], deaths["type"]), 1)
    np.maximum.at(ends, deaths["battle"], deaths["died_at"])
    return list(map(_battle, firsts, ends, losses, losses @ ledger.prices.cost))


def by_kind(numbers: NDArray[np.integer]) -> dict[str, int]:
    """The most numerous first."""
    kinds = [(kind, number) for kind, number in zip(KINDS, numbers.tolist(), strict=True) if number]
    return dict(sorted(kinds, key=lambda kind: -kind[1]))


def phrases(pieces: Mapping[str, int]) -> list[str]:
    return [f"{n} {kind if n == 1 else _plural(kind)}" for kind, n in pieces.items()]


def tiles_away(side: np.void, kinds: NDArray[np.bool_]) -> int:
    """The mean distance of those of a side's pieces that were not at a death."""
    return round(int(side["far_tiles"] @ kinds) / max(int(side["far"] @ kinds), 1))


def _plural(kind: str) -> str:
    return _PLURALS.get(kind) or (f"{kind[:-1]}ies" if kind[-1] == "y" else f"{kind}s")


def _battle(
    first: np.void, end: np.integer, losses: NDArray[np.int64], cost: NDArray[np.int64]
) -> Battle:
    sides = first["sides"]
    forces = tuple(map(_force, sides["near"]))
    dead = tuple(map(by_kind, losses))
    tolls = list(map(_toll, dead, cost.tolist()))
    seconds = int(end - first["tick"]) * TICK_SECONDS
    lost = f"Over the next {clock(seconds)} it lost" if seconds >= LONG_SECONDS else "It lost"
    told = (
        f"{_meeting(forces[side], forces[1 - side], sides[side])}. "
        f"{lost} {tolls[side]} and the enemy {tolls[1 - side]}"
        for side in (0, 1)
    )
    return Battle(
        tick=int(first["tick"]),
        end=int(end),
        tile=(int(first["tx"]), int(first["ty"])),
        home=int(first["base"]) if first["base"] >= 0 else None,
        worth=tuple(sides["worth"].tolist()),
        forces=forces,
        losses=dead,
        cost=tuple(cost.tolist()),
        told=tuple(told),
    )


def _toll(dead: Mapping[str, int], worth: int) -> str:
    if not dead:
        return "none"
    return f"{phrases(dead)[0] if len(dead) == 1 else sum(dead.values())} (worth {worth:,})"


def _force(near: NDArray[np.int64]) -> dict[str, int]:
    """Its soldiers and towers; failing those its workers, and failing those its buildings."""
    return by_kind(near * IS_ARMED) or by_kind(near * IS_PAWN) or by_kind(near)


def _meeting(own: Mapping[str, int], enemy: Mapping[str, int], side: np.void) -> str:
    ours, theirs = joined(phrases(own)), joined(phrases(enemy))
    if ours and theirs:
        meeting = f"its {ours} met the enemy's {theirs}"
    else:  # as when a lone site falls
        meeting = f"it had {ours or 'nothing'} there, and the enemy {theirs or 'nothing'}"
    if (absent := int(side["far"] @ IS_SOLDIER)) < WORTH_TELLING:
        return meeting
    more = " more" * bool(side["near"] @ IS_SOLDIER)
    tiles = tiles_away(side, IS_SOLDIER)
    return f"{meeting}, while {absent}{more} of its own soldiers stood {tiles} tiles away"
