"""TinyHold behind the `Review` protocol."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from core_ext.tinyhold.chronicle import Chronicle
from core_ext.tinyhold.names import BUILDING_NAMES
from orchestrator.replay.review import Battle, Measure, Reckoning
from orchestrator.text import joined
from orchestrator.tinyhold.explaining.accounts import reckon
from orchestrator.tinyhold.explaining.battles import by_kind, find_battles, phrases
from orchestrator.tinyhold.explaining.faults import Audit
from orchestrator.tinyhold.explaining.ledger import (
    CASTLE,
    IS_ARMED,
    IS_PAWN,
    IS_SOLDIER,
    KINDS,
    PAWN,
    SOLDIERS,
    Ledger,
)
from orchestrator.tinyhold.wire import TICK_SECONDS

TIMELINE_SECONDS = 30


class Review:
    battle_word, unit = "battle", "goods"

    def __init__(self, chronicle: Chronicle, rules: str) -> None:
        """The chronicle must have surveyed the whole game."""
        self.ledger = Ledger(chronicle, rules)
        self.state_hash = chronicle.engine.state_hash
        self._battles = find_battles(self.ledger)

    def lead(self) -> tuple[ArrayLike, ArrayLike]:
        worth = self.ledger.counts["worth"]
        return self.ledger.ticks, worth[:, 0] - worth[:, 1]

    def worth(self, tick: int) -> tuple[int, int]:
        a, b = self.ledger.counts["worth"][self.ledger.ticks <= tick][-1].tolist()
        return a, b

    def battles(self) -> list[Battle]:
        return self._battles

    swings = battles

    def reckoning(self, side: int, deciding: Battle | None) -> Reckoning | None:
        ledger, deaths = self.ledger, self.ledger.deaths
        if deciding:
            fallen = deaths[deaths["battle"] == self._battles.index(deciding)]
            force = (ledger.prices.cost * IS_ARMED)[fallen["type"]] * fallen["is_finished"]
            trade = force @ np.where(fallen["team"] == side, -1, 1)
            return reckon(ledger, fallen[0], side, int(trade))
        razed = deaths[(deaths["team"] == side) & (deaths["type"] >= CASTLE)]
        if len(razed):
            first = razed[razed["is_finished"].argmax()]  # a site only if nothing else fell
            return reckon(ledger, first, side, occasion="its first building fell")
        if self.has_given_up(side):
            return reckon(ledger, ledger.surrenders[0], side, occasion="it gave up")
        return None  # a recording whose snapshots stop before the end

    def measures(self, side: int) -> list[Measure]:
        return Audit(self.ledger, side, TICK_SECONDS).measures()

    def holding(self, side: int) -> str:
        then, column = self.ledger.counts[-1, side], "number"
        if len(surrenders := self.ledger.surrenders):  # by the end, its pieces have vanished
            then, column = surrenders[0]["sides"][side], "near"
        numbers = then[column]
        pieces = phrases(by_kind(numbers * IS_ARMED) | by_kind(numbers * IS_PAWN)) or ["no units"]
        return joined([*pieces, f"{then['gold']:,} gold", f"{then['wood']:,} wood"])

    def has_given_up(self, side: int) -> bool:
        return side in self.ledger.surrenders["team"]

    def last_attack(self, side: int) -> int | None:
        ticks = self.ledger.ticks[self.ledger.counts["attacking"][:, side] > 0]
        return int(ticks[-1]) if len(ticks) else None

    def timeline(self) -> list[dict[str, object]]:
        periods = self.ledger.ticks * TICK_SECONDS // TIMELINE_SECONDS
        shown = sorted({*np.unique(periods, return_index=True)[1], len(periods) - 1})
        return [_row(self.ledger.counts[at, side], side) for at in shown for side in (0, 1)]


def _row(count: np.void, side: int) -> dict[str, object]:
    numbers, soldiers, where = count["number"], int(count["number"] @ IS_SOLDIER), ""
    kinds = dict(zip(KINDS, numbers.tolist(), strict=True))
    if soldiers:
        x, y, way = (round(count[name] / soldiers) for name in ("army_x", "army_y", "advance"))
        where = f"({x}, {y}), {way}% out"
    return {
        "tick": int(count["tick"]),
        "side": side,
        **{name: int(count[name]) for name in ("gold", "wood", "gathered")},
        "workers": int(numbers[PAWN]),
        **{name: int(count[name]) for name in ("on_gold", "on_wood")},
        "population": int(count["pop"]),
        "cap": int(count["pop_cap"]),
        "buildings": {kind: number for kind, number in kinds.items() if kind in BUILDING_NAMES},
        "army": {kind: kinds[kind] for kind in KINDS[SOLDIERS]},
        "army_at": where,
    }
