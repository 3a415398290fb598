"""What a notebook or a script has changed in a bot's modules since it imported them.

A class that is given in Python plays as it is in that session. The bot's process imports its
modules from their files, and then sets each value that differs to the session's value.
"""

import pickle
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.machinery import SourceFileLoader
from operator import attrgetter
from types import FunctionType, ModuleType

from orchestrator.errors import ArenaError
from orchestrator.tournament.bots.pickled_classes import Description, describe, dump

Place = tuple[str, str, str]  # a module, one of its classes or "", and an attribute
UNPICKLABLE = ""


def describe_modules(names: Iterable[str], top: str) -> dict[Place, str]:
    """A hash of each value that the modules and their classes hold, in the mirror `top`."""
    modules = [import_module(name) for name in names]
    return {place: _digest(place, value, top) for m in modules for place, value in _values(m)}


def find_overrides(
    names: Iterable[str], fresh: dict[Place, str]
) -> tuple[bytes, Description] | None:
    """`fresh` is what `describe_modules` gives in a new process."""
    changed = {}
    for module in map(sys.modules.__getitem__, names):
        for place, value in _values(module):
            if _digest(place, value) == fresh.get(place, UNPICKLABLE):
                continue
            if not _is_defined_at(place, value):
                changed[place] = value
            # Another loader, such as pytest's, may have rewritten the code.
            elif place in fresh and type(module.__loader__) is SourceFileLoader:
                raise ArenaError(
                    f"{module.__file__} has been edited since it was imported. Reload it with "
                    "importlib.reload, or name the bot by its file."
                )
    what = ", ".join(".".join(filter(None, place)) for place in changed)
    return dump(changed, f"What this session has changed in {what}") if changed else None


def apply_overrides(pickled: bytes) -> None:
    for (module, class_name, attribute), value in pickle.loads(pickled).items():
        holder = import_module(module)
        setattr(attrgetter(class_name)(holder) if class_name else holder, attribute, value)


def _values(module: ModuleType) -> Iterator[tuple[Place, object]]:
    holders: list[tuple[str, object]] = [("", module)]
    for class_name, holder in holders:  # the list grows during the loop
        for name, value in dict(vars(holder)).items():
            place = module.__name__, class_name, name
            if isinstance(value, type) and _is_defined_at(place, value):
                holders.append((value.__qualname__, value))
            is_pythons = name.startswith("__") and not isinstance(value, FunctionType)
            if not is_pythons and not isinstance(value, ModuleType):
                yield place, value


def _is_defined_at(place: Place, value: object) -> bool:
    """Whether it is a class or a function that the module's own source has put there."""
    name = ".".join(filter(None, place[1:]))
    is_code = isinstance(value, type | FunctionType)
    return is_code and (value.__module__, getattr(value, "__qualname__", "")) == (place[0], name)


def _digest(place: Place, value: object, top: str = "") -> str:
    if _is_defined_at(place, value):
        value = (value.__code__, value.__defaults__) if isinstance(value, FunctionType) else "class"
    try:
        return describe(value, top).digest
    except Exception:
        return UNPICKLABLE
