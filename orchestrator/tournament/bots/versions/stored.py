"""Versions that a run has stored: taking one out of it, and going on with one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_version
from orchestrator.outside.config import BOTS_FILE, read_entry, read_tables
from orchestrator.store.manifest import read_archive
from orchestrator.store.versions import HiddenFile, OutsideVersion, PythonVersion
from orchestrator.text import digest
from orchestrator.tournament.bots.entrant import Entrant
from orchestrator.tournament.bots.frozen import FrozenVersion, Prepared, Settings
from orchestrator.tournament.bots.originals import sha256_of
from orchestrator.tournament.bots.seats.python_seat import PythonSeat
from orchestrator.tournament.bots.seats.unfrozen_files import check_pinned
from orchestrator.tournament.bots.versions import try_out
from orchestrator.tournament.bots.versions.first_game import Checker
from orchestrator.tournament.bots.versions.second_check import SecondCheck

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun


def take(run: StoredRun, label: str, checker: Checker) -> Prepared:
    """A version as its run froze it. It is refused if it no longer plays as it did."""
    frozen, parameters, _ = _load(run, label, checker)
    check = partial(_checked, run, label, checker)
    if frozen.is_program:
        return Prepared(frozen, parameters, check)
    return Prepared(check(frozen, []), parameters)


def thaw(run: StoredRun, label: str, checker: Checker) -> Entrant:
    """One of the run's own bots, checked, with the settings that it had there."""
    bot = run.manifest.bots[label]
    frozen, parameters, check = take(run, label, checker)
    return Entrant(
        label, check(frozen, [bot.settings]) if check else frozen, parameters, bot.settings
    )


def _checked(
    run: StoredRun,
    label: str,
    checker: Checker,
    frozen: FrozenVersion,
    settings: Sequence[Settings],
) -> FrozenVersion:
    name = f"{label}@{run.path}"
    if frozen.is_program:
        frozen = try_out.run(name, checker, frozen, settings)
    check = SecondCheck(run, checker, partial(_opponent, run, checker), False)
    if (change := check.find_change(name, frozen, frozen.digest)) is None:
        return frozen
    arena = arena_version(checker.game.name)
    if frozen.version.arena == arena:
        raise ArenaError(
            f"The bot {name} cannot be played as it was: {change}. Something outside its frozen "
            "files has changed, such as a library, a variable of the environment, or a file that "
            "it reads through compiled code."
        )
    checker.notify(f"{name} plays as a new version: the arena has been upgraded, and {change}.")
    frozen = frozen.changed(arena=arena, first_game={})
    return replace(frozen, digest=digest(frozen.digest, arena))


def resumed(name: str, frozen: FrozenVersion, run: StoredRun, checker: Checker) -> FrozenVersion:
    """The version that a bot continues as, in a run that already has the same files."""
    versions = run.manifest.versions
    earlier = [key for key in versions if frozen.digest in (key, versions[key].same_files_as)]
    check = SecondCheck(run, checker, partial(_opponent, run, checker), True)
    changes = []
    for key in reversed(earlier):
        changes.append(check.find_change(name, frozen, key))
        if changes[-1] is None:
            return replace(frozen, digest=key)
    checker.notify(f"{name} plays as a new version: its files are the same, but {changes[0]}.")
    frozen = frozen.changed(same_files_as=frozen.digest)
    return replace(frozen, digest=digest(frozen.digest, len(earlier)))


def _opponent(run: StoredRun, checker: Checker, label: str) -> FrozenVersion:
    frozen, settings = _load(run, label, checker).frozen, run.manifest.bots[label].settings
    return try_out.run(label, checker, frozen, [settings]) if frozen.is_program else frozen


def _load(run: StoredRun, label: str, checker: Checker) -> Prepared:
    """Raises if the version cannot be loaded. A program is not started."""
    name, bot = f"{label}@{run.path}", run.manifest.bots[label]
    version, archive = run.manifest.versions[bot.code], read_archive(run.path, bot.code)
    frozen = FrozenVersion(bot.code, version, archive, bot.repeatable)
    hidden = {
        path: _find(file, f"{version.origin}/{path}", run.path)
        for path, file in version.hidden.items()
    }
    hidden = {
        path: file for path, file in hidden.items() if file.in_project or os.path.isfile(file.place)
    }
    executables = [path for path in version.executables if path in hidden or path in frozen.names]
    frozen = frozen.changed(hidden=hidden, executables=executables)
    if isinstance(version, OutsideVersion) and frozen.is_program:
        if version.has_key:  # a run stores no keys
            if version.name not in read_tables():
                raise ArenaError(
                    f"The bot {name} needs its key from [{version.name}] in {BOTS_FILE}."
                )
            frozen = replace(frozen, key=read_entry(version.name, Path()).key)
        check_pinned(name, frozen)
        return Prepared(frozen, version.entry.declared())
    with closing(checker.host.load(name, frozen, checker.limits, checker.allowance)) as loaded:
        parameters = loaded.parameters()
    if isinstance(version, PythonVersion) and isinstance(loaded, PythonSeat) and loaded.reloads:
        frozen = frozen.changed(reloads=loaded.reloads)
    return Prepared(frozen, parameters)


def _find(file: HiddenFile, frozen_at: str, run: Path) -> HiddenFile:
    """Where the hidden file is today. Its project holds the working directory or the run."""
    projects = (Path.cwd(), *Path.cwd().parents, *run.resolve().parents)
    moved = (project / (file.in_project or frozen_at) for project in projects)
    places = list(filter(os.path.isfile, (Path(file.place), *moved)))
    same = (place for place in places if sha256_of(place) == file.sha256)
    place = next(same, places[0] if places else file.place)
    return HiddenFile(os.path.normpath(place), file.sha256, file.in_project)
