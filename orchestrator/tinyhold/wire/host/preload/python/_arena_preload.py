"""Has `json.loads` give the arena's `turn` messages to a `TurnParser`.

This runs in the bot's own Python. It imports nothing that Python has not loaded already, since a
module of the bot's may have the same name. `with_preload` in __init__.py describes the orders.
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

PREFIX = "ARENA_PRELOAD_"
ORDERS = {name[len(PREFIX) :]: text for name, text in os.environ.items() if name.startswith(PREFIX)}


def restore_variables() -> None:
    for name in ORDERS:
        os.environ.pop(PREFIX + name, None)
    for name in ("NODE_OPTIONS", "PYTHONPATH"):
        if os.environ.get(name) == ORDERS[f"NEW_{name}"]:
            del os.environ[name]
            if f"OLD_{name}" in ORDERS:
                os.environ[name] = ORDERS[f"OLD_{name}"]


def runs_own_script() -> bool:
    """`-m` counts as the bot's own, except in the arena's guard, which starts the bot's command."""
    script = os.path.relpath(sys.argv[0] or ".", ORDERS["FOLDER"])
    return "ARENA_GUARD" not in os.environ and (script == "." or "/." not in f"/{script}")


class Decoder:
    """Stands in for the `decode` method that `json.loads` calls when it is given no options."""

    def __init__(self, decode: Any) -> None:
        self._decode, self._note = decode, ORDERS.get("NOTE")
        self._parser: Any = None
        self._lock = _thread.allocate_lock()

    def __call__(self, text: str) -> Any:
        if type(text) is str and text.startswith('{"type":"hello","seq":1,'):
            restore_variables()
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
        if message and self._note:
            os.close(os.open(self._note, os.O_CREAT, 0o600))
            self._note = None
        return message

    def _load_parser(self) -> Any:
        """False if this Python cannot load it."""
        if sys.implementation.name != "cpython" or sys.abiflags:
            return False
        machinery = sys.modules["_frozen_importlib_external"]
        spec = machinery.spec_from_file_location("_arena.turn_parser", ORDERS["PARSER"])
        try:
            module = spec.loader.create_module(spec)
            spec.loader.exec_module(module)
        except ImportError:
            return False
        return module.TurnParser(self._decode)


def speed_up(json: ModuleType) -> None:
    if decoder := getattr(json, "_default_decoder", None):
        decoder.decode = Decoder(decoder.decode)


class JsonFinder:
    """Waits for `json` to be imported."""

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
                speed_up(module)

            spec.loader.exec_module = execute_and_speed_up
        return spec  # type: ignore[no-any-return]


if ORDERS:
    if "json" in sys.modules:
        speed_up(sys.modules["json"])
    else:
        sys.meta_path.insert(0, JsonFinder())
    if runs_own_script():
        restore_variables()
