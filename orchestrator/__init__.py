"""A headless arena for game bots."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.store.run import Run, load
    from orchestrator.tournament.tournament import run

__all__ = ["Run", "load", "run"]
_HOMES = {"Run": "store.run", "load": "store.run", "run": "tournament.tournament"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
