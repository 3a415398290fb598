"""TinyHold behind the `Review` protocol."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from core_ext.tinyhold.survey import survey
from orchestrator.game import Setup
from orchestrator.replay.review import Battle, Measure
from orchestrator.tinyhold.explaining.battles import by_kind, find_battles, listed
from orchestrator.tinyhold.explaining.chance import chance_of
from orchestrator.tinyhold.explaining.faults import Audit
from orchestrator.tinyhold.explaining.ledger import IS_ARMED, IS_PAWN, Ledger
from orchestrator.tinyhold.setups import engine_for
from orchestrator.tinyhold.wire import TICK_SECONDS

IS_FORCE = IS_ARMED | IS_PAWN


class Review:
    battle_word = "battle"

    def __init__(self, setup: Setup, commands: bytes, ticks: int) -> None:
        engine = engine_for(setup, commands)
        self.ledger = Ledger(*survey(engine, ticks), setup.conditions.rules, engine.players // 2)
        self.state_hash = engine.state_hash

    @classmethod
    def of(cls, ledger: Ledger, state_hash: str) -> Review:
        """For a game that was surveyed without simulating it."""
        review = cls.__new__(cls)
        review.ledger, review.state_hash = ledger, state_hash
        return review

    def chance(self) -> tuple[ArrayLike, ArrayLike]:
        return self.ledger.ticks, chance_of(self.ledger)

    def battles(self, tick: int, end: int) -> list[Battle]:
        when = self.ledger.ticks[self.ledger.deaths["count"]]
        return find_battles(self.ledger, self.ledger.deaths[(tick < when) & (when <= end)])

    def measures(self, side: int) -> list[Measure]:
        return Audit(self.ledger, side, TICK_SECONDS).measures()

    def standing(self, tick: int, side: int) -> str:
        ledger = self.ledger
        now = np.searchsorted(ledger.ticks, tick, "right") - 1
        own, enemy = (
            listed(by_kind(ledger.counts["number"][now, team] * IS_FORCE)) or "no units"
            for team in (side, 1 - side)
        )
        gathered = ledger.counts["gathered"][now]
        return (
            f"it had {own} against {enemy}, "
            f"and had gathered {gathered[side]:,} goods against {gathered[1 - side]:,}"
        )
