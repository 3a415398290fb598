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
    name: str, checker: Checker, frozen: FrozenVersion, settings: Sequence[Settings]
) -> FrozenVersion:
    """Start the bot, learn its pace, and time it, with each of the settings that it is to have.

    A version has one pace, which is the slowest of them.
    """
    version = frozen.version
    assert isinstance(version, OutsideVersion)
    tried = [_try(name, with_defaults(frozen, each), checker) for each in settings]
    paces, trials, seconds = zip(*tried, strict=True)
    preload = any(trial.preload for trial in trials) and not any(trial.remark for trial in trials)
    frozen = frozen.changed(entry=msgspec.structs.replace(version.entry, preload=preload))
    if any(pace.failure for pace in paces):
        frozen = frozen.changed(fails_first_game=True)
    return replace(
        frozen,
        repeatable=frozen.repeatable and all(pace.repeatable for pace in paces),
        realtime=any(pace.realtime for pace in paces),
        seconds_per_tick=sum(seconds) / len(seconds),
    )


def with_defaults(frozen: FrozenVersion, settings: Settings) -> FrozenVersion:
    """A version that plays as this one does with those settings."""
    assert isinstance(frozen.version, OutsideVersion)
    entry = frozen.version.entry
    changed = {
        name: msgspec.structs.replace(bounds, default=settings[name])
        for name, bounds in entry.parameters.items()
        if settings.get(name, bounds.default) != bounds.default
    }
    if not changed:
        return frozen
    entry = msgspec.structs.replace(entry, parameters=entry.parameters | changed)
    identity = digest(frozen.digest, msgspec.to_builtins(changed))
    return replace(frozen.changed(entry=entry), digest=identity)


def played_in_real_time(frozen: FrozenVersion, game: str) -> bool:
    """What the version's pace check found, if that is still remembered."""
    pace = _recall(Pace, _cache_file(Pace, frozen, game))
    return pace is not None and pace.realtime


def _try(name: str, frozen: FrozenVersion, checker: Checker) -> tuple[Pace, Trial, float]:
    """Its pace, whether it gets the preload, and its seconds for a tick."""
    assert isinstance(frozen.version, OutsideVersion)
    with _on_trial(name, frozen, checker) as seat:
        pace = _pace(name, frozen, seat, checker)
        failure = pace.failure.replace(seat.copy.top, "")
        remarks = sorted(seat.remarks)
        trial = _try_preload(frozen, seat, checker, pace)
    entry = msgspec.structs.replace(frozen.version.entry, preload=trial.preload)
    with _on_trial(name, frozen.changed(entry=entry), checker) as seat:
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
def _on_trial(name: str, frozen: FrozenVersion, checker: Checker) -> Iterator[OutsideSeat]:
    folder = checker.host.surroundings.folder
    with closing(OutsideSeat(name, frozen, checker.game, checker.limits, folder)) as seat:
        try:
            yield seat
        except ArenaError as error:
            cause = str(error).replace(seat.copy.top, "")
            raise ArenaError(f"The bot {name} cannot start. {cause}") from None


def _pace(name: str, frozen: FrozenVersion, seat: OutsideSeat, checker: Checker) -> Pace:
    def find() -> Pace:
        checker.notify(f"Trying out {name} for a few seconds.")
        return seat.outsider.find_pace(checker.sample)

    return _remembered(Pace, find, frozen, checker)


def _try_preload(frozen: FrozenVersion, seat: OutsideSeat, checker: Checker, pace: Pace) -> Trial:
    assert isinstance(frozen.version, OutsideVersion)
    outsider, is_wanted = seat.outsider, frozen.version.entry.preload
    if not (is_wanted and isinstance(outsider, HasPreload)):
        return Trial(is_wanted)
    if pace.failure:
        return Trial(False)
    trial = partial(outsider.try_preload, pace.realtime, pace.repeatable)
    return _remembered(Trial, trial, frozen, checker)


def _remembered(kind: type[T], find: Callable[[], T], frozen: FrozenVersion, checker: Checker) -> T:
    """A check's verdict, cached by `frozen.digest`, which covers how the bot plays."""
    path = _cache_file(kind, frozen, checker.game.name)
    if known := _recall(kind, path):
        return known
    verdict = find()
    assert isinstance(frozen.version, OutsideVersion)
    has_failed = isinstance(verdict, Pace) and verdict.failure
    if (frozen.version.entry.command or frozen.version.entry.version) and not has_failed:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(msgspec.json.encode(verdict))
    return verdict


def _cache_file(kind: type[T], frozen: FrozenVersion, game: str) -> Path:
    key = digest(game, arena_version(game), frozen.digest)
    return cache_folder() / f"{kind.__name__.lower()}-{key}.json"


def _recall(kind: type[T], path: Path) -> T | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=kind)
    return None
