"""Groups a game's deaths into battles."""

from __future__ import annotations

from collections.abc import Mapping
from math import dist

import numpy as np
from numpy.typing import NDArray

from orchestrator.replay.review import Battle
from orchestrator.tinyhold.explaining.ledger import IS_ARMED, IS_PAWN, KINDS, Ledger

TILE = 256
# A death joins a battle if it is this near to the battle's last deaths, in space and in time.
REACH = 16 * TILE
LULL = 300  # ticks
WORTH_TELLING = 3  # absent soldiers

_PLURALS = {"spearman": "spearmen", "barracks": "barracks"}


def find_battles(ledger: Ledger, deaths: NDArray[np.void]) -> list[Battle]:
    ticks = ledger.ticks[deaths["count"]].tolist()
    places = list(zip(deaths["x"].tolist(), deaths["y"].tolist(), strict=True))
    groups: list[list[int]] = []
    going: list[list[int]] = []
    for death, (tick, place) in enumerate(zip(ticks, places, strict=True)):
        going = [group for group in going if tick - ticks[group[-1]] <= LULL]
        near = [
            group for group in going if any(dist(place, places[n]) <= REACH for n in group[-10:])
        ]
        if near:
            max(near, key=len).append(death)
        else:
            groups.append([death])
            going.append(groups[-1])
    return [_battle(ledger, deaths[group]) for group in groups]


def listed(pieces: Mapping[str, int]) -> str:
    names = [f"{n} {kind if n == 1 else _plural(kind)}" for kind, n in pieces.items()]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _plural(kind: str) -> str:
    return _PLURALS.get(kind) or (f"{kind[:-1]}ies" if kind[-1] == "y" else f"{kind}s")


def _battle(ledger: Ledger, deaths: NDArray[np.void]) -> Battle:
    worth = ledger.prices.worth
    present = deaths["near"] @ (worth * IS_ARMED)
    # Its height is where both sides had most, and not where the winner's reserves came up.
    height = deaths[np.argmax((present + 1).prod(-1))]
    losses = np.zeros((2, len(KINDS)), int)
    np.add.at(losses, (deaths["team"], deaths["type"]), 1)
    forces = tuple(_force(near) for near in height["near"])
    return Battle(
        tick=int(ledger.ticks[deaths["count"][0] - 1]),
        end=int(ledger.ticks[deaths["count"][-1]]),
        tile=(int(height["x"]) // TILE, int(height["y"]) // TILE),
        home=int(height["base"]) if height["base"] >= 0 else None,
        forces=forces,
        losses=tuple(map(by_kind, losses)),
        cost=tuple((losses @ worth).tolist()),
        told=tuple(_told(forces, height, side) for side in (0, 1)),
    )


def _force(near: NDArray[np.int32]) -> dict[str, int]:
    """Its soldiers and towers; failing those its workers, and failing those its buildings."""
    return by_kind(near * IS_ARMED) or by_kind(near * IS_PAWN) or by_kind(near)


def by_kind(numbers: NDArray[np.integer]) -> dict[str, int]:
    order = np.argsort(-numbers, kind="stable")
    return {KINDS[kind]: int(numbers[kind]) for kind in order if numbers[kind]}


def _told(forces: tuple[dict[str, int], ...], height: np.void, side: int) -> str:
    own, enemy = (listed(forces[team]) for team in (side, 1 - side))
    if not (own and enemy):  # nobody was near, as with a shot of very long range or a surrender
        return f"it had {own or 'nothing'} there, and the enemy {enemy or 'nothing'}"
    if (absent := int(height["absent"][side])) < WORTH_TELLING:
        return f"{own} met {enemy}"
    tiles = round(int(height["absent_tiles"][side]) / absent)
    more = "more" if height["near"][side] @ IS_ARMED else "soldiers"
    return f"{own} met {enemy} while {absent} {more} stood {tiles} tiles away"
