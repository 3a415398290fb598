"""Bot classes that have no file to be read from: those of a notebook, a script or a function."""

import dis
import io
import pickle
import sys
import uuid
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from orchestrator.errors import ArenaError
from orchestrator.text import digest

# Python 3.13 gives these to every class. They say where it was written, and not how it plays.
PLACE_IN_SOURCE = ("__firstlineno__", "__static_attributes__")


class Description(NamedTuple):
    digest: str  # the same in every session
    modules: set[str]  # the modules that the value refers to, or may import
    strings: set[str]


def dump(value: object, what: str) -> tuple[bytes, Description]:
    """A pickle of the value with all that it uses."""
    try:
        return cloudpickle.dumps(value), describe(value)
    except (pickle.PicklingError, TypeError) as error:
        raise ArenaError(f"{what} cannot be sent to workers: {error}") from None


def describe(value: object, top: str = "") -> Description:
    """A path in the folder `top`, which stands for "/", is described as its original is."""
    describer = _Describer(buffer := io.BytesIO(), top)
    describer.dump(value)
    return Description(digest(buffer.getvalue()), describer.modules, describer.strings)


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles for hashing only, leaving out what varies by session, such as a cell's number."""

    def __init__(self, file: io.BytesIO, top: str) -> None:
        super().__init__(file)
        self._top = top
        self.modules: set[str] = set()
        self.strings: set[str] = set()
        self._class_ids: set[str] = set()

    def persistent_id(self, value: Any) -> Any:
        # Write strings by value, since equal strings may or may not be the same object.
        if type(value) is str or isinstance(value, PurePath):
            self.strings.add(value := str(value).replace(self._top, ""))
            return b"" if value in self._class_ids else value.encode(errors="replace")
        if isinstance(value, CodeType):
            self.modules.update(_imported_by(value))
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
            for name in PLACE_IN_SOURCE if len(reduced) > 2 else ():
                reduced[2][0].pop(name, None)
        elif isinstance(value, FunctionType) and reduced is not NotImplemented:
            reduced[1][1].pop("__file__", None)
        return reduced


def _imported_by(code: CodeType) -> list[str]:
    names, module = [], ""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            names.append(module := instruction.argval)
        elif instruction.opname == "IMPORT_FROM":
            names.append(f"{module}.{instruction.argval}")
    return names


def _is_class_id(value: object) -> bool:
    try:
        return isinstance(value, str) and uuid.UUID(value).hex == value
    except ValueError:
        return False
