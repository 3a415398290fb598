"""A game of an environment, to watch or to explain. Its slow imports wait until then."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, cast

from core_ext.tinyhold.engine import Engine
from orchestrator.errors import ArenaError
from orchestrator.game import Outcome, Setup
from orchestrator.store.records import GameRow, Record
from orchestrator.tinyhold.game import GAME
from orchestrator.tinyhold.setups import commands_of

if TYPE_CHECKING:
    from orchestrator.explanations.game_explanation import ReviewExplanation
    from orchestrator.replay.replay import Replay


class Episode(NamedTuple):
    setup: Setup
    engine: Engine  # at the episode's end
    position: bytes | None  # at which its drill began
    sides: tuple[str, str]
    score_a: float

    def replay(self) -> Replay:
        from orchestrator.replay.stored import replay_of_record

        record = Record(self._row(), [], b"", self._commands(), None)
        return replay_of_record(GAME, self.setup, record)

    def explain(self, timeline: bool = False) -> ReviewExplanation:
        from orchestrator.explanations.game_explanation import ReviewExplanation
        from orchestrator.replay.stored import check_hash

        if self.position:
            raise ArenaError("A drill has a score and no loser. Watch it with `replay()`.")
        review = GAME.review(self.setup, self._commands(), self.engine.tick)
        check_hash(row := self._row(), review.state_hash)
        return ReviewExplanation(row, review, GAME.tick_seconds, [], timeline)

    def _commands(self) -> bytes:
        return commands_of(self.engine, self.position)

    def _row(self) -> GameRow:
        setup, engine = self.setup, self.engine
        ending = "drill" if self.position and engine.outcome else engine.outcome
        return GameRow(
            game_id="episode",
            game=GAME.name,
            map=setup.map.name,
            seed=setup.seed,
            bot_a=self.sides[0],
            bot_b=self.sides[1],
            score_a=self.score_a,
            outcome=cast("Outcome", ending or "unfinished"),
            ticks=engine.tick,
            unit_ticks=engine.unit_ticks,
            state_hash=engine.state_hash,
            cpu_seconds=0.0,
            fingerprint_a="",
            fingerprint_b="",
            repeatable=False,
            conditions="",
            rules_hash="",
            sim_version=GAME.sim_version,
        )
