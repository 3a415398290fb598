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
    code, parameters, _ = _load(run, label, checker)
    check = partial(_checked, run, label, checker)
    if code.is_program:
        return Prepared(code, parameters, check)
    return Prepared(check(code, []), parameters)


def thaw(run: StoredRun, label: str, checker: Checker) -> Entrant:
    """One of the run's own bots, checked, with the settings that it had there."""
    bot = run.manifest.bots[label]
    code, parameters, check = take(run, label, checker)
    return Entrant(label, check(code, [bot.settings]) if check else code, parameters, bot.settings)


def _checked(
    run: StoredRun, label: str, checker: Checker, code: FrozenVersion, settings: Sequence[Settings]
) -> FrozenVersion:
    name = f"{label}@{run.path}"
    if code.is_program:
        code = try_out.run(name, checker, code, settings)
    check = SecondCheck(run, checker, partial(_opponent, run, checker), False)
    if (change := check.find_change(name, code, code.digest)) is None:
        return code
    arena = arena_version(checker.game.name)
    if code.version.arena == arena:
        raise ArenaError(
            f"The bot {name} cannot be played as it was: {change}. Something outside its frozen "
            "files has changed, such as a library, a variable of the environment, or a file that "
            "it reads through compiled code."
        )
    checker.notify(f"{name} plays as a new version: the arena has been upgraded, and {change}.")
    code = code.changed(arena=arena, first_game={})
    return replace(code, digest=digest(code.digest, arena))


def resumed(name: str, code: FrozenVersion, run: StoredRun, checker: Checker) -> FrozenVersion:
    """The version that a bot continues as, in a run that already has the same files."""
    versions = run.manifest.versions
    earlier = [key for key in versions if code.digest in (key, versions[key].same_files_as)]
    check = SecondCheck(run, checker, partial(_opponent, run, checker), True)
    changes = []
    for key in reversed(earlier):
        changes.append(check.find_change(name, code, key))
        if changes[-1] is None:
            return replace(code, digest=key)
    checker.notify(f"{name} plays as a new version: its files are the same, but {changes[0]}.")
    code = code.changed(same_files_as=code.digest)
    return replace(code, digest=digest(code.digest, len(earlier)))


def _opponent(run: StoredRun, checker: Checker, label: str) -> FrozenVersion:
    code, settings = _load(run, label, checker).code, run.manifest.bots[label].settings
    return try_out.run(label, checker, code, [settings]) if code.is_program else code


def _load(run: StoredRun, label: str, checker: Checker) -> Prepared:
    """Raises if the version cannot be loaded. A program is not started."""
    name, bot = f"{label}@{run.path}", run.manifest.bots[label]
    version, archive = run.manifest.versions[bot.code], read_archive(run.path, bot.code)
    code = FrozenVersion(bot.code, version, archive, bot.repeatable)
    hidden = {
        path: _find(file, f"{version.origin}/{path}", run.path)
        for path, file in version.hidden.items()
    }
    hidden = {
        path: file for path, file in hidden.items() if file.in_project or os.path.isfile(file.place)
    }
    executables = [path for path in version.executables if path in hidden or path in code.names]
    code = code.changed(hidden=hidden, executables=executables)
    if isinstance(version, OutsideVersion) and code.is_program:
        if version.has_key:  # a run stores no keys
            if version.name not in read_tables():
                raise ArenaError(
                    f"The bot {name} needs its key from [{version.name}] in {BOTS_FILE}."
                )
            code = replace(code, key=read_entry(version.name, Path()).key)
        check_pinned(name, code)
        return Prepared(code, version.entry.declared())
    with closing(checker.host.load(name, code, checker.limits, checker.allowance)) as loaded:
        parameters = loaded.parameters()
    if isinstance(version, PythonVersion) and isinstance(loaded, PythonSeat) and loaded.reloads:
        code = code.changed(reloads=loaded.reloads)
    return Prepared(code, parameters)


def _find(file: HiddenFile, frozen_at: str, run: Path) -> HiddenFile:
    """Where the hidden file is today. Its project holds the working directory or the run."""
    projects = (Path.cwd(), *Path.cwd().parents, *run.resolve().parents)
    moved = (project / (file.in_project or frozen_at) for project in projects)
    places = list(filter(os.path.isfile, (Path(file.place), *moved)))
    same = (place for place in places if sha256_of(place) == file.sha256)
    place = next(same, places[0] if places else file.place)
    return HiddenFile(os.path.normpath(place), file.sha256, file.in_project)
