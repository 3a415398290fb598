"""A served game to watch, to explain, or to take over."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.tinyhold.match import DEFAULT_MAX_TICKS, Bots, Match
from orchestrator.tinyhold.recordings.file import RecordingFile
from orchestrator.tinyhold.recordings.playhead import Playhead
from orchestrator.tinyhold.rules import Catalog, load_rules
from orchestrator.tinyhold.wire import MAX_EVERY_TURNS, TICK_SECONDS, TICKS_PER_TURN
from orchestrator.tinyhold.wire.following import NO_TICK_LIMIT

if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.explanations.game_explanation import ReviewExplanation
    from orchestrator.replay.facts import Facts, Table
    from orchestrator.replay.replay import Replay
    from orchestrator.tinyhold.explaining.review import Review

LONGEST_STEP = MAX_EVERY_TURNS * TICKS_PER_TURN


class RecordedResult(NamedTuple):
    game_id: str
    bot_a: str
    bot_b: str
    score_a: float
    outcome: str  # "decided", "draw" or "unfinished"
    ticks: int


class Recording(RecordingFile):
    """It shows what the game's snapshots held. Only `match` simulates."""

    def __repr__(self) -> str:
        return f"<Recording of {' vs '.join(self.sides)} on {self.started.map_id}>"

    def replay(self) -> Replay:
        # Imported here, since they are slow and `match` needs none of them.
        from core_ext.tinyhold.camera import Camera
        from orchestrator.replay.film import frame_step
        from orchestrator.replay.replay import Replay, verdict
        from orchestrator.replay.story import story_of
        from orchestrator.tinyhold.painter import develop

        playhead = Playhead(self)
        camera, first = Camera(playhead.engine), playhead.engine.tick

        def filmed() -> Iterator[None]:
            last = first
            for tick in playhead.roll():
                if tick - last >= frame_step(tick - first, TICKS_PER_TURN):
                    camera.capture()
                    last = tick
                yield
            if last < playhead.engine.tick:
                camera.capture()

        review, result = self._review(playhead, filmed())
        return Replay(
            develop(playhead.engine, camera),
            self.sides,
            f"{self.started.map_id}, seed {self.started.seed} · recording {self.name}",
            verdict(self.sides, result.outcome, result.score_a),
            story=story_of(review, result, TICK_SECONDS),
        )

    def explain(self, timeline: bool = False) -> ReviewExplanation:
        from orchestrator.explanations.game_explanation import ReviewExplanation

        playhead = Playhead(self)
        review, result = self._review(playhead, playhead.roll())
        return ReviewExplanation(result, review, TICK_SECONDS, [str(self.path)], timeline)

    def events(self) -> pd.DataFrame:
        """As `Run.events`. Snapshots do not say who killed, so `killer_type` is empty."""
        from core_ext.tinyhold.chronicle import Chronicle
        from orchestrator.tinyhold.explaining.facts import events_of

        playhead = Playhead(self)
        facts = events_of(Chronicle(playhead.engine).follow(playhead.roll()))
        return self._frame("events", facts, playhead)

    def orders(self) -> pd.DataFrame:
        """As `Run.orders`, for the served bot alone."""
        from orchestrator.tinyhold.recordings.orders import recorded_orders

        playhead = Playhead(self)
        return self._frame("orders", recorded_orders(playhead), playhead)

    def match(
        self, tick: int, bots: Bots | None = None, rules: str | Path | Catalog | None = None
    ) -> Match:
        """A simulated game that goes on from the last snapshot up to that tick."""
        first = self.started.snapshot.tick
        if tick < first:
            raise ArenaError(f"The recording begins at tick {first}, and has no tick {tick}.")
        catalog = load_rules(rules) if rules else self.rules
        playhead = Playhead(self, catalog, min(tick + DEFAULT_MAX_TICKS, NO_TICK_LIMIT))
        last = max(playhead.roll(tick), default=first)
        if tick >= last + LONGEST_STEP:
            raise ArenaError(f"The recording has no tick {tick}. The last before it is {last}.")
        return Match.of(playhead.engine, bots)

    def _frame(self, table: Table, facts: Facts, playhead: Playhead) -> pd.DataFrame:
        from orchestrator.replay.facts import frame_of, table_of

        return frame_of(table, [table_of(table, self._result(playhead), facts)])

    def _review(self, playhead: Playhead, loads: Iterator[object]) -> tuple[Review, RecordedResult]:
        from core_ext.tinyhold.chronicle import Chronicle
        from orchestrator.tinyhold.explaining.review import Review

        chronicle = Chronicle(playhead.engine, surveys=True).follow(loads)
        rules = msgspec.json.encode(playhead.rules).decode()
        return Review(chronicle, rules), self._result(playhead)

    def _result(self, playhead: Playhead) -> RecordedResult:
        ended, score_a, outcome = playhead.ended, 0.5, "unfinished"
        if ended and ended.result == "decided":
            has_won = ended.winner_team == self.started.you.team
            score_a, outcome = float(has_won == (self.slot % 2 == 0)), "decided"
        elif ended and ended.result == "draw":
            outcome = "draw"
        return RecordedResult(self.name, *self.sides, score_a, outcome, playhead.engine.tick)
