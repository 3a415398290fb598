"""Makes each fork of an import start as a new import would, or says why it cannot."""

import mmap
import os
import pickle
import random
import stat
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from orchestrator.system.processes import has_children, open_descriptors


class _Generator:
    """The global generator of `random` or of `numpy.random`."""

    def __init__(self, module: Any, seed: int) -> None:
        self._module, self._seed = module, module.seed
        self._get_state = getattr(module, "getstate", None) or module.get_state
        self.is_own = False  # the bot seeded it while being imported
        self.was_drawn_from = False  # before that
        self._state: Any = None
        self.reset(seed)

    def reset(self, seed: int) -> None:
        if not self.is_own:
            self._seed(seed if self._module is random else seed % 2**32)
        elif self._module is random:  # which seeds itself anew in every fork
            random.setstate(self._state)

    def begin_import(self) -> None:
        def seed(*arguments: Any, **keywords: Any) -> None:
            self._look()
            self.is_own = True
            self._seed(*arguments, **keywords)

        self._state, self._module.seed = self._get_state(), seed

    def end_import(self) -> None:
        self._look()
        self._state, self._module.seed = self._get_state(), self._seed

    def _look(self) -> None:
        if not self.is_own:
            self.was_drawn_from = pickle.dumps(self._get_state()) != pickle.dumps(self._state)


class ForkPoint:
    """The state of a process just after it has imported its bot."""

    def __init__(self) -> None:
        self.obstacle = ""  # completes "because it ..."
        self.open_files: set[int] = set()  # inodes
        self._seed = 0
        self._is_importing = False
        self._generators: list[_Generator] = []
        self._offsets: dict[int, int] = {}  # of open files, which forks share

    @contextmanager
    def importing(self, seed: int) -> Iterator[None]:
        self._seed, self._is_importing = seed, True
        for name in ("random", "numpy.random"):
            if name in sys.modules:
                self._add_generator(sys.modules[name])
        sys.meta_path.insert(0, _AfterImport("numpy.random", self._add_generator))
        sys.addaudithook(self._notice_sharing)
        ours = set(open_descriptors())
        yield
        self._is_importing = False
        for generator in self._generators:
            generator.end_import()
        for descriptor in set(open_descriptors()) - ours:
            status = os.fstat(descriptor)
            if stat.S_ISREG(mode := status.st_mode) and status.st_nlink:
                self.open_files.add(status.st_ino)
                self._offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
            elif stat.S_ISREG(mode) or stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode):
                self._object("opens a pipe, a socket or a temporary file")
        if any(generator.was_drawn_from for generator in self._generators):
            self._object("draws random numbers")
        if threading.active_count() > 1 or has_children():
            self._object("starts a thread or a process")

    def resume(self, seed: int) -> None:
        """Call it in each fork."""
        self._seed = seed
        for generator in self._generators:
            generator.reset(seed)
        for descriptor, offset in self._offsets.items():
            os.lseek(descriptor, offset, os.SEEK_SET)

    def _object(self, deed: str) -> None:
        self.obstacle = f"{deed} while it is being imported"

    def _add_generator(self, module: ModuleType) -> None:
        self._generators.append(generator := _Generator(module, self._seed))
        if self._is_importing:
            generator.begin_import()

    def _notice_sharing(self, event: str, arguments: tuple[Any, ...]) -> None:
        # A mapped file is reset with the bot's other files, but nothing resets bare memory.
        if event == "mmap.__new__" and self._is_importing:
            descriptor, _, access, _ = arguments
            is_bare = descriptor < 0 or not os.fstat(descriptor).st_nlink
            if is_bare and access not in (mmap.ACCESS_READ, mmap.ACCESS_COPY):
                self._object("creates shared memory")


class _AfterImport:
    """A finder that only calls back when one module has been executed."""

    def __init__(self, name: str, callback: Callable[[ModuleType], None]) -> None:
        self._name, self._callback = name, callback

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == self._name else None
        if spec and (loader := spec.loader):
            execute = loader.exec_module

            def execute_and_call(module: ModuleType) -> None:
                execute(module)
                self._callback(module)

            vars(loader)["exec_module"] = execute_and_call
        return spec
