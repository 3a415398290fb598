"""Freezes a program of bots.toml, runs its pace check, and checks its copy."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import Pace, Setup
from orchestrator.installed import arena_packages, arena_version
from orchestrator.outside.config import BOTS_FILE, check_entry, read_tables, rewrite, without_key
from orchestrator.program import HasPreload, Trial
from orchestrator.store.versions import OutsideVersion
from orchestrator.system.folders import cache_folder
from orchestrator.text import digest
from orchestrator.tournament.bots.code import Code, Prepared, TooLarge, pack
from orchestrator.tournament.bots.command_files import CommandFiles
from orchestrator.tournament.bots.first_game import (
    OUTSIDE_SECONDS,
    WHOLE_SECONDS,
    Checker,
    FirstGame,
    is_steady,
)
from orchestrator.tournament.bots.outside_seat import OutsideSeat
from orchestrator.tournament.bots.ownership import ownership_of
from orchestrator.tournament.bots.reach import check_pinned
from orchestrator.tournament.bots.working_copy import KEY_MARK

T = TypeVar("T")


def freeze(name: str, table: dict[str, Any], folder: Path = Path()) -> Code:
    """`table` is the bot's entry in the bots.toml of `folder`."""
    given = check_entry(name, table)
    entry = without_key(given)
    version = OutsideVersion(name=name, entry=entry, has_key=bool(given.key))
    if entry.url:
        identity = digest(entry.port, entry.version or os.urandom(16))
        return Code(identity, version, pack({}), key=given.key)
    try:
        found = CommandFiles(entry, folder)
        frozen = found.files.freeze(found.files.home)
    except ArenaError as error:
        hint = (
            ' Give it a folder of its own as cwd, or list what it needs: files = ["src", "*.bin"]'
        )
        raise ArenaError(
            f"In {BOTS_FILE}, [{name}]: {error}{hint * isinstance(error, TooLarge)}"
        ) from None
    members, secret = frozen.members, given.key.encode()
    # A run stores no key, not even one that is written into the bot's source.
    keyed = [path for path, member in members.items() if secret and secret in member.content]
    for path in keyed:
        members[path] = members[path]._replace(
            content=members[path].content.replace(secret, KEY_MARK)
        )
    rewrite(entry, found.renamed)
    entry.cwd, entry.files = "", []
    playing = msgspec.structs.replace(entry, preload=True)  # the preload changes no game
    identity = digest(msgspec.to_builtins(playing), found.installed, *frozen.identity)
    entry.cwd = frozen.fields["cwd"]
    fields = frozen.fields | {"keyed": keyed, "libraries": found.installed}
    return Code(identity, msgspec.structs.replace(version, **fields), pack(members), key=given.key)


def prepare_new(name: str, code: Code, checker: Checker, sample: Setup) -> Prepared:
    has_files = isinstance(code.version, OutsideVersion) and not code.version.entry.url
    try:
        code, parameters = prepare(name, code, checker, sample)
    except ArenaError as error:
        if has_files and _starts_in_place(name, code, checker, sample):
            raise ArenaError(_refusal(name, code, "starts only in place", str(error))) from None
        raise
    version = msgspec.structs.replace(code.version, arena=arena_version(checker.game.name))
    code = replace(code, version=version)
    if has_files and code.repeatable:
        code = _check_copy(name, code, checker)
    return Prepared(code, parameters)


def prepare(name: str, code: Code, checker: Checker, sample: Setup) -> Prepared:
    """Start the bot, learn its pace, and time it on the game `sample`."""
    version = code.version
    assert isinstance(version, OutsideVersion)
    if version.has_key and not code.key:  # a run stores no keys
        if version.name not in (tables := read_tables()):
            raise ArenaError(f"The bot {name} needs its key from [{version.name}] in {BOTS_FILE}.")
        code = replace(code, key=check_entry(version.name, tables[version.name]).key)
    check_pinned(name, code)
    with _on_trial(name, code, checker) as seat:
        pace = _pace(name, code, seat, checker)
        for remark in sorted(seat.remarks):
            checker.notify(f"{name} {remark}")
        trial = _try_preload(code, seat, checker, pace)
    entry = msgspec.structs.replace(version.entry, preload=trial.preload)
    version = msgspec.structs.replace(version, entry=entry)
    code = replace(code, version=version)
    with _on_trial(name, code, checker) as seat:
        seconds = seat.outsider.seconds_per_tick(sample, pace.realtime)
    if not (pace.reason or pace.repeatable):
        code = replace(code, version=msgspec.structs.replace(version, fails_first_game=True))
    if pace.reason:
        verdict = "plays in real time" if pace.realtime else "is marked unrepeatable"
        checker.notify(f"{name} {verdict}, because it {pace.reason}")
    if trial.remark:
        checker.notify(f"{name} {trial.remark}")
    if not pace.repeatable and not version.entry.url:
        checker.notify(f"As its games do not repeat, {name}'s frozen copy cannot be checked.")
    code = replace(
        code, repeatable=pace.repeatable, realtime=pace.realtime, seconds_per_tick=seconds
    )
    return Prepared(code, seat.parameters())


