"""Has `json.loads` give the arena's `turn` messages to a `TurnParser`.

This runs in the bot's own Python. It imports nothing that Python has not loaded already, since a
module of the bot's may have the same name.
"""

from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

ORDERS_VARIABLE = "ARENA_PRELOAD"


class Decoder:
    """Stands in for the `decode` method that `json.loads` calls when it is given no options."""

    def __init__(self, decode: Any, orders: str) -> None:
        self._decode, self._orders = decode, decode(orders)
        self._parser: Any = None
        self._lock = _thread.allocate_lock()

    def __call__(self, text: str) -> Any:
        if type(text) is str and text.startswith('{"type":"hello","seq":1,'):
            self._restore_variables()
        if type(text) is str and text.startswith('{"type":"turn",') and self._lock.acquire(False):
            try:
                if message := self._parse_turn(text):
                    return message
            finally:
                self._lock.release()
        return self._decode(text)

    def _parse_turn(self, text: str) -> Any:
        if self._parser is None:
            self._parser = self._load_parser()
        message = self._parser and self._parser.parse(text)
        if message and (note := self._orders.pop("note", None)):
            os.close(os.open(note, os.O_CREAT, 0o600))
        return message

    def _load_parser(self) -> Any:
        """False if this Python cannot load it."""
        if sys.implementation.name != "cpython" or sys.abiflags:
            return False
        machinery = sys.modules["_frozen_importlib_external"]
        spec = machinery.spec_from_file_location("_arena.turn_parser", self._orders["parser"])
        try:
            module = spec.loader.create_module(spec)
            spec.loader.exec_module(module)
        except ImportError:
            return False
        return module.TurnParser(self._decode)

    def _restore_variables(self) -> None:
        if os.environ.pop(ORDERS_VARIABLE, None):
            for name, added in self._orders["added"].items():
                if rest := os.environ.pop(name, "").replace(added, "", 1):
                    os.environ[name] = rest


def speed_up(json: ModuleType, orders: str) -> None:
    if decoder := getattr(json, "_default_decoder", None):
        decoder.decode = Decoder(decoder.decode, orders)


class JsonFinder:
    """Waits for `json` to be imported."""

    def __init__(self, orders: str) -> None:
        self._orders = orders

    def find_spec(self, name: str, *where: Any) -> ModuleSpec | None:
        if name != "json":
            return None
        spec: Any = sys.modules["_frozen_importlib_external"].PathFinder.find_spec(name, *where)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_speed_up(module: ModuleType) -> None:
                del spec.loader.exec_module
                execute(module)
                sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
                speed_up(module, self._orders)

            spec.loader.exec_module = execute_and_speed_up
        return spec  # type: ignore[no-any-return]


if ORDERS_VARIABLE in os.environ:
    if "json" in sys.modules:
        speed_up(sys.modules["json"], os.environ[ORDERS_VARIABLE])
    else:
        sys.meta_path.insert(0, JsonFinder(os.environ[ORDERS_VARIABLE]))
