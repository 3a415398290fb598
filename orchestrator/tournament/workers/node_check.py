"""Whether a node of a cluster plays a version as the driver's machine does."""

from contextlib import closing
from typing import NamedTuple

from orchestrator.errors import ArenaError
from orchestrator.game import Game, Setup
from orchestrator.store.versions import OutsideVersion
from orchestrator.tournament.bots.frozen import FrozenVersion
from orchestrator.tournament.bots.seats.host import BotHost
from orchestrator.tournament.bots.seats.outside_seat import OutsideSeat
from orchestrator.tournament.bots.seats.python_seat import PythonSeat
from orchestrator.tournament.bots.versions.command_files import installed_program
from orchestrator.tournament.bots.versions.first_game import Checker, FirstGame, is_steady
from orchestrator.tournament.bots.versions.libraries import installed_library
from orchestrator.tournament.bots.versions.second_check import BY_A_LIMIT
from orchestrator.tournament.options import Limits


class Standard(NamedTuple):
    """What the driver has, and how the version plays there.

    A manifest's record would not do: a stored version plays on after a library's upgrade, provided
    that it passes the second check.
    """

    installed: list[str | None]
    sample: Setup | None
    first: FirstGame | None  # None if its games do not repeat


def standard_of(
    name: str, frozen: FrozenVersion, game: Game, limits: Limits, setup: Setup
) -> Standard:
    """`setup` is a game of the run."""
    sample, first = None if setup.conditions.drill else setup, None
    if frozen.repeatable and not frozen.realtime:
        with closing(Checker(game, limits, False, print, sample)) as checker:
            first = _play(name, frozen, checker, None)
    by_chance = first and any(sign in first.error for sign in BY_A_LIMIT)
    return Standard(_installed(frozen), sample, None if by_chance else first)


def find_fault(
    name: str, frozen: FrozenVersion, standard: Standard, host: BotHost, limits: Limits
) -> str | None:
    """Why this machine is unfit for the version, if it is."""
    for found, wanted in zip(_installed(frozen), standard.installed, strict=True):
        if wanted and found != wanted:
            return f"it has {found}, not {wanted}." if found else f"it lacks {wanted}."
    checker, expected = Checker(host.game, limits, False, print, standard.sample), standard.first
    checker.host = host
    try:
        if expected is None:
            _start(name, frozen, checker)
            return None
        first = _play(name, frozen, checker, expected)
        # If its games differ from each other as well, then the cause is the bot's own chance.
        if first.course == expected.course or not is_steady(
            lambda: _play(name, frozen, checker, expected).course, first.course
        ):
            return None
    except ArenaError as error:
        return f"the bot does not start there. {error}"
    return "its first game differs there." + f"\n{first.error}" * first.course.has_failed


def _installed(frozen: FrozenVersion) -> list[str | None]:
    """Each library or program that the version records, as this machine has it."""
    version = frozen.version
    if isinstance(version, OutsideVersion):
        return [installed_program(version.entry) for _ in version.libraries]
    return [installed_library(label.partition(" ")[0]) for label in version.libraries]


def _play(name: str, frozen: FrozenVersion, checker: Checker, like: FirstGame | None) -> FirstGame:
    seat = checker.host.load(name, frozen, checker.lenient_limits, checker.lenient_allowance)
    with closing(seat):
        if isinstance(seat, OutsideSeat):
            return checker.play_outside(seat, like)
        assert isinstance(seat, PythonSeat)
        return checker.play_python(seat, like)


def _start(name: str, frozen: FrozenVersion, checker: Checker) -> None:
    seat = checker.host.load(name, frozen, checker.lenient_limits, checker.lenient_allowance)
    with closing(seat):
        if isinstance(seat, OutsideSeat):
            seat.outsider.seconds_per_tick(checker.sample, frozen.realtime)
        else:
            seat.parameters()
