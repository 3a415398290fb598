"""Turns the names that a user gives into entrants: frozen, checked, and with their settings."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import EntryPoint

from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.installed import installed_bots, is_built_in
from orchestrator.outside.config import BOTS_FILE, read_tables
from orchestrator.text import inert
from orchestrator.tournament.bots import (
    built_in,
    earlier,
    outside,
    python,
    python_sources,
    revisions,
)
from orchestrator.tournament.bots.code import Prepared
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.first_game import Checker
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
from orchestrator.tournament.options import FIRST_SEED, Limits, make_conditions

MAX_BOTS = 1000


def find_bots(
    game: Game,
    bots: str | Sequence[BotName],
    limits: Limits = Limits(),  # noqa: B008 (frozen)
    in_process: bool = False,
    sample: Setup | None = None,
) -> list[Entrant]:
    """Freeze the bots and check them. `in_process` lifts the limits, as `--workers 0` does.

    Outside bots are started, given a pace check, and timed on the game `sample`.
    """
    names = split_names(bots)
    if len(names) > MAX_BOTS:
        raise ArenaError(f"{len(names):,} bots are more than the limit of {MAX_BOTS:,}.")
    sample = sample or Setup(game.find_map(game.default_map), FIRST_SEED, make_conditions(game))
    prepared: dict[Target, Prepared] = {}
    try:
        found = [resolve(game, name) for name in names]
        with closing(Checker(game, limits, in_process, tell)) as checker:
            for bot in found:
                if bot.target not in prepared:
                    prepared[bot.target] = prepare(bot, checker, sample)
    except OSError as error:
        raise ArenaError(f"Cannot read {error.filename}: {error.strerror}.") from None

    entrants = []
    seen: Counter[tuple[str, str]] = Counter()
    for base, target, settings in found:
        origin = target.run.resolve().name if isinstance(target, StoredVersion) else ""
        origin = target.text if isinstance(target, Revision) else origin
        entrant = Entrant(base, *prepared[target], {}, origin).with_settings(settings)
        seen[identity := (entrant.name, entrant.fingerprint)] += 1
        entrants.append(replace(entrant, copy=seen[identity]))
    return entrants


def prepare(bot: Named, checker: Checker, sample: Setup) -> Prepared:
    name, target = bot.base, bot.target
    if isinstance(target, StoredVersion):
        from orchestrator.store.stored_run import StoredRun  # here, since it is slow to import

        return earlier.thaw(StoredRun(target.run), target.label, checker, sample)
    if isinstance(target, Revision):
        return revisions.freeze(name, target, checker, sample)
    if isinstance(target, TomlEntry):
        table = read_tables(target.folder / BOTS_FILE)[target.name]
        code = outside.freeze(target.name, table, target.folder)
        return outside.prepare_new(name, code, checker, sample)
    if isinstance(target, PythonFile):
        return python.freeze(python_sources.of_file(name, *target), checker)
    if isinstance(target, EntryPoint):
        if is_built_in(target):
            return built_in.freeze(target.module, target.attr)
        return python.freeze(python_sources.of_module(name, target.module, target.attr), checker)
    entry = installed_bots(checker.game).get(name)
    is_ours = entry is not None and is_built_in(entry) and entry.load() is target
    return python_sources.freeze_class(name, target, is_ours, checker)


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr)
