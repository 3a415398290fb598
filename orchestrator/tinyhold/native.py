"""Bots that are shared libraries; docs/native-bots.md describes them."""

import ctypes
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, NoReturn

from core_ext.tinyhold.native import Session
from orchestrator.bot import Parameter
from orchestrator.errors import ArenaError
from orchestrator.tinyhold.bot import Bot

EXPORTS = ("tinyhold_start", "tinyhold_turn", "tinyhold_end")


class NativeBot(Bot, Session):
    _addresses: ClassVar[tuple[int, int, int]]  # of the library's EXPORTS
    on_start = Session.on_start
    on_turn = Session.on_turn

    def __reduce__(self) -> NoReturn:
        raise TypeError("a native bot cannot be pickled or copied")


def native_bot(library: Path, parameters: Mapping[str, Parameter]) -> type[NativeBot]:
    """The class of the bot in a shared library, which may ask for these parameters.

    A process loads each path only once, even if the file changes.
    """
    if taken := [name for name in parameters if hasattr(NativeBot, name)]:
        raise ArenaError(f"A native bot's parameter cannot be called {taken[0]!r}.")
    try:
        code = ctypes.CDLL(str(library.absolute()))
        addresses = tuple(ctypes.cast(code[name], ctypes.c_void_p).value for name in EXPORTS)
    except OSError as error:
        raise ArenaError(f"Cannot load the library {library.name}: {error}.") from None
    except AttributeError:
        raise ArenaError(
            f"{library.name} is no native bot, since it does not export {', '.join(EXPORTS)}. "
            "In C++, end the bot with TINYHOLD_BOT(its class)."
        ) from None
    return type(library.stem, (NativeBot,), {"_addresses": addresses, **parameters})
