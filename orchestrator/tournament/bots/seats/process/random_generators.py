"""The random generators of a bot's process, and what its import does with them."""

import os
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import wraps
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

# These modules' use of system randomness cannot affect a game: `tempfile` reseeds itself after a
# fork, and NumPy's unpickler overwrites the generator's state at once.
HARMLESS_MODULES = ("tempfile", "numpy.random._pickle")


class _Generator:
    """The global generator of `random` or of `numpy.random`."""

    def __init__(self, module: Any, seed: int) -> None:
        self._module, self._seed = module, module.seed
        self._get_state = getattr(module, "getstate", None) or module.get_state
        self.is_own = False  # the bot seeded it while being imported
        self.was_drawn_from = False  # the import drew from it before seeding it
        self.reset(seed)
        self._state = self._get_state()

    def reset(self, seed: int) -> None:
        if not self.is_own:
            self._seed(seed if self._module is random else seed % 2**32)
        elif self._module is random:  # `random` reseeds itself in every fork
            random.setstate(self._state)

    def before_seeding(self) -> None:
        self._look()
        self.is_own = True

    def end_import(self) -> None:
        self._look()
        self._state = self._get_state()

    def _look(self) -> None:
        if not self.is_own:
            self.was_drawn_from = pickle.dumps(self._get_state()) != pickle.dumps(self._state)


class RandomGenerators:
    """Seeds the global generators for each game.

    It also detects randomness used during the bot's import, which every fork would repeat.
    """

    def __init__(self, is_users: Callable[[str], bool]) -> None:
        self.was_drawn = False  # the import drew from a global generator or from the system
        # The seeds that the import used. Those taken from a clock differ between imports.
        self.seeds: list[str] = []
        self._is_users = is_users
        self._seed = 0
        self._generators: list[_Generator] = []
        self._unseeded: set[random.Random] = set()
        self._spies: ExitStack | None = None  # only during the import

    @contextmanager
    def importing(self, seed: int) -> Iterator[None]:
        self._seed = seed
        with ExitStack() as self._spies:
            for name in ("seed", "setstate"):
                self._spy(random.Random, name, self._note_state)
            for module, name in ((os, "urandom"), (random, "_urandom")):
                self._spy(module, name, lambda *_: self._note_seed())
            for name in ("random", "numpy.random"):
                if name in sys.modules:
                    self._add_generator(sys.modules[name])
            sys.meta_path.insert(0, _AfterImport("numpy.random", self._add_generator))
            sys.meta_path.insert(0, _AfterImport("torch", lambda _: self._seed_torch()))
            yield
        self._spies = None
        self._seed_torch()
        self.was_drawn |= bool(self._unseeded)
        for generator in self._generators:
            generator.end_import()
            self.was_drawn |= generator.was_drawn_from

    def resume(self, seed: int) -> None:
        self._seed = seed
        for generator in self._generators:
            generator.reset(seed)
        self._seed_torch()

    def _seed_torch(self) -> None:
        """Building a network draws from this one, so its use during the import says nothing."""
        if generator := getattr(sys.modules.get("torch"), "default_generator", None):
            generator.manual_seed(self._seed % 2**64)

    def _add_generator(self, module: ModuleType) -> None:
        self._generators.append(generator := _Generator(module, self._seed))
        if self._spies:
            self._spy(module, "seed", lambda *_: generator.before_seeding())
            for name in {"seed", "default_rng"} & vars(module).keys():
                self._spy(module, name, self._note_seed)

    def _spy(self, holder: object, name: str, notice: Callable[..., None]) -> None:
        """Until the import ends, `notice` is given the arguments of each call."""
        assert self._spies
        original = getattr(holder, name)

        @wraps(original)
        def spy(*arguments: Any, **keywords: Any) -> Any:
            if self._spies:
                notice(*arguments, *keywords.values())
            return original(*arguments, **keywords)

        setattr(holder, name, spy)
        self._spies.callback(setattr, holder, name, original)

    def _note_seed(self, seed: object = None, *_: object) -> None:
        if self._is_called_by_bot():
            self.was_drawn |= seed is None
            self.seeds.append(repr(seed))

    def _note_state(self, generator: random.Random, seed: object = None, *_: object) -> None:
        """A generator that is unpickled or copied has no seed at first, and then gets a state."""
        if seed is not None:
            self._unseeded.discard(generator)
            self._note_seed(seed)
        elif self._is_called_by_bot():
            self._unseeded.add(generator)

    def _is_called_by_bot(self) -> bool:
        """Whether the bot's own import made the call. A library's import does not count."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_name != "<module>":
            if frame.f_globals.get("__name__") in HARMLESS_MODULES:
                return False
            frame = frame.f_back
        return frame is not None and self._is_users(frame.f_code.co_filename)


class _AfterImport:
    """A finder that only calls back when one module has been executed."""

    def __init__(self, name: str, callback: Callable[[ModuleType], None]) -> None:
        self._name, self._callback = name, callback

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self._name:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        finders = (finder for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path) for finder in finders)), None)
        if spec and (loader := spec.loader):
            execute = loader.exec_module

            def execute_and_call(module: ModuleType) -> None:
                execute(module)
                self._callback(module)

            vars(loader)["exec_module"] = execute_and_call
        return spec
