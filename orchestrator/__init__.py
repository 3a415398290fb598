"""A headless arena for game bots."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orchestrator.balancing.trial import balance
    from orchestrator.store.run import Run, load
    from orchestrator.tournament.tournament import run
    from orchestrator.tuning.tuner import tune

__all__ = ["Run", "balance", "load", "run", "tune"]
_HOMES = {
    "Run": "store.run",
    "load": "store.run",
    "run": "tournament.tournament",
    "tune": "tuning.tuner",
    "balance": "balancing.trial",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
