"""Tries out a frozen outside bot: whether it starts, and how fast its games may run."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import Pace
from orchestrator.installed import arena_version
from orchestrator.outside.config import BOTS_FILE, check_entry, read_tables
from orchestrator.program import HasPreload, Trial
from orchestrator.store.versions import OutsideVersion
from orchestrator.system.folders import cache_folder
from orchestrator.text import digest
from orchestrator.tournament.bots.frozen import FrozenVersion, Prepared
from orchestrator.tournament.bots.seats.outside_seat import OutsideSeat
from orchestrator.tournament.bots.seats.unfrozen_files import check_pinned
from orchestrator.tournament.bots.versions.first_game import Checker

T = TypeVar("T")


def prepare(name: str, code: FrozenVersion, checker: Checker) -> Prepared:
    """Start the bot, learn its pace, and time it on the run's first game."""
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
    code = code.changed(entry=msgspec.structs.replace(version.entry, preload=trial.preload))
    with _on_trial(name, code, checker) as seat:
        seconds = seat.outsider.seconds_per_tick(checker.sample, pace.realtime)
    if not (pace.reason or pace.repeatable):
        code = code.changed(fails_first_game=True)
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


@contextmanager
def _on_trial(name: str, code: FrozenVersion, checker: Checker) -> Iterator[OutsideSeat]:
    folder = checker.host.surroundings.folder
    with closing(OutsideSeat(name, code, checker.game, checker.limits, folder)) as seat:
        try:
            yield seat
        except ArenaError as error:
            cause = str(error).replace(seat.copy.top, "")
            raise ArenaError(f"The bot {name} cannot start. {cause}") from None


def _pace(name: str, code: FrozenVersion, seat: OutsideSeat, checker: Checker) -> Pace:
    def find() -> Pace | None:
        checker.notify(f"Trying out {name} for a few seconds.")
        return seat.outsider.find_pace()

    return _remembered(Pace, find, code, checker) or Pace(False, False, "")


def _try_preload(code: FrozenVersion, seat: OutsideSeat, checker: Checker, pace: Pace) -> Trial:
    assert isinstance(code.version, OutsideVersion)
    outsider, is_wanted = seat.outsider, code.version.entry.preload
    if not (is_wanted and isinstance(outsider, HasPreload)):
        return Trial(is_wanted)
    if not (pace.reason or pace.repeatable):  # it has failed even without the preload
        return Trial(False)
    trial = partial(outsider.try_preload, pace.realtime, pace.repeatable)
    return _remembered(Trial, trial, code, checker) or Trial(False)


def _remembered(
    kind: type[T], find: Callable[[], T | None], code: FrozenVersion, checker: Checker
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
