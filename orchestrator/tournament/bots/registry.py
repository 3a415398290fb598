"""Turns the names that a user gives into entrants: frozen, checked, and with their settings."""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint

from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.installed import installed_bots, is_built_in
from orchestrator.outside.config import read_entry
from orchestrator.system.scratch import can_run_programs
from orchestrator.text import inert
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.frozen import Prepared, Settings
from orchestrator.tournament.bots.naming import (
    BotName,
    Named,
    PythonFile,
    Revision,
    StoredVersion,
    Target,
    TomlEntry,
    resolve,
    split_names,
)
from orchestrator.tournament.bots.versions import (
    built_in,
    outside,
    python,
    python_sources,
    revisions,
    stored,
)
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.options import Limits

MAX_BOTS = 1000
NOEXEC_ERRORS = "Permission denied|failed to map segment"


def find_bots(
    game: Game,
    bots: str | Sequence[BotName],
    limits: Limits = Limits(),  # noqa: B008 (frozen)
    in_process: bool = False,
    sample: Setup | None = None,
    vet: Callable[[list[Entrant]], object] = lambda entrants: None,
    starts_programs: bool = True,
) -> list[Entrant]:
    """Freeze the bots and check them. `in_process` lifts the limits, as `--workers 0` does.

    `sample` is a game of the run. First games have its map, and outside bots are timed on it.
    Trying those out is slow, so `vet` may refuse the bots before any program is started.
    """
    names = split_names(bots)
    if len(names) > MAX_BOTS:
        raise ArenaError(f"{len(names):,} bots are more than the limit of {MAX_BOTS:,}.")
    prepared: dict[Target, Prepared] = {}
    try:
        found = [resolve(game, name) for name in names]
        with closing(Checker(game, limits, in_process, cache(tell), sample)) as checker:
            for bot in found:
                if bot.target not in prepared:
                    prepared[bot.target] = prepare(bot, checker)
            vet(entrants := _entrants(found, prepared))
            named: dict[Target, dict[str, Settings]] = {target: {} for target in prepared}
            for bot, entrant in zip(found, entrants, strict=True):
                named[bot.target][entrant.fingerprint] = entrant.settings
            for target, (frozen, parameters, check) in prepared.items():
                if check and starts_programs:
                    settings = list(named[target].values())
                    prepared[target] = Prepared(check(frozen, settings), parameters)
    except OSError as error:
        raise ArenaError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except ArenaError as error:
        if not can_run_programs() and re.search(NOEXEC_ERRORS, str(error)):
            raise ArenaError(
                f"{error}\nBots play in {tempfile.gettempdir()}, which is mounted `noexec`. Set "
                "TMPDIR to a folder from which programs may run."
            ) from None
        raise
    return _entrants(found, prepared)


def _entrants(found: list[Named], prepared: Mapping[Target, Prepared]) -> list[Entrant]:
    entrants = []
    seen: Counter[tuple[str, str]] = Counter()
    for base, target, settings in found:
        origin = target.run.resolve().name if isinstance(target, StoredVersion) else ""
        origin = target.text if isinstance(target, Revision) else origin
        entrant = Entrant.of(base, prepared[target], origin).with_settings(settings)
        seen[identity := (entrant.name, entrant.fingerprint)] += 1
        entrants.append(replace(entrant, copy=seen[identity]))
    return entrants


def prepare(bot: Named, checker: Checker) -> Prepared:
    name, target = bot.base, bot.target
    if isinstance(target, StoredVersion):
        from orchestrator.store.stored_run import StoredRun  # here, since it is slow to import

        return stored.take(StoredRun(target.run), target.label, checker)
    if isinstance(target, Revision):
        return revisions.freeze(name, target, checker)
    if isinstance(target, TomlEntry):
        entry = read_entry(*target)
        return outside.freeze(name, target.name, entry, target.folder.absolute(), checker)
    if isinstance(target, PythonFile):
        return python.freeze(python_sources.of_file(name, *target), checker)
    if isinstance(target, EntryPoint):
        if is_built_in(target):
            return built_in.freeze(target.module, target.attr)
        return python.freeze(python_sources.of_module(name, target.module, target.attr), checker)
    namesake = installed_bots(checker.game).get(name)
    is_ours = namesake is not None and is_built_in(namesake) and namesake.load() is target
    return python.freeze_class(name, target, is_ours, checker)


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr)
