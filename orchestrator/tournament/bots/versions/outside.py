"""Freezes a program or a library of bots.toml, and checks it against a full copy of its project."""

import glob
import os
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages, arena_version
from orchestrator.outside.config import BOTS_FILE, rewrite, without_key
from orchestrator.program import Entry
from orchestrator.store.versions import OutsideVersion
from orchestrator.text import digest, say
from orchestrator.tournament.bots.frozen import FrozenVersion, Prepared, pack
from orchestrator.tournament.bots.originals import NODE_MODULES, Originals, TooLarge, listed
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.seats.outside_seat import OutsideSeat
from orchestrator.tournament.bots.seats.python_seat import PythonSeat
from orchestrator.tournament.bots.seats.unfrozen_files import line_to_add
from orchestrator.tournament.bots.seats.working_copy import KEY_MARK
from orchestrator.tournament.bots.versions import building, try_out
from orchestrator.tournament.bots.versions.command_files import CommandFiles
from orchestrator.tournament.bots.versions.first_game import (
    OUTSIDE_SECONDS,
    WHOLE_SECONDS,
    Checker,
    FirstGame,
    compare,
)
from orchestrator.tournament.bots.versions.full_copy import TOO_LARGE, FullCopy


def freeze(
    name: str,
    table: str,
    entry: Entry,
    folder: Path,
    checker: Checker,
    revision: Originals | None = None,
) -> Prepared:
    """`entry` is `[table]` in the bots.toml of `folder`."""
    public = without_key(entry)
    version = OutsideVersion(
        name=table, entry=public, has_key=bool(entry.key), arena=arena_version(checker.game.name)
    )
    if entry.url:
        identity = digest(entry.port, entry.version or os.urandom(16))
        return try_out.prepare(
            name, FrozenVersion(identity, version, pack({}), key=entry.key), checker
        )
    files = _built(table, public, folder, lambda text: checker.notify(f"{name} {text}"), revision)
    code = pack_files(version, files, entry.key)
    if code.is_program and not (checker.starts_programs or files.undecided):
        return Prepared(code, entry.declared())
    return _FirstCheck(name, entry, files, checker).run(code)


def freeze_unchecked(table: str, entry: Entry, folder: Path) -> FrozenVersion:
    """Today's bot, built, for games outside a tournament."""
    public = without_key(entry)
    files = _built(table, public, folder.absolute(), lambda text: say(f"{table} {text}"))
    if files.undecided:
        raise ArenaError(
            f"The bot {table} might need {listed(files.undecided)}. Name all the files that it "
            f"needs under `files` in {BOTS_FILE}."
        )
    return pack_files(OutsideVersion(name=table, entry=public), files, entry.key)


def _built(
    table: str,
    entry: Entry,
    folder: Path,
    notify: Callable[[str], None],
    revision: Originals | None = None,
) -> CommandFiles:
    try:
        files = gather(entry, folder, revision)
        if entry.build is None:
            building.check_needs_no_build(entry, files, notify)
        elif entry.build:
            building.build(table, entry, files, notify)
        for pattern in files.unmatched:
            raise ArenaError(f"Nothing matches {pattern!r} in its files.")
    except ArenaError as error:
        hint = (
            ' Give it a folder of its own as cwd, or list what it needs: files = ["src", "*.bin"]'
        )
        raise ArenaError(
            f"In {BOTS_FILE}, [{table}]: {error}{hint * isinstance(error, TooLarge)}"
        ) from None
    return files


def gather(entry: Entry, folder: Path, revision: Originals | None = None) -> CommandFiles:
    originals = revision or Originals(ownership_of([], []))
    home = originals.resolve(folder / Path(entry.cwd).expanduser())
    if not originals.is_folder(home):
        raise ArenaError(f"Its cwd, {entry.cwd}, is not a folder.")
    ownership = ownership_of([str(home), os.getcwd()], arena_packages())
    return CommandFiles(entry, home, replace(originals, ownership=ownership))


def pack_files(version: OutsideVersion, files: CommandFiles, key: str) -> FrozenVersion:
    frozen = files.freeze(files.home)
    members, secret = frozen.members, key.encode()
    # A run stores no key, not even one that is written into the bot's source.
    keyed = [path for path, member in members.items() if secret and secret in member.content]
    for path in keyed:
        members[path] = members[path]._replace(
            content=members[path].content.replace(secret, KEY_MARK)
        )
    entry = msgspec.structs.replace(version.entry, cwd="", files=None)
    rewrite(entry, files.renamed)
    playing = msgspec.structs.replace(entry, preload=True)  # the preload changes no game
    identity = digest(msgspec.to_builtins(playing), files.installed, *frozen.identity)
    entry.cwd = frozen.fields["cwd"]
    fields = frozen.fields | {"entry": entry, "keyed": keyed, "libraries": files.installed}
    return FrozenVersion(identity, version, pack(members), key=key).changed(**fields)


