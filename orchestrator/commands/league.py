"""`orchestrate league`. The keywords are the options of the command line."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from orchestrator.store.league import LEAGUE_FOLDER, RATED_COLUMNS, is_league, read_league
from orchestrator.studies.league import membership
from orchestrator.studies.league.founding import Settings
from orchestrator.tournament.options import Limits

if TYPE_CHECKING:
    from orchestrator.studies.league.result import LeagueFindings
    from orchestrator.studies.league.standings import Standings
    from orchestrator.tournament.bots.naming import BotName


@dataclass(repr=False, eq=False)
class League(Settings):
    """A league's folder, which is made by the first `add` or `run`.

    What is not given is as the league has it. Only `min_games` and `margin` can be changed later.
    """

    out: str | PathLike[str] = LEAGUE_FOLDER

    @property
    def path(self) -> Path:
        return Path(self.out).expanduser()

    def add(
        self,
        bot: BotName,
        family: str | None = None,
        note: str = "",
        *,
        turn_timeout: float = Limits.turn_timeout,
        memory_limit: float = Limits.memory_limit,
        notify: Callable[[str], None] | None = None,
    ) -> str:
        """Freeze a bot, and return its name in the league. `family` is `--as`.

        `notify` is told whether that version is new.
        """
        limits = Limits(turn_timeout, memory_limit)
        added = membership.add_version(self.path, self, limits, bot, family, note)
        if notify:
            notify(added.message)
        return added.name

    def retire(self, *names: str) -> list[str]:
        """Returns their names in the league, since one may be given as `mine@league` too."""
        from orchestrator.runs import Run

        labels = [Run(self.path).label(name) if "@" in name else name for name in names]
        membership.retire(self.path, labels)
        return labels

    def run(
        self,
        until_settled: bool = True,
        *,
        minutes: float | None = None,
        games: int | None = None,
        workers: int | None = None,
        address: str | None = None,
        turn_timeout: float = Limits.turn_timeout,
        memory_limit: float = Limits.memory_limit,
    ) -> Self:
        """Play the games that tell most. With no end given, it then waits for newcomers."""
        from orchestrator.studies.league.opening import open_league
        from orchestrator.studies.study import conduct

        limits, ends = Limits(turn_timeout, memory_limit), (until_settled, minutes, games)
        conduct(open_league(self.path, self, limits, *ends, workers, address))
        return self

    def standings(self) -> Standings:
        """As they are now."""
        return self.findings().standings

    def findings(self, shows_all: bool = False) -> LeagueFindings:
        read_league(self.path)
        from orchestrator.runs import Run

        run = Run(self.path)
        with ThreadPoolExecutor() as pool:  # the run keeps what is read during the slow import
            pool.submit(run.game_columns, RATED_COLUMNS)
            from orchestrator.studies.league.result import LeagueFindings

        return LeagueFindings(run, shows_all)

    def __repr__(self) -> str:
        return repr(self.findings()) if is_league(self.path) else f"<new League {str(self.path)!r}>"

    def _repr_html_(self) -> str | None:
        return self.findings()._repr_html_() if is_league(self.path) else None
