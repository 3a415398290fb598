"""The commands that play games. Their keywords are the options of the command line."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, cast

from orchestrator.installed import DEFAULT_GAME
from orchestrator.studies.options import Options
from orchestrator.studies.study import Study, conduct
from orchestrator.tournament.options import DEFAULT_SEEDS, FIRST_SEED, Limits

if TYPE_CHECKING:
    from orchestrator.runs import Run
    from orchestrator.studies.balancing.result import Balance
    from orchestrator.studies.balancing.variants import Changes, Variants
    from orchestrator.studies.drills.naming import DrillName
    from orchestrator.studies.probing.result import Probe
    from orchestrator.studies.tuning.result import Tuning
    from orchestrator.tournament.bots.naming import BotName
    from orchestrator.tournament.plan import MapNames

TUNING_GAMES = 12_000


def run(
    bots: str | Sequence[BotName],
    maps: MapNames | None = None,
    seeds: int = DEFAULT_SEEDS,
    *,
    seed: int = FIRST_SEED,
    format: str = "round-robin",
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
) -> Run:
    """Play a tournament. A "gauntlet" plays the first bot against the rest."""
    from orchestrator.studies.tournament.study import open_tournament

    study = conduct(open_tournament(bots, Options.among(locals()), seeds, format))
    played = run_of(study)
    played.unplayed, played.withdrawn = study.arena.unplayed, sorted(study.arena.withdrawn)
    return played


def tune(
    bot: BotName,
    against: str | Sequence[BotName] = (),
    *,
    params: str | Sequence[str] = (),
    games: int = TUNING_GAMES,
    test_games: int | None = None,
    write: bool = False,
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
) -> Tuning:
    """Optimise the bot's parameters, and test them on fresh seeds."""
    from orchestrator.studies.tuning.study import open_tuning

    options = Options.among(locals())
    study = conduct(open_tuning(bot, options, against, params, games, test_games, write))
    return cast("Tuning", run_of(study).findings())


def balance(
    changes: Changes = (),
    *,
    variants: Variants | None = None,
    bots: str | Sequence[BotName] | None = None,
    seeds: int = 100,
    maps: MapNames | None = None,
    seed: int = FIRST_SEED,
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
) -> Balance:
    """Play variants of the rules, and find what changed.

    `changes` holds each rule's values, as `--set` does; `variants` names sets of changes.
    """
    from orchestrator.studies.balancing.study import open_balance

    study = conduct(open_balance(changes, Options.among(locals()), variants, bots, seeds))
    return cast("Balance", run_of(study).findings())


def probe(
    bot: BotName | None = None,
    *,
    against: str | Sequence[BotName] = (),
    minutes: float = 3.0,
    retest: str | PathLike[str] | None = None,
    maps: MapNames | None = None,
    seed: int = FIRST_SEED,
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
) -> Probe:
    """Search for the opponents and maps that beat the bot. With `retest`, it may be left out."""
    from orchestrator.studies.probing.study import open_probe

    study = conduct(open_probe(bot, Options.among(locals()), against, minutes, retest))
    return cast("Probe", run_of(study).findings())


def run_of(study: Study) -> Run:
    from orchestrator.runs import Run  # only now, so that Ray starts before its slow imports

    return Run(study.arena.path)
