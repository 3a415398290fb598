"""The *first game*: a short game on the run's first map, to find a bot's files and check them."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from orchestrator.game import Game, Played, Setup
from orchestrator.installed import installed_bots, is_built_in
from orchestrator.system.activity import Activity
from orchestrator.text import digest
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.built_in import BuiltInBot
from orchestrator.tournament.bots.seats.host import BotHost, Seated, allowance_of, generators_kept
from orchestrator.tournament.bots.seats.outside_seat import OutsideSeat
from orchestrator.tournament.bots.seats.python_seat import Allowance, PythonSeat
from orchestrator.tournament.bots.seats.seat import Aftermath, LoadedBot
from orchestrator.tournament.bots.seats.working_copy import AddFiles
from orchestrator.tournament.options import FIRST_SEED, Limits, make_conditions

# A slow Python bot's game is cut short after this much CPU time, or this much wall time.
PYTHON_SECONDS, WAITING_SECONDS = 0.15, 1.0
OUTSIDE_SECONDS = 0.5
WHOLE_SECONDS = 60.0  # the time allowed when a check needs a whole game
FREE_TURNS = 1  # opening turns that are not timed, so that a bot may load its model
MIN_TICKS = 100
REPEATS = 5  # a bot counts as deterministic once it has repeated a game this many times
MARKED_TICKS = (64, 256, 1024, 4096, 16384)

T = TypeVar("T")


class Course(NamedTuple):
    """What two plays of one game must have in common."""

    commands: bytes
    state_hash: str
    has_failed: bool


class FirstGame(NamedTuple):
    course: Course
    setup: Setup
    played: Played
    aftermath: Aftermath
    turns: int | None  # the turns played if the game was cut short, and otherwise None

    @property
    def error(self) -> str:
        return self.played.seats[0].error or ""


class _Enough(Exception):
    pass


class _Stopwatch:
    """Ends a Python bot's game after a given number of turns, or when its time is up.

    A turn here is everything that the bot does before it returns control to the engine's process.
    """

    def __init__(self, seat: PythonSeat, turns: int | None, is_timed: bool) -> None:
        self._seat, self._last, self._is_timed = seat, turns, is_timed
        self.turns, self.has_stopped = 0, False
        self._started = self._look_at = self._cpu_before = 0.0

    def before_turn(self) -> None:
        if self.turns == self._last or (self._is_timed and self._is_time_up()):
            self.has_stopped = True
            raise _Enough
        self.turns += 1

    def _is_time_up(self) -> bool:
        now = time.monotonic()
        if self.turns == FREE_TURNS:
            self._started, self._cpu_before = now, self._activity.cpu_seconds()
            self._look_at = now + PYTHON_SECONDS
        if self.turns <= FREE_TURNS or now < self._look_at:
            return False
        left = PYTHON_SECONDS - (self._activity.cpu_seconds() - self._cpu_before)
        self._look_at = now + left
        return left <= 0.01 or now - self._started > WAITING_SECONDS

    @cached_property
    def _activity(self) -> Activity:
        assert self._seat.connection
        return Activity(root=self._seat.connection.interpreter.pid)


class Checker:
    """Plays the games of the checks, which are silent and are not stored.

    `sample` is a game of the run. The first game has its map and rules.
    """

    def __init__(
        self,
        game: Game,
        limits: Limits,
        in_process: bool,
        notify: Callable[[str], None],
        sample: Setup | None = None,
    ) -> None:
        self.game, self.limits, self.notify = game, limits, notify
        plain = make_conditions(game)
        self.sample = sample or Setup(game.find_map(game.default_map), FIRST_SEED, plain)
        conditions = replace(plain, rules=self.sample.conditions.rules)
        self._setup = Setup(self.sample.map, FIRST_SEED, conditions)
        # A game that is being repeated is known to end, so a tight limit would only add chance.
        seconds = max(limits.turn_timeout, Limits.turn_timeout)
        self.lenient_limits = replace(limits, turn_timeout=seconds)
        self.allowance = _allowance(limits, in_process)
        self.lenient_allowance = _allowance(self.lenient_limits, in_process)

    @cached_property
    def host(self) -> BotHost:
        return BotHost(self.game)

    def close(self) -> None:
        if "host" in vars(self):
            self.host.close()

    def play(
        self,
        name: str,
        frozen: FrozenVersion,
        like: FirstGame | None = None,
        add_files: AddFiles | None = None,
        is_long: bool = False,
    ) -> FirstGame:
        """A version of any kind plays from a new copy. Raises ArenaError if it cannot start."""
        around = self.host.surroundings
        if not frozen.is_program:
            allowance = self.lenient_allowance if like else self.allowance
            with closing(PythonSeat(name, frozen, allowance, around, add_files)) as python_seat:
                return self.play_python(python_seat, like)
        limits = self.lenient_limits if like else self.limits
        with closing(
            OutsideSeat(name, frozen, self.game, limits, around.folder, add_files)
        ) as seat:
            first = self.play_outside(seat, like, is_long)
            first.played.seats[0].error = first.error.replace(seat.copy.top, "") or None
            return first

    def play_python(self, seat: PythonSeat, like: FirstGame | None = None) -> FirstGame:
        """With `like`, an earlier first game, this one stops after the same number of turns."""
        stopwatch = _Stopwatch(seat, like and like.turns, is_timed=like is None)
        seat.before_turn = stopwatch.before_turn
        first = self._play(seat, self._setup)
        has_hung = first.aftermath.has_timed_out and stopwatch.turns > 0 and like is None
        if not (stopwatch.has_stopped or has_hung):
            return first
        course = first.course._replace(has_failed=False)
        return first._replace(course=course, turns=stopwatch.turns - has_hung)

    def play_outside(
        self, seat: OutsideSeat, like: FirstGame | None = None, is_long: bool = False
    ) -> FirstGame:
        setup = self._setup
        if like:
            setup = like.setup
        else:
            per_tick = max(seat.outsider.seconds_per_tick(setup, False), 1e-9)
            seat.finish()
            seconds = WHOLE_SECONDS if is_long else OUTSIDE_SECONDS
            ticks = min(max(int(seconds / per_tick), MIN_TICKS), self.sample.conditions.max_ticks)
            setup = replace(setup, conditions=replace(setup.conditions, max_ticks=ticks))
        first = self._play(seat, setup)
        return first._replace(
            turns=first.played.ticks if first.played.outcome == "tick-limit" else None
        )

    def record(self, first: FirstGame) -> dict[str, Any]:
        """The fields of a `Version` that describe its first game."""
        played, setup = first.played, first.setup
        ticks = (tick for tick in MARKED_TICKS if tick < played.ticks)
        marks = {tick: self.game.replay_hash(setup, played.commands, tick) for tick in ticks}
        return {
            "first_game": marks if first.turns is not None else marks | {0: played.state_hash},
            "first_setup": digest(*setup.map.identity, setup.conditions.rules),
        }

    def _play(self, bot: LoadedBot, setup: Setup) -> FirstGame:
        with generators_kept():
            played, (after, _) = self.host.play(setup, [Seated(bot), Seated(self._opponent())])
        course = Course(played.commands, played.state_hash, played.seats[0].error is not None)
        return FirstGame(course, setup, played, after, None)

    def _opponent(self) -> LoadedBot:
        """Prefer `random`, which exposes a bot to many situations and seldom ends a game early."""
        bots = {name: bot for name, bot in installed_bots(self.game).items() if is_built_in(bot)}
        entry = bots.get("random") or next(iter(bots.values()), None)
        return BuiltInBot(entry.load() if entry else self.game.bot_class)


def is_steady(play: Callable[[], T], first: T) -> bool:
    """Whether playing again and again gives the same as at first."""
    return all(play() == first for _ in range(REPEATS))


def compare(
    first: FirstGame,
    play: Callable[[], FirstGame],
    expected: FirstGame,
    play_expected: Callable[[], FirstGame],
    with_logs: bool,
) -> Literal["same", "different", "random"]:
    """Compare the games from two copies of a bot. Each function plays its game once more.

    Logs count only if they repeat, since a bot may log how long it thinks.
    """
    if first.course != expected.course:
        repeats = is_steady(lambda: play_expected().course, expected.course)
        repeats = repeats and is_steady(lambda: play().course, first.course)
        return "different" if repeats else "random"
    if with_logs and (logs := _logs(first)) != _logs(expected):
        return "different" if is_steady(lambda: _logs(play()), logs) else "same"
    return "same"


def _logs(first: FirstGame) -> str:
    return repr(list(first.played.logs))  # as text, so that NaN equals itself


def _allowance(limits: Limits, in_process: bool) -> Allowance:
    """Even where games have no limits (--workers 0), a turn that hangs ends a check."""
    allowance = Allowance(limits.turn_timeout) if in_process else allowance_of(limits)
    return allowance._replace(thread_seconds=0.0)  # what its threads write is not kept
