"""Bot classes that have no file to be read from: those of a notebook, a script or a function."""

import io
import pickle
import sys
import uuid
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from orchestrator.errors import ArenaError
from orchestrator.text import digest
from orchestrator.tournament.bots.references import WRITING_MODES


def dump(bot: type) -> tuple[bytes, str, set[str], set[str]]:
    """The class with all that it uses, a digest of that, its modules, and its possible files."""
    try:
        description = _Describer(buffer := io.BytesIO())
        description.dump(bot)
        files = description.strings - description.written
        return cloudpickle.dumps(bot), digest(buffer.getvalue()), description.modules, files
    except (pickle.PicklingError, TypeError) as error:
        raise ArenaError(f"The class {bot.__name__} cannot be sent to workers: {error}") from None


def load(pickled: bytes) -> Any:
    """A new copy of the class."""
    return _Copier(io.BytesIO(pickled)).load()


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles without what differs between sessions, such as a cell's number. Cannot be loaded."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()
        self.strings: set[str] = set()
        self.written: set[object] = set()  # the constants of functions that write files
        self._class_ids: set[str] = set()

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:  # by value, since whether equal strings are one object varies
            if len(value) < 256 and value.isprintable():
                self.strings.add(value)
            return b"" if value in self._class_ids else value.encode(errors="replace")
        if isinstance(value, CodeType):
            self.modules.update(value.co_names)  # any of which a function might import
            if "open" in value.co_names and WRITING_MODES & {*value.co_consts}:
                self.written.update(value.co_consts)
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if type(value) in (set, frozenset):
            return sorted(value, key=repr)
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, type | FunctionType) and value.__module__ in sys.modules:
            self.modules.add(value.__module__)
        return None

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented:
            self._class_ids.update(filter(_is_class_id, reduced[1]))
        elif isinstance(value, FunctionType) and reduced is not NotImplemented:
            reduced[1][1].pop("__file__", None)
        return reduced


class _Copier(pickle.Unpickler):
    """Without its id, cloudpickle makes a class anew instead of changing one that it knows."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if module.startswith("cloudpickle") and name.startswith("_make_skeleton_"):
            return lambda *parts: found(*(None if _is_class_id(part) else part for part in parts))
        return found


def _is_class_id(value: object) -> bool:
    try:
        return isinstance(value, str) and uuid.UUID(value).hex == value
    except ValueError:
        return False
