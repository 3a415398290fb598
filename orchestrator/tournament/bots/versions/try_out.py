"""Tries out a frozen outside bot: whether it starts, and how fast its games may run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import Pace
from orchestrator.installed import arena_version
from orchestrator.program import HasPreload, Trial
from orchestrator.store.versions import OutsideVersion
from orchestrator.system.folders import cache_folder
from orchestrator.text import digest
from orchestrator.tournament.bots.frozen import FrozenVersion, Settings
from orchestrator.tournament.bots.seats.outside_seat import OutsideSeat
from orchestrator.tournament.bots.versions.first_game import Checker

T = TypeVar("T", Pace, Trial)


def run(
    name: str, checker: Checker, code: FrozenVersion, settings: Sequence[Settings]
) -> FrozenVersion:
    """Start the bot, learn its pace, and time it, with each of the settings that it is to have.

    A version has one pace, which is the slowest of them.
    """
    version = code.version
    assert isinstance(version, OutsideVersion)
    tried = [_try(name, with_defaults(code, each), checker) for each in settings]
    paces, trials, seconds = zip(*tried, strict=True)
    preload = any(trial.preload for trial in trials) and not any(trial.remark for trial in trials)
    code = code.changed(entry=msgspec.structs.replace(version.entry, preload=preload))
    if any(pace.failure for pace in paces):
        code = code.changed(fails_first_game=True)
    return replace(
        code,
        repeatable=code.repeatable and all(pace.repeatable for pace in paces),
        realtime=any(pace.realtime for pace in paces),
        seconds_per_tick=sum(seconds) / len(seconds),
    )


def with_defaults(code: FrozenVersion, settings: Settings) -> FrozenVersion:
    """A version that plays as this one does with those settings."""
    assert isinstance(code.version, OutsideVersion)
    entry = code.version.entry
    changed = {
        name: msgspec.structs.replace(bounds, default=settings[name])
        for name, bounds in entry.parameters.items()
        if settings.get(name, bounds.default) != bounds.default
    }
    if not changed:
        return code
    entry = msgspec.structs.replace(entry, parameters=entry.parameters | changed)
    identity = digest(code.digest, msgspec.to_builtins(changed))
    return replace(code.changed(entry=entry), digest=identity)


def played_in_real_time(code: FrozenVersion, game: str) -> bool:
    """What the version's pace check found, if that is still remembered."""
    pace = _recall(Pace, _cache_file(Pace, code, game))
    return pace is not None and pace.realtime


def _try(name: str, code: FrozenVersion, checker: Checker) -> tuple[Pace, Trial, float]:
    """Its pace, whether it gets the preload, and its seconds for a tick."""
    assert isinstance(code.version, OutsideVersion)
    with _on_trial(name, code, checker) as seat:
        pace = _pace(name, code, seat, checker)
        failure = pace.failure.replace(seat.copy.top, "")
        remarks = sorted(seat.remarks)
        trial = _try_preload(code, seat, checker, pace)
    entry = msgspec.structs.replace(code.version.entry, preload=trial.preload)
    with _on_trial(name, code.changed(entry=entry), checker) as seat:
        seconds = seat.outsider.seconds_per_tick(checker.sample, pace.realtime)
    if failure:
        remarks.insert(0, f"failed in its try-out. {failure}")
    if pace.reason:
        verdict = "plays in real time" if pace.realtime else "is marked unrepeatable"
        remarks.append(f"{verdict}, because it {pace.reason}")
    for remark in filter(None, [*remarks, trial.remark]):
        checker.notify(f"{name} {remark}")
    if pace.reason and not entry.url:
        checker.notify(f"As its games do not repeat, {name}'s frozen copy cannot be checked.")
    return pace, trial, seconds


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
    def find() -> Pace:
        checker.notify(f"Trying out {name} for a few seconds.")
        return seat.outsider.find_pace(checker.sample)

    return _remembered(Pace, find, code, checker)


def _try_preload(code: FrozenVersion, seat: OutsideSeat, checker: Checker, pace: Pace) -> Trial:
    assert isinstance(code.version, OutsideVersion)
    outsider, is_wanted = seat.outsider, code.version.entry.preload
    if not (is_wanted and isinstance(outsider, HasPreload)):
        return Trial(is_wanted)
    if pace.failure:
        return Trial(False)
    trial = partial(outsider.try_preload, pace.realtime, pace.repeatable)
    return _remembered(Trial, trial, code, checker)


def _remembered(kind: type[T], find: Callable[[], T], code: FrozenVersion, checker: Checker) -> T:
    """A check's verdict, cached by `code.digest`, which covers how the bot plays."""
    path = _cache_file(kind, code, checker.game.name)
    if known := _recall(kind, path):
        return known
    verdict = find()
    assert isinstance(code.version, OutsideVersion)
    has_failed = isinstance(verdict, Pace) and verdict.failure
    if (code.version.entry.command or code.version.entry.version) and not has_failed:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(msgspec.json.encode(verdict))
    return verdict


def _cache_file(kind: type[T], code: FrozenVersion, game: str) -> Path:
    key = digest(game, arena_version(game), code.digest)
    return cache_folder() / f"{kind.__name__.lower()}-{key}.json"


def _recall(kind: type[T], path: Path) -> T | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=kind)
    return None