def _seat(name: str, code: Code, checker: Checker, in_place: bool = False) -> OutsideSeat:
    """With `in_place`, the bot also sees the files around its own, which are still copies."""
    seat = OutsideSeat(name, code, checker.game, checker.limits, checker.host.surroundings.folder)
    if in_place:
        seat.copy.link_surroundings()
    return seat


@contextmanager
def _on_trial(name: str, code: Code, checker: Checker) -> Iterator[OutsideSeat]:
    with closing(_seat(name, code, checker)) as seat:
        try:
            yield seat
        except ArenaError as error:
            cause = str(error).replace(seat.copy.top, "")
            raise ArenaError(f"The bot {name} cannot start. {cause}") from None


def _starts_in_place(name: str, code: Code, checker: Checker, sample: Setup) -> bool:
    with suppress(ArenaError), closing(_seat(name, code, checker, in_place=True)) as seat:
        seat.outsider.seconds_per_tick(sample, True)
        return True
    return False


def _check_copy(name: str, code: Code, checker: Checker) -> Code:
    errors: list[str] = []
    may_need_more = False  # whether the bot may have used files outside its copy

    def play(in_place: bool, like: FirstGame | None, seconds: float = OUTSIDE_SECONDS) -> FirstGame:
        nonlocal may_need_more
        with closing(_seat(name, code, checker, in_place)) as seat:
            first = checker.play_outside(seat, like, seconds)
            errors.append((first.played.seats[0].error or "").replace(seat.copy.top, ""))
            may_need_more = in_place and seat.copy.may_have_used_surroundings()
            return first

    opening = frozen = play(False, None)
    expected = play(True, frozen).course
    if expected == frozen.course and may_need_more and frozen.turns is not None:
        frozen = play(False, None, WHOLE_SECONDS)
        expected = play(True, frozen).course
    if expected == frozen.course:
        marks, fails = checker.marks(opening), frozen.course.has_failed
        version = msgspec.structs.replace(code.version, first_game=marks, fails_first_game=fails)
        return replace(code, version=version)
    for in_place, course in ((False, frozen.course), (True, expected)):
        if not is_steady(lambda in_place=in_place: play(in_place, frozen).course, course):  # type: ignore[misc]
            checker.notify(
                f"{name} plays one game in different ways, so it is marked unrepeatable, and "
                "cannot be checked. Seed it from `gameStarted`."
            )
            return replace(code, repeatable=False)
    raise ArenaError(_refusal(name, code, "plays differently from its frozen copy", errors[0]))


def _refusal(name: str, code: Code, what: str, error: str) -> str:
    home = Path(code.origin, code.version.cwd)
    paths = (os.path.normpath(home / word) for word in re.findall(r"[\w./~+-]+", error))
    missing = (
        p for p in paths if os.path.isfile(p) and os.path.relpath(p, code.origin) not in code.names
    )
    ownership = ownership_of([str(home)], arena_packages())
    names = [os.path.relpath(path, home) for path in missing if ownership.is_users(path)]
    line = json.dumps([".", *dict.fromkeys(names or ["../FILE"])], ensure_ascii=False)
    return (
        f"The bot {name} {what}, so it needs a file that was not frozen with it. Name all that it "
        f"needs in its entry in {BOTS_FILE}, with a line such as:\n    files = {line}\n{error}"
    ).rstrip()


def _pace(name: str, code: Code, seat: OutsideSeat, checker: Checker) -> Pace:
    def find() -> Pace | None:
        checker.notify(f"Trying out {name} for a few seconds.")
        return seat.outsider.find_pace()

    return _remembered(Pace, find, code, checker) or Pace(False, False, "")


def _try_preload(code: Code, seat: OutsideSeat, checker: Checker, pace: Pace) -> Trial:
    assert isinstance(code.version, OutsideVersion)
    outsider, is_wanted = seat.outsider, code.version.entry.preload
    if not (is_wanted and isinstance(outsider, HasPreload)):
        return Trial(is_wanted)
    if not (pace.reason or pace.repeatable):  # it has failed even without the preload
        return Trial(False)
    trial = partial(outsider.try_preload, pace.realtime, pace.repeatable)
    return _remembered(Trial, trial, code, checker) or Trial(False)


def _remembered(
    kind: type[T], find: Callable[[], T | None], code: Code, checker: Checker
) -> T | None:
    """A check's verdict, cached by `code.digest`, which covers how the bot plays."""
    game = checker.game.name
    key = digest(game, arena_version(game), code.digest)
    path = (cache := cache_folder()) / f"{kind.__name__.lower()}-{key}.json"
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=kind)
    verdict = find()
    assert isinstance(code.version, OutsideVersion)
    if verdict is not None and (code.version.entry.command or code.version.entry.version):
        with suppress(OSError):
            cache.mkdir(parents=True, exist_ok=True)
            path.write_bytes(msgspec.json.encode(verdict))
    return verdict
