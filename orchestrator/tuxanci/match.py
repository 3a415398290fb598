"""One duel in this process: to play, step or clone."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import msgspec

from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.layout import Layout
from core_ext.tuxanci.referee import Referee
from core_ext.tuxanci.view import View
from orchestrator.match import BaseMatch, made_bots
from orchestrator.tuxanci.arenas import DEFAULT_ARENA, find_arena, make_field
from orchestrator.tuxanci.bot import Bot
from orchestrator.tuxanci.rules import Rules

DEFAULT_MAX_TICKS = 12_000  # ten minutes of game time

Bots = Sequence[Bot | type[Bot] | str | Path | None]


class Match(BaseMatch[Engine]):
    """`rules` are those of a rules file. A slot whose bot is None takes orders through its view."""

    def __init__(
        self,
        map: str | Layout = DEFAULT_ARENA,
        seed: int = 0,
        *,
        bots: Bots = (None, None),
        max_ticks: int = DEFAULT_MAX_TICKS,
        **rules: int,
    ) -> None:
        field = make_field(find_arena(map), seed) if isinstance(map, str) else Field(map)
        checked = msgspec.structs.asdict(msgspec.convert(rules, Rules))
        self._adopt(Engine(field, seed, max_ticks=max_ticks, **checked), bots)

    def _adopt(self, engine: Engine, bots: Bots) -> None:
        if len(bots) != 2:
            raise ValueError(f"a duel cannot seat {len(bots)} bots")
        self.engine, self._referee = (
            engine,
            Referee(engine, made_bots("tuxanci", bots, engine.seed)),
        )

    def _seated(self) -> Referee:
        return self._referee

    def clone(self, bots: Bots = (None, None)) -> Match:
        """An independent copy, with bots of its own."""
        copy = Match.__new__(Match)
        copy._adopt(self.engine.clone(), bots)
        return copy

    def view(self, slot: int) -> View:
        """What that slot's bot sees. It follows the game, and orders can be given through it."""
        if slot not in (0, 1):
            raise ValueError(f"a duel has no slot {slot}")
        return self._referee.views[slot]
