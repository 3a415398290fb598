"""Freezes a user's Python bot, and checks that its copy plays as it does in place."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.installed import arena_version
from orchestrator.store.versions import PythonVersion
from orchestrator.text import digest
from orchestrator.tournament.bots import built_in, in_place
from orchestrator.tournament.bots.code import OURS, Code, Member, Prepared, TooLarge, pack
from orchestrator.tournament.bots.files import BotFiles, is_environment, is_left_out
from orchestrator.tournament.bots.first_game import Checker, FirstGame, is_steady
from orchestrator.tournament.bots.in_place import Source, Watched
from orchestrator.tournament.bots.libraries import libraries_of
from orchestrator.tournament.bots.process import file_log
from orchestrator.tournament.bots.python_seat import PythonSeat
from orchestrator.tournament.bots.reach import check_pinned, check_sought, data_line, from_home

BUILT_IN = f"{OURS}/built-in"
MAX_SUGGESTED = 8


def watch(source: Source, checker: Checker) -> Watched:
    """Play the first game in place, and also undo the writes that Python did not report.

    The user's editor or trainer may have changed a file meanwhile. So a change counts as the bot's
    only if the bot makes it again in a copy, where nobody else writes.
    """
    watched = in_place.watch(source, checker)
    originals, files = watched.originals, _files_of(source, watched)
    undone = {Path(path).resolve() for kind, path in watched.entries if kind == file_log.WROTE}
    if not (changed := originals.changed(files.reasons, undone)):
        return watched
    code = _pack(source, watched, files, arena_version(checker.game.name))
    written: set[Path] = set()
    seat = _seat(source.name, originals.rewind(code, changed), checker)
    with closing(seat), suppress(ArenaError):  # `freeze` explains why a copy cannot play
        first = checker.play_python(seat, like=watched.first)
        written = changed.intersection(map(Path, first.aftermath.touched))
    lost = sorted(from_home(code, path) for path in written if not originals.is_known(path))
    # A new file may be the bot's backup of one that cannot be restored.
    keeps_new_files = lost or originals.has_unsaved_changes(undone)
    for path in filter(originals.is_saved if keeps_new_files else originals.is_known, written):
        originals.restore(path)
    if lost:
        raise ArenaError(
            f"The bot {source.name} has changed {lost[0]} from compiled code or a child process, "
            "and the change could not be undone. Check the file, and name it in the bot's class, "
            f"so that it is saved before the bot plays:\n{data_line(lost[:MAX_SUGGESTED])}"
        )
    return watched._replace(unseen_writes=frozenset(written))


def freeze(source: Source, checker: Checker, watched: Watched | None = None) -> Prepared:
    watched = watched or watch(source, checker)
    files = _files_of(source, watched)
    code = _pack(source, watched, files, arena_version(checker.game.name))
    with closing(_seat(source.name, code, checker)) as seat:
        try:
            first = checker.play_python(seat, like=watched.first)
        except ArenaError as error:
            _check_fits(source.name, files, frozenset())
            raise ArenaError(_refusal(source.name, code, str(error), files)) from None
        parameters = seat.parameters()
    _check_fits(source.name, files, first.aftermath.read_outside)
    if outside := first.aftermath.read_outside:
        for path in outside:
            files.pin(Path(path))
            is_only_read = files.reasons.get(Path(path).resolve()) == in_place.READ_REASON
            if is_only_read and path not in first.aftermath.read_inside:
                files.drop(Path(path))
        repacked = _pack(source, watched, files, code.version.arena)
        code = _changed(repacked, pinned=repacked.version.pinned | _before_playing(code, outside))
    check_pinned(source.name, code)
    check_sought(source.name, code, first.aftermath.sought)
    reloads = seat.reloads or watched.reloads
    if seat.seeds != watched.seeds and not reloads:
        reloads = "gives a random generator another seed each time that it is imported"
    code = _changed(code, reloads=reloads)
    if first.course != watched.first.course and not watched.first.aftermath.has_timed_out:
        code = _settle_difference(source, code, watched, files, checker)
    if code.repeatable:
        code = _changed(code, first_game=checker.marks(watched.first))
    tell_of_reloading(source.name, code, checker)
    return Prepared(code, parameters)


def thaw(name: str, code: Code, checker: Checker) -> Prepared:
    """Check that a stored version can be loaded."""
    if bot_class := built_in.installed_class(code):
        return Prepared(code, bot_class.parameters())
    check_pinned(name, code)
    with closing(_seat(name, code, checker)) as seat:
        parameters = seat.parameters()
    return Prepared(_changed(code, reloads=seat.reloads) if seat.reloads else code, parameters)


def tell_of_reloading(name: str, code: Code, checker: Checker) -> None:
    if isinstance(code.version, PythonVersion) and code.version.reloads:
        reason = code.version.reloads
        checker.notify(f"{name} is imported anew for each game, because it {reason}.")


def _files_of(source: Source, watched: Watched) -> BotFiles:
    try:
        return in_place.files_of(source, watched.imported, watched.entries)
    except TooLarge as error:
        raise ArenaError(f"The bot {source.name} cannot be frozen. {error}") from None


def _seat(name: str, code: Code, checker: Checker) -> PythonSeat:
    return PythonSeat(name, code, checker.allowance, checker.host.surroundings)


def _check_fits(name: str, files: BotFiles, read_outside: frozenset[str]) -> None:
    for path, cause in files.too_large.items():
        if str(path) not in read_outside:
            raise ArenaError(
                f"The bot {name} cannot be frozen. {cause} A file that it opens by its absolute "
                "path is used where it is, and may be of any size."
            )


def _changed(code: Code, **fields: Any) -> Code:
    return replace(code, version=msgspec.structs.replace(code.version, **fields))


def _before_playing(code: Code, paths: frozenset[str]) -> dict[str, str]:
    """The hashes that files had when they were frozen, to catch a bot that rewrites one."""
    names = {path: os.path.relpath(os.path.realpath(path), code.origin) for path in paths}
    members = code.members(code.names.intersection(names.values()))
    return code.version.pinned | {
        path: hashlib.sha256(members[name].content).hexdigest()
        for path, name in names.items()
        if name in members and members[name].content
    }


def _pack(source: Source, watched: Watched, files: BotFiles, arena: str) -> Code:
    launch, imported = source.launch, watched.imported
    places = {
        name: files.follow(Path(place).parent) / Path(place).name
        for name, place in imported.modules.items()
    }
    frozen = files.freeze(Path(launch.cwd), (place.parent for place in places.values()))
    ours = {f"{BUILT_IN}/{name}": m for name, m in built_in.members_for(imported.installed).items()}
    identity = [member.content for member in ours.values()]
    version = PythonVersion(
        **frozen.fields,
        libraries=libraries_of(imported.installed),
        arena=arena,
        main=launch.main and os.path.relpath(launch.main, frozen.root),
        is_folder=source.is_folder,
        module=launch.module,
        class_name=launch.class_name,
        pickle=f"{OURS}/class.pickle" if launch.pickled else "",
        overrides=f"{OURS}/overrides.pickle" if launch.overrides else "",
        modules={name: os.path.relpath(place, frozen.root) for name, place in places.items()},
        built_in=BUILT_IN if ours else "",
        preload=imported.preload,
        reloads=watched.reloads,
        fails_first_game=watched.first.aftermath.error is not None,
    )
    if launch.pickled:
        ours[version.pickle] = Member(launch.pickled, "the class, which has no file")
    if launch.overrides:
        ours[version.overrides] = Member(launch.overrides, "what the session had changed")
    entry = launch.main and files.seen(launch.main), launch.module, launch.class_name
    modules = sorted((name, files.seen(place)) for name, place in places.items())
    key = digest(entry, source.identity, modules, version.libraries, *frozen.identity, *identity)
    return Code(key, version, pack(frozen.members | ours))


def _settle_difference(
    source: Source, code: Code, watched: Watched, files: BotFiles, checker: Checker
) -> Code:
    """Find out why the copy played differently: randomness, being a fork, or a missing file."""
    name, expected = source.name, watched.first

    def play(seat: PythonSeat) -> FirstGame:
        return checker.play_python(seat, like=expected)

    if is_steady(lambda: in_place.play_again(source, checker, watched).course, expected.course):
        unforked = _changed(code, reloads="plays differently in a fork of its process", preload=[])
        with closing(_seat(name, unforked, checker)) as seat:
            if (first := play(seat)).course == expected.course:
                return unforked
            if is_steady(lambda: play(seat).course, first.course):
                raise ArenaError(_refusal(name, code, first.aftermath.error, files))
    checker.notify(
        f"{name} plays one game in different ways, so it is marked unrepeatable, and cannot be "
        "checked. Take its chance from `random`, and its time from the game."
    )
    with closing(_seat(name, code, checker)) as seat:
        if is_steady(lambda: play(seat).course, play(seat).course):
            code = _changed(code, reloads="is only random while it is being imported")
    return replace(code, repeatable=False)


def _refusal(name: str, code: Code, error: str | None, files: BotFiles) -> str:
    folders = dict.fromkeys([files.home, Path(code.origin, code.version.cwd)])
    unfrozen = (
        path for folder in folders for path in _data_in(folder) if path not in files.reasons
    )
    names = dict.fromkeys(from_home(code, path) for path in islice(unfrozen, MAX_SUGGESTED))
    error = f"In its copy:\n{error}\n" if error else ""
    return (
        f"The bot {name} plays differently from its frozen copy than in place.\n{error}"
        "It probably reads a file in a way that Python does not report, as compiled code and child "
        "processes do. Name the file in the bot's class, with a line such as:\n"
        f"{data_line(names or ['FILE'])}"
    )


def _data_in(folder: Path) -> Iterator[Path]:
    """The files under a folder that may be data, breadth first."""
    folders = [folder]
    for place in islice(folders, 100):
        for path in sorted(place.glob("[!.]*")):
            if is_left_out(path) or is_environment(path):
                continue
            if path.is_dir():
                folders.append(path)
            elif path.suffix != ".py":
                yield path
