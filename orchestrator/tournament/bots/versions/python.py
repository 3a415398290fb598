"""Freezes a user's Python bot, and checks that its frozen copy plays its first game again."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from orchestrator.bot import BaseBot
from orchestrator.errors import ArenaError
from orchestrator.installed import arena_version
from orchestrator.store.versions import PythonVersion
from orchestrator.text import digest
from orchestrator.tournament.bots.frozen import OURS, FrozenVersion, Member, Prepared, pack
from orchestrator.tournament.bots.originals import TooLarge, listed
from orchestrator.tournament.bots.seats.python_seat import PythonSeat
from orchestrator.tournament.bots.seats.unfrozen_files import (
    check_game,
    from_home,
    globs_for,
    line_to_add,
)
from orchestrator.tournament.bots.versions import built_in, full_copy, python_sources
from orchestrator.tournament.bots.versions.first_game import Checker, FirstGame, compare, is_steady
from orchestrator.tournament.bots.versions.libraries import libraries_of
from orchestrator.tournament.bots.versions.python_files import PythonFiles
from orchestrator.tournament.bots.versions.python_sources import Source
from orchestrator.tournament.bots.versions.watching import Watch, Watched

BUILT_IN = f"{OURS}/built-in"


def freeze(source: Source, checker: Checker) -> Prepared:
    watch = Watch(source, checker)
    return _freeze(watch, watch.play(), checker)


def freeze_class(name: str, bot: type[BaseBot], is_built_in: bool, checker: Checker) -> Prepared:
    """The class plays as it is in this session, with the values that have been set since."""
    from orchestrator.tournament.bots.notebook_changes import find_overrides

    def with_overrides(own: Iterable[str], imported: Iterable[str]) -> Source | None:
        files = (name for name in built_in.members_for(imported) if name.endswith(".py"))
        ours = (name[:-3].removesuffix("/__init__").replace("/", ".") for name in files)
        names = sorted({*own, *ours} & sys.modules.keys())
        if not (found := names and find_overrides(names, watch.ask("describe", names))):
            return None
        pickled, description = found
        return source._replace(
            launch=source.launch._replace(overrides=pickled),
            identity=(*source.identity, description.digest),
            imports=source.imports | description.modules,
            strings=source.strings | description.strings,
        )

    watch = Watch(source := python_sources.of_class(name, bot), checker)
    if is_built_in and not with_overrides([], [bot.__module__]):
        return built_in.freeze(bot.__module__, bot.__name__)
    watched = watch.play()
    own = [
        name
        for name, module in sys.modules.copy().items()
        if python_sources.file_of(module) in watched.imported.sources and not name.startswith("__")
    ]
    if changed := with_overrides(own, watched.imported.installed):
        return freeze(changed, checker)
    return _freeze(watch, watched, checker)


def _freeze(watch: Watch, watched: Watched, checker: Checker) -> Prepared:
    name, expected = watch.source.name, watched.first
    try:
        files = PythonFiles(watch.source, watch.originals, watched)
    except TooLarge as error:
        raise ArenaError(f"The bot {name} cannot be frozen. {error}") from None
    frozen = _pack(watch.source, watched, files, arena_version(checker.game.name))
    unfrozen = [p for p in watched.read_in_copy if p not in files.members]

    def refusal(cause: str, needed: list[Path]) -> ArenaError:
        names = [*(watched.imported.data or ()), *globs_for(from_home(frozen, p) for p in needed)]
        return ArenaError(
            f"The bot {name} {cause}\nName the files that it needs in the bot's class. A run "
            f"stores them, so leave out any that it does not need:\n{line_to_add('data', names)}"
        )

    if watched.imported.data is None and files.undecided:
        names, why = listed(files.undecided), files.project.why_guarded()
        cause = f"might need {names}. {why}, so the arena does not guess."
        raise refusal(cause, sorted({*files.undecided, *unfrozen}))
    if watched.imported.data is None and watch.unseen and not watch.full_copy:
        raise refusal(
            f"{watch.unseen}, so it may read files unseen, and {full_copy.TOO_LARGE}.", []
        )

    def play(version: FrozenVersion) -> tuple[FirstGame, PythonSeat]:
        seat = PythonSeat(name, version, checker.lenient_allowance, checker.host.surroundings)
        with closing(seat):
            try:
                first = checker.play_python(seat, like=expected)
            except ArenaError as error:
                raise refusal(_plays_differently(str(error)), unfrozen) from None
        check_game(name, version, first.aftermath)
        return first, seat

    first, seat = play(frozen)
    reloads = seat.reloads or watched.reloads
    if seat.seeds != watched.seeds and not reloads:
        reloads = "gives a random generator another seed each time that it is imported"
    forked = frozen = frozen.changed(reloads=reloads)
    if not expected.aftermath.has_timed_out:
        if first.course != expected.course:
            frozen = frozen.changed(
                reloads="plays differently in a fork of its process", preload=[]
            )
            first = play(frozen)[0]
        again = (lambda: play(frozen)[0]), (lambda: watch.play_again(expected))
        verdict = compare(first, again[0], expected, again[1], with_logs=bool(watch.unseen))
        if verdict == "different":
            raise refusal(_plays_differently(first.error), unfrozen)
        if verdict == "random":
            checker.notify(
                f"{name} plays one game in different ways, so it is marked unrepeatable, and "
                "cannot be checked. Take its chance from `random`, and its time from the game."
            )
            frozen = replace(forked, repeatable=False)
            if is_steady(lambda: play(forked)[0].course, play(forked)[0].course):
                frozen = frozen.changed(reloads="is only random while it is being imported")
    if frozen.repeatable:
        frozen = frozen.changed(**checker.record(expected))
    if isinstance(frozen.version, PythonVersion) and frozen.version.reloads:
        checker.notify(
            f"{name} is imported anew for each game, because it {frozen.version.reloads}."
        )
    return Prepared(frozen, seat.parameters())


def _pack(source: Source, watched: Watched, files: PythonFiles, arena: str) -> FrozenVersion:
    launch, imported = source.launch, watched.imported
    places = {
        name: files.originals.resolve(Path(place).parent) / Path(place).name
        for name, place in imported.modules.items()
    }
    gathered = files.freeze(Path(launch.cwd))
    ours = {f"{BUILT_IN}/{name}": m for name, m in built_in.members_for(imported.installed).items()}
    identity = [
        *gathered.identity,
        *(member.content for member in ours.values()),
        *files.passed_over,
    ]
    version = PythonVersion(
        **gathered.fields,
        libraries=libraries_of(imported.installed),
        arena=arena,
        main=launch.main and os.path.relpath(launch.main, gathered.root),
        is_folder=source.is_folder,
        module=launch.module,
        class_name=launch.class_name,
        pickle=f"{OURS}/class.pickle" if launch.pickled else "",
        overrides=f"{OURS}/overrides.pickle" if launch.overrides else "",
        modules={name: os.path.relpath(place, gathered.root) for name, place in places.items()},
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
    key = digest(entry, source.identity, modules, version.libraries, *identity)
    return FrozenVersion(key, version, pack(gathered.members | ours))


def _plays_differently(error: str) -> str:
    return (
        "plays differently from its frozen copy. It probably reads a file in a way that Python "
        "does not report, as compiled code and child processes do."
        + f" In its copy:\n{error}"
        * bool(error)
    )
