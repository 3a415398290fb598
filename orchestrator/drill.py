"""What the drills of every game share, and the protocol of a game that has them.

A *drill* is a short staged game with a score from 0 to 1. Its games are ordinary rows of a run,
whose `Conditions` hold the frozen drill and whose outcome is "drill".
"""

from __future__ import annotations

import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from numbers import Real
from pathlib import Path
from traceback import TracebackException
from types import ModuleType
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from orchestrator.bot import Parameterised, make_bot
from orchestrator.errors import ArenaError
from orchestrator.game import FrozenDrill, MapSource, Setup
from orchestrator.text import digest


class Moment(NamedTuple):
    """A position, with what it was played under."""

    position: bytes  # in a form that the game defines
    map: str
    rules: str
    teams: bool
    online: bool


class BaseDrill(Parameterised):
    """A new instance stages and scores each game."""

    map: str | None = None
    """Where it is played unless `--maps` says otherwise. None stands for the game's default."""

    ticks: int = 1800
    """How long it lasts at most."""

    opponent: str | None = None
    """A bot's name. Without one, the bots play each other, and take both sides of each seed."""

    side: int = 0
    """The side that `score` is about, which is also the one that plays against `opponent`."""

    start: str | Moment | None = None
    """A stored moment to start from, `GAME:tick=N@RUN` or `RECORDING:tick=N`, in place of a map."""


DrillT = TypeVar("DrillT", bound=BaseDrill)


@runtime_checkable
class HasDrills(Protocol):
    """Optional, for `--drill`. `Game.play` then stages and scores `setup.conditions.drill`.

    The position goes into `Played.commands`, so that a stored game replays without the drill.
    """

    drill_class: type[BaseDrill]  # as it is, it scores a stored moment
    drills: Mapping[str, Path]  # the files of the built-in drills, by name

    def find_drill_map(self, name: str) -> MapSource:
        """As `Game.find_map`, but a drill may also use maps that no ordinary game can."""

    def moment(self, setup: Setup, commands: bytes, tick: int) -> Moment:
        """The position of a stored game at that tick."""

    def rehearse(self, setup: Setup) -> tuple[str, float]:
        """Play the drill without bots. Returns the final state hash and the score."""


@runtime_checkable
class HasRecordings(Protocol):
    """Optional, for a game whose real counterpart can be recorded."""

    recording_suffix: str
    anchor_bot: str  # it takes the place of the recorded opponent

    def recorded_moment(self, path: Path, tick: int) -> tuple[Moment, int]:
        """The position of a recorded game at that tick, and the side that the user's bot had."""


def new_drill(frozen: FrozenDrill, base: type[DrillT]) -> DrillT:
    with running_drill(frozen.name):
        found: type[DrillT] = drill_class_of(frozen.file, frozen.code, base)
        return make_bot(found, dict(frozen.settings))


def drill_class_of(file: str, code: bytes, base: Any) -> Any:
    """This executes the drill's code, once in a process."""
    return _loaded(file, code, base)


def forget_drills() -> None:
    _loaded.cache_clear()


@lru_cache(maxsize=32)
def _loaded(file: str, code: bytes, base: type) -> Any:
    if not file:
        return pickle.loads(code)
    module = ModuleType(f"drill_{digest(file, code)}")
    sys.modules[module.__name__] = module  # where dataclasses and pickle look for it
    exec(compile(code, file, "exec"), vars(module))
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    own = [c for c in classes if issubclass(c, base) and c.__module__ == module.__name__]
    leaves = list(dict.fromkeys(c for c in own if not set(c.__subclasses__()) & set(own)))
    if len(leaves) != 1:
        found = " and ".join(c.__name__ for c in leaves) or "none"
        raise ArenaError(f"{file} must define one subclass of {base.__name__}, and has {found}.")
    return leaves[0]


@contextmanager
def running_drill(name: str) -> Iterator[None]:
    """A drill's failure is no bot's fault, so it stops the run."""
    try:
        yield
    except ArenaError:
        raise
    except (Exception, SystemExit) as failure:
        account = TracebackException.from_exception(failure)
        ours = tuple(str(Path(__file__).parents[1] / top) for top in ("orchestrator", "core_ext"))
        ours += ("core_ext/", contextmanager.__code__.co_filename)
        account.stack[:] = [frame for frame in account.stack if not frame.filename.startswith(ours)]
        raise ArenaError(
            f"The drill {name} failed.\n{''.join(account.format()).rstrip()}"
        ) from None


def checked_score(name: str, score: Any) -> float:
    number = score.item() if hasattr(score, "item") else score  # a NumPy scalar
    if not isinstance(number, Real) or not 0 <= float(number) <= 1:
        raise ArenaError(f"The score of the drill {name} must be from 0 to 1, not {score!r:.60}.")
    return float(number)
