"""Opens a league for playing."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.studies.league.founding import Charter, Settings
from orchestrator.tournament.arena import Arena
from orchestrator.tournament.bots.registry import tell
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.options import Limits, check_range

if TYPE_CHECKING:
    from orchestrator.studies.league.study import LeagueStudy

MAX_MINUTES, MAX_GAMES = 1_000_000, 10**10


@contextmanager
def open_league(
    path: Path,
    settings: Settings,
    limits: Limits,
    until_settled: bool = False,
    minutes: float | None = None,
    games: int | None = None,
    workers: int | None = None,
    address: str | None = None,
) -> Iterator[LeagueStudy]:
    if minutes is not None:
        check_range("--minutes", minutes, 0.001, MAX_MINUTES)
    if games is not None:
        check_range("--games", games, 2, MAX_GAMES)
    deadline = time.monotonic() + 60 * (minutes or math.inf)
    charter = Charter(path, settings, limits)
    charter.establish()
    with (
        Arena(charter.game, path, workers, address, limits) as arena,
        closing(Checker(charter.game, limits, workers == 0, tell, charter.sample)) as checker,
    ):
        from orchestrator.studies.league.study import LeagueStudy  # while Ray starts

        waits = not (until_settled or minutes or games)
        yield LeagueStudy(arena, checker, waits, deadline, games or MAX_GAMES)
