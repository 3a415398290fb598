"""Earlier versions of a bot: taking one out of its run, and checking that it plays as it did."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from orchestrator.errors import ArenaError
from orchestrator.game import ReplaysOpponents, Setup
from orchestrator.installed import arena_version
from orchestrator.store.manifest import FrozenBot, Manifest, read_archive
from orchestrator.store.records import GameRow
from orchestrator.store.versions import OutsideVersion
from orchestrator.text import digest
from orchestrator.tournament.bots import built_in, outside, python
from orchestrator.tournament.bots.code import Code, Prepared
from orchestrator.tournament.bots.first_game import (
    MIN_TICKS,
    WHOLE_SECONDS,
    Checker,
    FirstGame,
    is_steady,
)
from orchestrator.tournament.bots.hosting import Seated, allowance_of, generators_kept
from orchestrator.tournament.bots.outside_seat import OutsideSeat
from orchestrator.tournament.bots.python_seat import PythonSeat
from orchestrator.tournament.bots.reach import check_outside, check_sought

if TYPE_CHECKING:
    from orchestrator.store.stored_run import StoredRun

MAX_GAMES = 4  # stored games to repeat; after the first, only while QUICK_SECONDS is not used up
QUICK_SECONDS = 0.15  # of the bot's thinking
BY_A_LIMIT = ("timed out", "MemoryError", "signal 9", "signal 15")


class _StoredGame(NamedTuple):
    row: GameRow
    side: int  # the bot's
    error: str | None
    think_seconds: float


def thaw(run: StoredRun, label: str, checker: Checker, sample: Setup) -> Prepared:
    """A version as its run froze it. It is refused if it no longer plays as it did."""
    bot = run.manifest.bots[label]
    name, code = f"{label}@{run.path}", _code_of(run.path, run.manifest, bot)
    code, parameters = _load(name, code, checker, sample)
    if (change := _find_change(name, code, run, bot.code, checker, counts_limits=False)) is None:
        return Prepared(code, parameters)
    arena = arena_version(checker.game.name)
    if code.version.arena == arena:
        raise ArenaError(
            f"The bot {name} cannot be played as it was: {change}. Something outside its frozen "
            "files has changed, such as a library, a variable of the environment, or a file that "
            "it reads through compiled code."
        )
    checker.notify(f"{name} plays as a new version: the arena has been upgraded, and {change}.")
    version = msgspec.structs.replace(code.version, arena=arena, first_game={})
    return Prepared(replace(code, digest=digest(code.digest, arena), version=version), parameters)


def resumed(name: str, code: Code, run: StoredRun, checker: Checker) -> Code:
    """The version that a bot continues as, in a run that already has the same files."""
    versions = run.manifest.versions
    earlier = [key for key in versions if code.digest in (key, versions[key].same_files_as)]
    changes = []
    for key in reversed(earlier):
        changes.append(_find_change(name, code, run, key, checker, counts_limits=True))
        if changes[-1] is None:
            return replace(code, digest=key)
    checker.notify(f"{name} plays as a new version: its files are the same, but {changes[0]}.")
    version = msgspec.structs.replace(code.version, same_files_as=code.digest)
    return replace(code, digest=digest(code.digest, len(earlier)), version=version)


def play_first_game(name: str, code: Code, checker: Checker) -> FirstGame:
    with closing(checker.host.load(name, code, checker.limits, checker.allowance)) as bot:
        if isinstance(bot, OutsideSeat):
            return checker.play_outside(bot)
        assert isinstance(bot, PythonSeat)
        return checker.play_python(bot)


def _code_of(run: Path, manifest: Manifest, bot: FrozenBot) -> Code:
    return Code(bot.code, manifest.versions[bot.code], read_archive(run, bot.code), bot.repeatable)


def _load(name: str, code: Code, checker: Checker, sample: Setup) -> Prepared:
    if not isinstance(code.version, OutsideVersion):
        return python.thaw(name, code, checker)
    tried, parameters = outside.prepare(name, code, checker, sample)
    return Prepared(replace(tried, repeatable=tried.repeatable and code.repeatable), parameters)


def _find_change(
    name: str, code: Code, run: StoredRun, key: str, checker: Checker, counts_limits: bool
) -> str | None:
    """Say how the code plays differently from the run's version `key`; None if it does not.

    A forfeit by a time or memory limit may be due to a different limit or a busy machine. Such
    games are checked only with `counts_limits`. That is for resuming a run, where a new version
    gets those games played again.
    """
    if built_in.installed_class(code):
        return None
    labels = {label for label, bot in run.manifest.bots.items() if bot.code == key}
    games = [
        game
        for game in _stored_games(run, labels)
        if counts_limits or not any(sign in (game.error or "") for sign in BY_A_LIMIT)
    ]
    was_repeatable = all(run.manifest.bots[label].repeatable for label in labels)
    if not (code.repeatable and was_repeatable):
        if counts_limits and games and games[0].error and not code.realtime:
            rematch = _Rematch(name, code, run, games[0], 1.0, checker)
            if is_steady(lambda: rematch.play()[1], False):
                return f"it no longer forfeits game {games[0].row.game_id}"
        checker.notify(f"{name} is unrepeatable, so it cannot be checked against its stored games.")
        return None
    seconds = QUICK_SECONDS
    for game in games:
        share = 1.0 if game.error else min(WHOLE_SECONDS / max(game.think_seconds, 1e-9), 1.0)
        if share < 1:
            checker.notify(f"{name} is slow, so only {share:.0%} of a stored game is repeated.")
        rematch = _Rematch(name, code, run, game, share, checker)
        if (found := rematch.play()) != rematch.expected:
            if not is_steady(rematch.play, found):
                checker.notify(f"{name} plays one game in different ways, and cannot be checked.")
                return None
            what = "no longer forfeits" if game.error and not found[1] else "does not repeat"
            return f"it {what} game {game.row.game_id}"
        if not game.error and (seconds := seconds - game.think_seconds) <= 0:
            break
    return None if _repeats_first_game(name, code, run, key, checker) else "its first game differs"


def _stored_games(run: StoredRun, labels: set[str]) -> Iterator[_StoredGame]:
    """One game that the bot forfeited, if there is one, and a few of its longest other games."""
    sides = _telling_games(run, labels)
    run.locate(sides)
    for game_id, side in sides.items():
        seats = run.rows("players", game_id).to_pylist()[side::2]
        error = next(filter(None, (seat["error"] for seat in seats)), None)
        yield _StoredGame(
            run.row(game_id), side, error, sum(seat["think_seconds"] for seat in seats)
        )


def _telling_games(run: StoredRun, labels: set[str]) -> dict[str, int]:
    """The bot's side in each, by the game's id."""
    import pyarrow as pa  # here, since it is slow to import
    import pyarrow.compute as pc

    bots, wanted = run.game_columns(["bot_a", "bot_b"]), pa.array(labels, pa.string())
    as_a, as_b = (pc.is_in(column, wanted) for column in bots.columns)
    if not pc.any(played := pc.or_(as_a, as_b)).as_py():
        return {}
    games = run.game_columns(["game_id", "score_a", "outcome", "ticks", "conditions"])
    games = games.append_column("side", pc.if_else(as_a, 0, 1)).filter(played)
    by_the_clock = [key for key, given in run.manifest.conditions.items() if given.realtime]
    games = games.filter(~pc.field("conditions").isin(pa.array(by_the_clock, pa.string())))
    has_lost = pc.field("score_a") + pc.field("side") != 1
    has_forfeited = (pc.field("outcome") == "forfeit") & has_lost
    longest = games.filter(~has_forfeited).sort_by([("ticks", "descending")])[:MAX_GAMES]
    chosen = [*games.filter(has_forfeited)[:1].to_pylist(), *longest.to_pylist()]
    return {game["game_id"]: game["side"] for game in chosen}


def _repeats_first_game(name: str, code: Code, run: StoredRun, key: str, checker: Checker) -> bool:
    stored, today = run.manifest.versions[key], code.version
    if stored.first_game and stored.arena == arena_version(checker.game.name) and today is stored:
        marks = checker.marks(play_first_game(name, code, checker))
        today = msgspec.structs.replace(stored, first_game=marks)
    return today.agrees_with(stored)


class _Rematch:
    """Plays a stored game, or its first part, again.

    A result is the final state hash, and whether the bot failed.
    """

    def __init__(
        self,
        name: str,
        code: Code,
        run: StoredRun,
        game: _StoredGame,
        share: float,
        checker: Checker,
    ) -> None:
        self._name, self._code, self._checker, self._side = name, code, checker, game.side
        row, bots = game.row, run.manifest.bots
        self._setup, self._commands = run.setup_of(row), run.commands(row.game_id)
        self.expected = row.state_hash, game.error is not None
        own, other = (bots[label] for label in (row.bot_a, row.bot_b)[:: -1 if game.side else 1])
        self._own, self._other = (name, code, own.settings), None
        self._allowance = allowance_of(checker.limits) if game.error else checker.allowance
        if not isinstance(checker.game, ReplaysOpponents):
            opponent = _load(
                other.name, _code_of(run.path, run.manifest, other), checker, self._setup
            )
            self._other = other.name, opponent.code, other.settings
            return
        ticks = min(max(int(share * row.ticks), MIN_TICKS), row.ticks)
        if ticks < row.ticks:
            self.expected = checker.game.replay_hash(self._setup, self._commands, ticks), False
        limit = min(ticks + bool(game.error), self._setup.conditions.max_ticks)
        conditions = replace(self._setup.conditions, max_ticks=limit)
        self._setup = replace(self._setup, conditions=conditions)

    def play(self) -> tuple[str, bool]:
        if self._setup.conditions.max_ticks == 0:  # the opponent forfeited at once
            return self.expected
        checker = self._checker
        with ExitStack() as exits, generators_kept():
            seats: list[Seated | None] = []
            for slot in range(4 if self._setup.conditions.teams else 2):
                if (bot := self._own if slot % 2 == self._side else self._other) is None:
                    seats.append(None)
                    continue
                loaded = checker.host.load(bot[0], bot[1], checker.limits, self._allowance)
                seats.append(Seated(exits.enter_context(closing(loaded)), bot[2]))
            played, aftermaths = checker.host.play(self._setup, seats, self._commands)
        for after in aftermaths[self._side :: 2]:
            check_outside(self._name, self._code, after.read_outside)
            check_sought(self._name, self._code, after.sought)
        return played.state_hash, any(seat.error for seat in played.seats[self._side :: 2])
