"""Private copies of a bot's modules.

Each seat executes them anew, so no global or class attribute carries over to another seat or game,
and two bots' helpers may share a name. This separates bots; it does not confine them.
"""

import builtins
import random
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

MAIN = "__bot__"  # not the file's own name, which might be "random"

_seed = 0
_numpy_is_seeded = False


def seed_generators(seed: int) -> None:
    global _seed, _numpy_is_seeded
    _seed, _numpy_is_seeded = seed, False
    random.seed(seed)
    _seed_numpy()


def _seed_numpy() -> None:
    """NumPy is seeded as soon as anything has imported it, which may be in mid-game."""
    global _numpy_is_seeded
    if not _numpy_is_seeded and "numpy" in sys.modules:
        import_module("numpy.random").seed(_seed % 2**32)
        _numpy_is_seeded = True


class Sandbox:
    """While it is entered, imports find this copy's modules, each top-level name in its home."""

    def __init__(self, homes: Mapping[str, Path], main: Path | None) -> None:
        self._homes, self._main = homes, main
        self._names = {*homes, MAIN}
        self._builtins = {**vars(builtins), "__import__": self._import}
        self._modules: dict[str, ModuleType] = {}
        self._found: set[str] = set()
        self._hidden: dict[str, ModuleType] = {}
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1:
            clashes = tuple(f"{name}." for name in self._names if name in sys.modules)
            others = (
                [name for name in sys.modules if f"{name}.".startswith(clashes)] if clashes else []
            )
            self._hidden = {name: sys.modules.pop(name) for name in others}
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            sys.meta_path.remove(self)
            sys.path[:] = dict.fromkeys(sys.path)  # or what a bot adds would pile up, seat by seat
            self._modules = {
                name: sys.modules.pop(name) for name in self._found if name in sys.modules
            }
            sys.modules.update(self._hidden)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._names:
            return None
        if name == MAIN:
            spec = spec_from_file_location(name, self._main)
        else:
            spec = PathFinder.find_spec(name, path or [str(self._homes[name])])
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self._builtins)
        self._found.add(name)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """A bot's `import` statements, which also run inside its functions."""
        if level or name.partition(".")[0] in self._names:
            with self:
                return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(name, globals, locals, fromlist, level)
        _seed_numpy()
        return module


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        exec(_compiled(self.path), vars(module))


@cache
def _compiled(path: str) -> CodeType:
    return compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)
