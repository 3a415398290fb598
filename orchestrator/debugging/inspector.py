"""Stands between the game and a debugged bot, in the bot's own process."""

import cProfile
import pdb
import reprlib
from bdb import BdbQuit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

FUNCTIONS = 25  # that a profile shows
DEPTH = 2  # of the objects whose attributes are shown, counting the bot

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = _brief.maxset = _brief.maxdict = _brief.maxdeque = 20
_brief.maxstring = _brief.maxother = 200


class _Debugger(pdb.Pdb):
    was_quit = False

    def set_quit(self) -> None:
        self.was_quit = True
        super().set_quit()


class Inspector:
    """With `pdb`, it breaks in the first turn from `at` on. Otherwise the game ends at `at`."""

    def __init__(self, name: str, at: int | None, pdb: bool, profile: bool) -> None:
        self._name, self._profiles = name, profile
        self._break_at = (at or 0) if pdb else None
        self._shows_end = at is not None and not pdb
        self._tick = 0  # of its last turn

    def around(self, bot: Any) -> Self:
        self._bot, self._profile = bot, cProfile.Profile()
        return self

    @property
    def every_turns(self) -> int:
        return int(self._bot.every_turns)

    def on_start(self, view: Any) -> None:
        self._call(self._bot.on_start, view)

    def on_turn(self, view: Any) -> None:
        self._tick = view.tick
        if self._break_at is not None and view.tick >= self._break_at:
            self._break_at = None
            self._show(f"before its turn at tick {view.tick}")
            debugger = _Debugger(readrc=False)
            debugger.runcall(self._bot.on_turn, view)
            if debugger.was_quit:
                raise BdbQuit  # as after `breakpoint()`; to play on would give another game
        else:
            self._call(self._bot.on_turn, view)

    def finish(self) -> None:
        if self._shows_end:
            self._show(f"after its turn at tick {self._tick}")
        if self._profiles and self._profile.getstats():
            print(f"Where the time of {self._name} went:")
            print("\n".join(_times(self._profile)))

    def _call(self, method: Callable[[Any], None], view: Any) -> None:
        if self._profiles:
            self._profile.runcall(method, view)
        else:
            method(view)

    def _show(self, when: str) -> None:
        print(f"The attributes of {self._name}, {when}:")
        print("\n".join(_attributes(self._bot, "  self", DEPTH)) or "  It has none.")


def _times(profile: cProfile.Profile) -> Iterator[str]:
    """pstats rounds to a millisecond, which is longer than most functions take in a whole game."""
    yield f"{'ms in all':>11}{'ms itself':>11}{'calls':>11}  function"
    profile.create_stats()
    by_time = sorted(profile.stats.items(), key=lambda item: -item[1][3])
    for (file, line, name), (_, calls, own, total, _) in by_time[:FUNCTIONS]:
        place = f" ({Path(file).name}:{line})" if line else ""
        yield f"{1000 * total:11,.2f}{1000 * own:11,.2f}{calls:11,}  {name}{place}"


def _attributes(owner: object, path: str, depth: int) -> Iterator[str]:
    """An object that does not describe itself is shown by its own attributes."""
    for name, value in vars(owner).items():
        has_repr = any("__repr__" in vars(base) for base in type(value).__mro__[:-1])
        if depth > 1 and not has_repr and getattr(value, "__dict__", None):
            yield from _attributes(value, f"{path}.{name}", depth - 1)
        else:
            yield f"{path}.{name} = {_brief.repr(value)}"
