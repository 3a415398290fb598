"""A stored game as a Match."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from core_ext.tinyhold.branching import branch
from orchestrator.errors import ArenaError
from orchestrator.replay.stored import check_hash
from orchestrator.store.run import Run, load
from orchestrator.tinyhold.bot import Bot
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.match import Match
from orchestrator.tinyhold.setups import engine_for


class StoredMatch(Match):
    """It steps by the stored commands. To change what happens, take a `clone`."""

    def __init__(self, run: Run | str | Path, game_id: str) -> None:
        run = run if isinstance(run, Run) else load(run)
        if run.manifest.game != GAME.name:
            raise ArenaError(f"{run.path} is a run of {run.manifest.game!r}, another game.")
        self.row = run.row(game_id)
        self._setup, self._commands = run.setup_of(self.row), run.commands(self.row.game_id)
        check_hash(self.row, GAME.replay_hash(self._setup, self._commands, self.row.ticks))
        self.seek(0)

    def seek(self, tick: int) -> StoredMatch:
        """Go to any tick, forwards or back. Views taken before stay where they were."""
        if not 0 <= tick <= self.row.ticks:
            raise ArenaError(f"The game has ticks 0 to {self.row.ticks}, and no tick {tick}.")
        self._adopt(engine_for(self._setup, self._commands), None)
        self.engine.advance(tick)
        self._untouched = self._fingerprint()
        return self

    def step(self, ticks: int = 1) -> StoredMatch:
        if self._fingerprint() != self._untouched:
            raise ArenaError(
                "This stored game was given orders or pieces. `seek` goes back to what happened, "
                "and `clone` gives a Match that can be changed."
            )
        super().step(min(ticks, self.row.ticks - self.tick))
        self._untouched = self._fingerprint()
        return self

    def clone(self, bots: Sequence[Bot | None] | None = None) -> Match:
        """The position without the stored commands still to come, for other bots or orders."""
        return Match.of(branch(self.engine), bots)

    def _fingerprint(self) -> tuple[object, ...]:
        return self.state_hash, *map(self.engine.record, range(self.engine.players))

    def _names(self) -> tuple[str, str]:
        return self.row.bot_a, self.row.bot_b
