"""`orchestrate compare`. Its keywords are the options of the command line."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, cast

from orchestrator.commands.playing import run_of
from orchestrator.installed import DEFAULT_GAME
from orchestrator.studies.options import Options
from orchestrator.studies.study import conduct
from orchestrator.tournament.options import FIRST_SEED, Limits

if TYPE_CHECKING:
    from orchestrator.studies.comparing.result import Comparison
    from orchestrator.studies.drills.naming import DrillName
    from orchestrator.tournament.bots.naming import BotName
    from orchestrator.tournament.plan import MapNames


def compare(
    new: BotName,
    old: BotName,
    against: str | Sequence[BotName] = (),
    *,
    margin: float | None = None,
    error_rate: float = 0.05,
    max_pairs: int = 20_000,
    maps: MapNames | None = None,
    seed: int = FIRST_SEED,
    drill: DrillName | None = None,
    game: str = DEFAULT_GAME,
    rules: str | PathLike[str] | None = None,
    max_ticks: int | None = None,
    teams: bool = False,
    online: bool = False,
    realtime: bool = False,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    address: str | None = None,
    turn_timeout: float = Limits.turn_timeout,
    memory_limit: float = Limits.memory_limit,
) -> Comparison:
    """Play until it is clear whether `new` is better than `old`.

    The `margin` is by default 10 Elo, or in a drill 2 points of score.
    """
    from orchestrator.studies.comparing.study import open_comparison

    options = Options.among(locals())
    study = conduct(open_comparison(new, old, options, against, margin, error_rate, max_pairs))
    return cast("Comparison", run_of(study).findings())
