"""The Python API for runs: playing one, opening one, and reading its findings."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from orchestrator.errors import ArenaError
from orchestrator.store.league import LEAGUE_FOLDER, is_league, read_league
from orchestrator.store.stored_run import StoredRun
from orchestrator.tournament.options import DEFAULT_SEEDS

# What is slow to import is imported by the function that needs it.
if TYPE_CHECKING:
    import pandas as pd

    from orchestrator.analysis.league.standings import Standings
    from orchestrator.analysis.ratings import Ratings
    from orchestrator.explanations.bot_explanation import BotExplanation
    from orchestrator.explanations.game_explanation import GameExplanation
    from orchestrator.replay.replay import Replay
    from orchestrator.studies.balancing.result import Balance
    from orchestrator.studies.balancing.variants import Changes
    from orchestrator.studies.findings import Findings
    from orchestrator.studies.league.result import LeagueFindings
    from orchestrator.studies.probing.result import Probe
    from orchestrator.studies.tuning.result import Tuning
    from orchestrator.tournament.bots.naming import BotName
    from orchestrator.tournament.plan import MapNames


class Run(StoredRun):
    """A stored run, with its ratings, replays and findings."""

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
        """What a run of `tune`, `balance`, `probe`, `league`, `compare` or `--drill` found."""
        from orchestrator.studies.tournaments import tournament_findings

        if not self.manifest.study and (found := tournament_findings(self)):
            return found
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
        if command == "league":
            from orchestrator.studies.league.result import LeagueFindings

            return LeagueFindings(self)
        raise ArenaError(f"{self.path} is not a run of `orchestrate tune`, `balance` or `probe`.")

    def replay(self, game_id: str) -> Replay:
        from orchestrator.replay.stored import replay_of

        return replay_of(self, game_id)

    def explain(
        self, game_id: str | None = None, *, bot: str | None = None, variant: str | None = None
    ) -> GameExplanation | BotExplanation:
        """Why one game was lost, or why a bot loses over the whole run."""
        if game_id is not None and bot is None:
            from orchestrator.explanations.game_explanation import GameExplanation

            return GameExplanation(self, game_id)
        if bot is not None and game_id is None:
            from orchestrator.explanations.bot_explanation import explain_bot

            return explain_bot(self, bot, variant)
        raise ArenaError("Name either a game or a bot to explain.")

    def __fspath__(self) -> str:
        """So a run will do wherever a function takes the path of one."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"<Run {str(self.path)!r}: {len(self.games):,} games of {self.manifest.game}>"

    def _repr_html_(self) -> str | None:
        from orchestrator.studies.tournaments import tournament_findings

        if self.games.empty:
            return None
        findings = self.findings() if self.manifest.study else tournament_findings(self)
        return (findings or self.ratings())._repr_html_()


class League:
    """A league's folder, which is made by the first `add` or `run`.

    `settings` are the options of `orchestrate league` that describe a league, by the same names.
    """

    def __init__(self, out: str | PathLike[str] = LEAGUE_FOLDER, **settings: Any) -> None:
        from orchestrator.studies.league.founding import Settings

        self.path, self._settings = Path(out).expanduser(), Settings(**settings)

    def add(self, bot: BotName, family: str | None = None, note: str = "", **limits: float) -> str:
        """Freeze a bot, and return its name in the league. `family` is `--as`."""
        from orchestrator.studies.league.membership import add_version

        return add_version(self.path, self._settings, bot, family, note, **limits).name

    def retire(self, *names: str) -> None:
        from orchestrator.studies.league.membership import retire

        retire(self.path, names)

    def run(self, until_settled: bool = True, **options: Any) -> Self:
        """`options` are those of `orchestrate league run`, by the same names."""
        from orchestrator.progress_bars import follow
        from orchestrator.studies.league.opening import open_league

        with open_league(self.path, self._settings, until_settled, **options) as study:
            follow(study.play())
        return self

    def standings(self) -> Standings:
        """As they are now."""
        return self.findings().standings

    def findings(self) -> LeagueFindings:
        from orchestrator.studies.league.result import LeagueFindings

        read_league(self.path)
        return LeagueFindings(Run(self.path))

    def __repr__(self) -> str:
        return repr(self.findings()) if is_league(self.path) else f"<new League {str(self.path)!r}>"

    def _repr_html_(self) -> str | None:
        return self.findings()._repr_html_() if is_league(self.path) else None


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
    from orchestrator.studies.tournament.study import Tournament, play_missing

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
