"""The Python API for runs: playing one, opening one, and reading its findings."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from orchestrator.errors import ArenaError
from orchestrator.store.stored_run import StoredRun
from orchestrator.tournament.options import DEFAULT_SEEDS

# What is slow to import is imported by the function that needs it.
if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.analysis.bot_explanation import BotExplanation
    from orchestrator.analysis.game_explanation import GameExplanation
    from orchestrator.analysis.ratings import Ratings
    from orchestrator.replay.replay import Replay
    from orchestrator.studies.balancing.result import Balance
    from orchestrator.studies.balancing.variants import Changes
    from orchestrator.studies.findings import Findings
    from orchestrator.studies.probing.result import Probe
    from orchestrator.studies.tuning.result import Tuning
    from orchestrator.tournament.bots.naming import BotName
    from orchestrator.tournament.plan import MapNames


class Run(StoredRun):
    """A stored run, with its ratings, replays and findings."""

    def ratings(self, variant: str | None = None) -> Ratings:
        from orchestrator.analysis.ratings import rate

        return rate(self.rated_games(variant))

    def rated_games(self, variant: str | None = None) -> pd.DataFrame:
        """Only the rows and columns of `games` that ratings are made from."""
        from orchestrator.analysis.sources import rated_games

        return rated_games(self, variant)

    def findings(self) -> Findings:
        """What a run of `tune`, `balance` or `probe` found."""
        command = self.manifest.study.command if self.manifest.study else None
        if command == "tune":
            from orchestrator.studies.tuning.result import Tuning

            return Tuning(self)
        if command == "balance":
            from orchestrator.studies.balancing.result import Balance

            return Balance(self)
        if command == "probe":
            from orchestrator.studies.probing.result import Probe

            return Probe(self)
        raise ArenaError(f"{self.path} is not a run of `orchestrate tune`, `balance` or `probe`.")

    def replay(self, game_id: str) -> Replay:
        from orchestrator.replay.stored import replay_of

        return replay_of(self, game_id)

    def explain(
        self, game_id: str | None = None, *, bot: str | None = None, variant: str | None = None
    ) -> GameExplanation | BotExplanation:
        """Why one game was lost, or why a bot loses over the whole run."""
        from orchestrator.analysis.bot_explanation import explain_bot
        from orchestrator.analysis.game_explanation import GameExplanation

        if game_id is not None and bot is None:
            return GameExplanation(self, game_id)
        if bot is not None and game_id is None:
            return explain_bot(self, bot, variant)
        raise ArenaError("Name either a game or a bot to explain.")

    def __repr__(self) -> str:
        return f"<Run {str(self.path)!r}: {len(self.games):,} games of {self.manifest.game}>"

    def _repr_html_(self) -> str | None:
        if self.games.empty:
            return None
        return (self.findings() if self.manifest.study else self.ratings())._repr_html_()


def load(path: str | PathLike[str]) -> Run:
    """Open a run, finished or not. None of its bots' code is executed."""
    return Run(Path(path).expanduser())


def run(
    bots: str | Sequence[BotName],
    maps: MapNames | None = None,
    seeds: int = DEFAULT_SEEDS,
    **options: Any,
) -> Run:
    """Play a tournament. `options` are those of `orchestrate`: see `Tournament`."""
    from orchestrator.progress_bars import follow
    from orchestrator.tournament.tournament import Tournament, play_missing

    with Tournament(bots, maps, seeds, **options).open() as (arena, plan):
        follow(play_missing(arena, plan))
    return Run(arena.path)


def tune(bot: BotName, against: str | Sequence[BotName] = (), **options: Any) -> Tuning:
    """`options` are those of `orchestrate tune`, by the same names."""
    from orchestrator.progress_bars import follow
    from orchestrator.studies.tuning.result import Tuning
    from orchestrator.studies.tuning.study import open_tuning

    with open_tuning(bot, against, **options) as study:
        follow(study.play())
    return Tuning(Run(study.arena.path))


def balance(changes: Changes = (), **options: Any) -> Balance:
    """`changes` holds each rule's values, as `--set` does; `variants` names sets of changes.

    The other `options` are those of `orchestrate balance`, by the same names.
    """
    from orchestrator.progress_bars import follow
    from orchestrator.studies.balancing.result import Balance
    from orchestrator.studies.balancing.study import open_balance

    with open_balance(changes, **options) as study:
        follow(study.play())
    return Balance(Run(study.arena.path))


def probe(bot: BotName, **options: Any) -> Probe:
    """`options` are those of `orchestrate probe`, by the same names."""
    from orchestrator.progress_bars import follow
    from orchestrator.studies.probing.result import Probe
    from orchestrator.studies.probing.study import open_probe

    with open_probe(bot, **options) as study:
        follow(study.play())
    return Probe(Run(study.arena.path))
