"""Freezes a program or a library of bots.toml, and checks it against a full copy of its project."""

import glob
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_packages, arena_version
from orchestrator.outside.config import BOTS_FILE, rewrite, without_key
from orchestrator.program import Entry
from orchestrator.store.versions import OutsideVersion
from orchestrator.text import digest, say
from orchestrator.tournament.bots.frozen import FrozenVersion, Prepared, Settings, pack
from orchestrator.tournament.bots.originals import NODE_MODULES, Originals, TooLarge, listed
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.seats.unfrozen_files import line_to_add
from orchestrator.tournament.bots.seats.working_copy import KEY_MARK
from orchestrator.tournament.bots.versions import building, try_out
from orchestrator.tournament.bots.versions.command_files import CommandFiles
from orchestrator.tournament.bots.versions.first_game import Checker, FirstGame, compare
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
        frozen = FrozenVersion(identity, version, pack({}), key=entry.key)
        return Prepared(frozen, entry.declared(), partial(try_out.run, name, checker))
    files = _built(table, public, folder, lambda text: checker.notify(f"{name} {text}"), revision)
    frozen = pack_files(version, files, entry.key)
    check = _FirstCheck(name, entry, files, checker).run
    if frozen.is_program and not files.undecided:
        return Prepared(frozen, entry.declared(), check)
    return Prepared(check(frozen, [{}]), entry.declared())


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
    gathered = files.freeze(files.home)
    members, secret = gathered.members, key.encode()
    # A run stores no key, not even one that is written into the bot's source.
    keyed = [path for path, member in members.items() if secret and secret in member.content]
    for path in keyed:
        members[path] = members[path]._replace(
            content=members[path].content.replace(secret, KEY_MARK)
        )
    entry = msgspec.structs.replace(version.entry, cwd="", files=None)
    rewrite(entry, files.renamed)
    playing = msgspec.structs.replace(entry, preload=True)  # the preload changes no game
    identity = digest(msgspec.to_builtins(playing), files.installed, *gathered.identity)
    entry.cwd = gathered.fields["cwd"]
    fields = gathered.fields | {"entry": entry, "keyed": keyed, "libraries": files.installed}
    return FrozenVersion(identity, version, pack(members), key=key).changed(**fields)


class _FirstCheck:
    def __init__(self, name: str, entry: Entry, files: CommandFiles, checker: Checker) -> None:
        self._name, self._entry, self._files, self._checker = name, entry, files, checker
        self._read: list[Path] = []  # what the bot has read in a full copy, beyond its version

    @cached_property
    def _copy(self) -> FullCopy | None:
        scratch = self._checker.host.surroundings.folder
        return FullCopy.of(self._files.project, scratch, self._files.undecided)

    def run(self, frozen: FrozenVersion, settings: Sequence[Settings]) -> FrozenVersion:
        files = self._files
        if files.undecided:
            if not self._starts_in_full_copy(frozen) and not files.project.has_git:
                self._read = files.undecided
            why = files.project.why_guarded()
            raise self._refusal(
                f"might need {listed(files.undecided)}. {why}, so the arena does not guess."
            )
        if not self._copy and self._entry.files is None:
            raise self._refusal(f"can read files unseen, and {TOO_LARGE}.")
        try:
            if frozen.is_program:
                frozen = try_out.run(self._name, self._checker, frozen, settings)
            if not frozen.repeatable:
                return frozen
            named = try_out.with_defaults(frozen, settings[0])
            first = self._checker.play(self._name, named)
        except ArenaError as error:
            if self._starts_in_full_copy(try_out.with_defaults(frozen, settings[0])):
                raise self._refusal(
                    f"starts only among all of its project's files.\n{error}"
                ) from None
            raise
        if (compared := self._compare(named, first)) is None:
            self._checker.notify(
                f"{self._name} plays one game in different ways, so it is marked unrepeatable, "
                "and cannot be checked. Seed it from "
                + ("`gameStarted`." if frozen.is_program else "`status().seed`.")
            )
            return replace(frozen, repeatable=False)
        if named is frozen:  # the second check plays the first game with the defaults
            frozen = frozen.changed(**self._checker.record(first))
        return frozen.changed(fails_first_game=bool(compared.error))

    def _compare(self, frozen: FrozenVersion, first: FirstGame) -> FirstGame | None:
        """The game that it has repeated in a full copy, or None if its games never repeat."""
        is_whole = not (self._copy and self._copy.has_more_than(self._files.members))
        if is_whole or "timed out" in first.error:
            return first
        play = partial(self._checker.play, self._name, frozen)
        play_in_full_copy = partial(self._play_in_full_copy, frozen)
        expected = play_in_full_copy(first)
        if expected.course == first.course and self._read and first.turns is not None:
            first = play(is_long=True)  # what it read may matter later
            expected = play_in_full_copy(first)
        again = partial(play, first), partial(play_in_full_copy, first)
        verdict = compare(first, again[0], expected, again[1], with_logs=True)
        if verdict == "different":
            raise self._refusal(f"plays differently from its frozen copy.\n{first.error}")
        return first if verdict == "same" else None

    def _starts_in_full_copy(self, frozen: FrozenVersion) -> bool:
        if self._copy and not (self._entry.build and self._files.undecided):
            with suppress(ArenaError):
                self._play_in_full_copy(frozen)
                return True
        return False

    def _play_in_full_copy(self, frozen: FrozenVersion, like: FirstGame | None = None) -> FirstGame:
        assert self._copy
        first = self._checker.play(self._name, frozen, like, self._copy.add_to)
        self._read = self._copy.read()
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