class _FirstCheck:
    def __init__(self, name: str, entry: Entry, files: CommandFiles, checker: Checker) -> None:
        self._name, self._entry, self._files, self._checker = name, entry, files, checker
        self._copy = FullCopy.of(files.project, files.originals, files.undecided)
        self._read: list[Path] = []  # what the bot has read in a full copy, beyond its version

    def run(self, code: FrozenVersion) -> Prepared:
        files = self._files
        if files.undecided:
            if not self._starts_in_full_copy(code) and not files.project.has_git:
                self._read = files.undecided
            why = files.project.why_guarded()
            raise self._refusal(
                f"might need {listed(files.undecided)}. {why}, so the arena does not guess."
            )
        if not self._copy and self._entry.files is None:
            raise self._refusal(f"can read files unseen, and {TOO_LARGE}.")
        try:
            code, parameters = self._start(code)
        except ArenaError as error:
            if self._starts_in_full_copy(code):
                raise self._refusal(
                    f"starts only among all of its project's files.\n{error}"
                ) from None
            raise
        return Prepared(self._compare(code) if code.repeatable else code, parameters)

    def _start(self, code: FrozenVersion) -> Prepared:
        name, checker = self._name, self._checker
        if code.is_program:
            return try_out.prepare(name, code, checker)
        with closing(checker.host.load(name, code, checker.limits, checker.allowance)) as seat:
            return Prepared(code, seat.parameters())

    def _compare(self, code: FrozenVersion) -> FrozenVersion:
        opening = first = self._play(code)
        if (
            self._copy
            and self._copy.has_more_than(self._files.members)
            and "timed out" not in first.error
        ):
            expected = self._play(code, first, self._copy)
            if expected.course == first.course and self._read and first.turns is not None:
                first = self._play(code, seconds=WHOLE_SECONDS)  # what it read may matter later
                expected = self._play(code, first, self._copy)
            again = (lambda: self._play(code, first)), (lambda: self._play(code, first, self._copy))
            verdict = compare(first, again[0], expected, again[1], with_logs=True)
            if verdict == "different":
                raise self._refusal(f"plays differently from its frozen copy.\n{first.error}")
            if verdict == "random":
                self._checker.notify(
                    f"{self._name} plays one game in different ways, so it is marked unrepeatable, "
                    "and cannot be checked. Seed it from "
                    + ("`gameStarted`." if code.is_program else "`status().seed`.")
                )
                return replace(code, repeatable=False)
        if self._as_named(code) is code:  # the second check plays the first game with the defaults
            code = code.changed(**self._checker.record(opening))
        return code.changed(fails_first_game=bool(first.error))

    def _as_named(self, code: FrozenVersion) -> FrozenVersion:
        return try_out.with_defaults(code, self._checker.settings[0])

    def _starts_in_full_copy(self, code: FrozenVersion) -> bool:
        if self._copy and not (self._entry.build and self._files.undecided):
            with suppress(ArenaError):
                self._play(code, copy=self._copy)
                return True
        return False

    def _play(
        self,
        code: FrozenVersion,
        like: FirstGame | None = None,
        copy: FullCopy | None = None,
        seconds: float = OUTSIDE_SECONDS,
    ) -> FirstGame:
        if not code.is_program:
            return self._play_library(code, like, copy)
        checker, code = self._checker, self._as_named(code)
        limits = checker.lenient_limits if like else checker.limits
        folder = checker.host.surroundings.folder
        with closing(OutsideSeat(self._name, code, checker.game, limits, folder, not copy)) as seat:
            if copy:
                copy.add_to(seat.copy.top)
            first = checker.play_outside(seat, like, seconds)
            first.played.seats[0].error = first.error.replace(seat.copy.top, "") or None
            if copy:
                self._read = copy.read()
            return first

    def _play_library(
        self, code: FrozenVersion, like: FirstGame | None, copy: FullCopy | None
    ) -> FirstGame:
        checker = self._checker
        allowance = checker.lenient_allowance if like else checker.allowance
        with closing(PythonSeat(self._name, code, allowance, checker.host.surroundings)) as seat:
            seat.add_files = copy.add_to if copy else None
            first = checker.play_python(seat, like)
            if copy:
                self._read = copy.read()
            return first

    def _refusal(self, cause: str) -> ArenaError:
        files = self._files
        declared = self._entry.files
        if declared is None:
            own = [
                p for p in files.members if NODE_MODULES not in p.parts and not files.is_hidden(p)
            ]
            declared = _covering(files, [*own, *self._read], set(files.undecided) - {*self._read})
        else:
            declared = [*declared, *(glob.escape(files.seen(path)) for path in self._read)]
        return ArenaError(
            f"The bot {self._name} {cause.rstrip()}\nName all the files that it needs in its entry "
            f"in {BOTS_FILE}. A run stores them.\n{line_to_add('files', declared)}"
        )


def _covering(files: CommandFiles, wanted: Iterable[Path], unwanted: set[Path]) -> list[str]:
    """Few globs for the wanted files. A whole folder is named if it holds no unwanted one."""
    mixed = {folder for path in unwanted for folder in path.parents}
    names = set()
    for path in wanted:
        clean = [up for up in path.parents if up.is_relative_to(files.home) and up not in mixed]
        names.add(files.seen(clean[-1] if clean and not files.is_hidden(path) else path))
    return sorted(map(glob.escape, names))
