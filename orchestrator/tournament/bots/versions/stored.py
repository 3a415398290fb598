"""Versions that a run has stored: taking one out of it, and going on with one."""

from __future__ import annotations

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_version
from orchestrator.store.manifest import read_archive
from orchestrator.store.versions import HiddenFile, PythonVersion
from orchestrator.text import digest
from orchestrator.tournament.bots.frozen import FrozenVersion, Prepared
from orchestrator.tournament.bots.originals import sha256_of
from orchestrator.tournament.bots.seats.outside_seat import OutsideSeat
from orchestrator.tournament.bots.seats.python_seat import PythonSeat
from orchestrator.tournament.bots.versions import try_out
from orchestrator.tournament.bots.versions.first_game import Checker, FirstGame
from orchestrator.tournament.bots.versions.second_check import SecondCheck

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun


def thaw(run: StoredRun, label: str, checker: Checker) -> Prepared:
    """A version as its run froze it. It is refused if it no longer plays as it did."""
    name, (code, parameters) = f"{label}@{run.path}", _load(run, label, checker)
    if code.is_program and not checker.starts_programs:
        return Prepared(code, parameters)
    check = SecondCheck(run, checker, lambda other: _load(run, other, checker).code, False)
    if (change := check.find_change(name, code, code.digest)) is None:
        return Prepared(code, parameters)
    arena = arena_version(checker.game.name)
    if code.version.arena == arena:
        raise ArenaError(
            f"The bot {name} cannot be played as it was: {change}. Something outside its frozen "
            "files has changed, such as a library, a variable of the environment, or a file that "
            "it reads through compiled code."
        )
    checker.notify(f"{name} plays as a new version: the arena has been upgraded, and {change}.")
    code = code.changed(arena=arena, first_game={})
    return Prepared(replace(code, digest=digest(code.digest, arena)), parameters)


def resumed(name: str, code: FrozenVersion, run: StoredRun, checker: Checker) -> FrozenVersion:
    """The version that a bot continues as, in a run that already has the same files."""
    versions = run.manifest.versions
    earlier = [key for key in versions if code.digest in (key, versions[key].same_files_as)]
    check = SecondCheck(run, checker, lambda other: _load(run, other, checker).code, True)
    changes = []
    for key in reversed(earlier):
        changes.append(check.find_change(name, code, key))
        if changes[-1] is None:
            return replace(code, digest=key)
    checker.notify(f"{name} plays as a new version: its files are the same, but {changes[0]}.")
    code = code.changed(same_files_as=code.digest)
    return replace(code, digest=digest(code.digest, len(earlier)))


def play_first_game(name: str, code: FrozenVersion, checker: Checker) -> FirstGame:
    with closing(checker.host.load(name, code, checker.limits, checker.allowance)) as bot:
        if isinstance(bot, OutsideSeat):
            return checker.play_outside(bot)
        assert isinstance(bot, PythonSeat)
        return checker.play_python(bot)


def _load(run: StoredRun, label: str, checker: Checker) -> Prepared:
    """Raises if the version cannot be started."""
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
    if code.is_program:
        tried, parameters = try_out.prepare(name, code, checker)
        return Prepared(replace(tried, repeatable=tried.repeatable and bot.repeatable), parameters)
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
