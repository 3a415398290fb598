"""A stored run, with its ratings, replays and findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.store.stored_run import StoredRun
from orchestrator.studies.kinds import findings_class, has_games

# What is slow to import is imported by the function that needs it.
if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.analysis.ratings import Ratings
    from orchestrator.explanations.bot_explanation import BotExplanation
    from orchestrator.explanations.game_explanation import GameExplanation
    from orchestrator.replay.replay import Replay
    from orchestrator.studies.findings import Findings


class Run(StoredRun):
    # Set by the `run` that returned it, if bots kept hanging or crashing.
    unplayed = 0  # games
    withdrawn: Sequence[str] = ()

    @property
    def kind(self) -> str:
        """One of tournament, drill, compare, tune, balance, probe and league."""
        return self.manifest.kind

    def ratings(self, variant: str | None = None) -> Ratings:
        from orchestrator.analysis.ratings import rate
        from orchestrator.analysis.sources import usual_anchor

        games = self.rated_games(variant)
        return rate(games, usual_anchor([self.path], games))

    def rated_games(self, variant: str | None = None) -> pd.DataFrame:
        """Only the rows and columns of `games` that ratings are made from."""
        from orchestrator.analysis.sources import rated_games

        return rated_games(self, variant)

    def findings(self) -> Findings:
        """What the run found, in the form that its `kind` has."""
        return findings_class(self.kind)(self)

    def label(self, bot: str) -> str:
        """What its tables call the bot of any name, such as `mine@HEAD` or `mine@league`."""
        if bot in self.manifest.bots:
            return bot
        from orchestrator.bot_names import label_in

        return label_in(self, bot)

    def replay(self, game_id: str) -> Replay:
        from orchestrator.replay.stored import replay_of

        return replay_of(self, game_id)

    def explain(
        self,
        game_id: str | None = None,
        *,
        bot: str | None = None,
        against: str | None = None,
        map: str | None = None,
        variant: str | None = None,
        timeline: bool = False,
    ) -> GameExplanation | BotExplanation:
        """Why one game was lost, or why a bot loses over the whole run."""
        from orchestrator.explanations.bot_explanation import explain_bot
        from orchestrator.explanations.game_explanation import GameExplanation

        if (game_id is None) == (bot is None):
            raise ArenaError("Name either a GAME, or a bot with --bot.")
        if game_id is not None:
            if {against, map, variant} != {None}:
                raise ArenaError(
                    "--against, --map and --variant choose the games of a --bot. "
                    "A GAME has its own rules, map and bots."
                )
            return GameExplanation(self, game_id, timeline)
        if timeline:
            raise ArenaError("--timeline is for one game. `orchestrate games` lists them.")
        return explain_bot(
            self, self.label(str(bot)), variant, against and self.label(against), map
        )

    def events(self, game_ids: Iterable[str] | None = None) -> pd.DataFrame:
        """Each site begun, building built, unit trained and death, in those games or in all."""
        from orchestrator.replay.facts import frame_of
        from orchestrator.replay.stored_facts import replayed

        return frame_of("events", replayed(self, "events", game_ids))

    def orders(self, game_ids: Iterable[str] | None = None) -> pd.DataFrame:
        """Each order with its fate, in those games or in all."""
        from orchestrator.replay.facts import frame_of
        from orchestrator.replay.stored_facts import replayed

        return frame_of("orders", replayed(self, "orders", game_ids))

    def event_batches(self, game_ids: Iterable[str] | None = None) -> Iterator[pd.DataFrame]:
        """As `events`, a few whole games at a time, for runs that do not fit in memory."""
        from orchestrator.replay.stored_facts import batches

        return batches(self, "events", game_ids)

    def order_batches(self, game_ids: Iterable[str] | None = None) -> Iterator[pd.DataFrame]:
        """As `orders`, a few whole games at a time."""
        from orchestrator.replay.stored_facts import batches

        return batches(self, "orders", game_ids)

    def __fspath__(self) -> str:
        """So a run will do wherever a function takes the path of one."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"<Run {str(self.path)!r}: {len(self.games):,} games of {self.manifest.game}>"

    def _repr_html_(self) -> str | None:
        return self.findings()._repr_html_() if has_games(self) else None


def load(path: str | PathLike[str]) -> Run:
    """Open a run, finished or not. None of its bots' code is executed."""
    return Run(Path(path).expanduser())
