"""One duel in this process: to play, step or clone."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from core_ext.tuxanci.engine import Engine
from core_ext.tuxanci.field import Field
from core_ext.tuxanci.layout import Layout
from core_ext.tuxanci.referee import Referee
from core_ext.tuxanci.view import View
from orchestrator.tuxanci.arenas import DEFAULT_ARENA, find_arena, make_field
from orchestrator.tuxanci.bot import Bot
from orchestrator.tuxanci.rules import Rules

DEFAULT_MAX_TICKS = 12_000  # ten minutes of game time


class Match:
    """`rules` are those of a rules file. A slot whose bot is None takes orders through its view."""

    def __init__(
        self,
        map: str | Layout = DEFAULT_ARENA,
        seed: int = 0,
        *,
        bots: Sequence[Bot | None] = (None, None),
        max_ticks: int = DEFAULT_MAX_TICKS,
        **rules: int,
    ) -> None:
        field = make_field(find_arena(map), seed) if isinstance(map, str) else Field(map)
        checked = msgspec.structs.asdict(msgspec.convert(rules, Rules))
        self._adopt(Engine(field, seed, max_ticks=max_ticks, **checked), bots)

    def _adopt(self, engine: Engine, bots: Sequence[Bot | None]) -> None:
        if len(bots) != 2:
            raise ValueError(f"a duel cannot seat {len(bots)} bots")
        self.engine, self._referee = engine, Referee(engine, bots)

    def __repr__(self) -> str:
        return f"<Match at tick {self.tick}, {self.outcome or 'running'}>"

    @property
    def tick(self) -> int:
        return self.engine.tick

    @property
    def outcome(self) -> str | None:
        """None while the game runs; then "decided", "draw" or "tick-limit"."""
        return self.engine.outcome

    @property
    def winner(self) -> int | None:
        return self.engine.winner

    @property
    def state_hash(self) -> str:
        return self.engine.state_hash

    def clone(self, bots: Sequence[Bot | None] = (None, None)) -> Match:
        """An independent copy, with bots of its own."""
        copy = Match.__new__(Match)
        copy._adopt(self.engine.clone(), bots)
        return copy

    def step(self, ticks: int = 1) -> Match:
        """Simulate, giving the bots their turns. What a bot raises is raised here."""
        self._referee.run(self.tick + ticks)
        for failure in self._referee.failures.values():
            raise failure
        return self

    def play(self) -> Match:
        """Simulate to the end of the game."""
        return self.step(2**31)

    def view(self, slot: int) -> View:
        """What that slot's bot sees. It follows the game, and orders can be given through it."""
        if slot not in (0, 1):
            raise ValueError(f"a duel has no slot {slot}")
        return self._referee.views[slot]
